//! Paths and cycles through a box that move one step at a time. Places are numbered with the first side fastest.

/// The place of the `step`th cell on a path that turns round at the end of each row.
pub(super) fn snake(sides: &[usize], step: usize) -> usize {
    let (mut place, mut stride) = (0, 1);
    for &side in sides {
        let (row, at) = (step / stride / side, step / stride % side);
        place += stride * if row.is_multiple_of(2) { at } else { side - 1 - at };
        stride *= side;
    }
    place
}

/// A ring laid along a line, out on the even places and back on the odd ones, so that no step is longer than two.
pub(super) fn folded(length: usize) -> Vec<usize> {
    (0..length).step_by(2).chain((1..length).step_by(2).rev()).collect()
}

/// A cycle of `length` cells in a box of two or more sides: a snake that leaves one column free for the way back.
///
/// With an odd number of both rows and columns, it reaches that column by the link that closes the first side.
pub(super) fn cycle(sides: &[usize], length: usize) -> Vec<usize> {
    let (mut columns, mut rows) = (sides[0], length.div_ceil(sides[0]));
    let is_turned = columns.is_multiple_of(2) && !rows.is_multiple_of(2);
    if is_turned {
        (columns, rows) = (rows, columns);
    }
    let (mut cells, mut spare) = (Vec::with_capacity(length + 1), columns * rows - length);
    for row in (0..rows).step_by(2) {
        let left_out = if row + 1 < rows { (spare / 2).min(columns - 2) } else { 0 };
        spare -= 2 * left_out;
        cells.extend((1..columns - left_out).map(|column| (column, row)));
        cells.extend((1..columns - left_out).rev().map(|column| (column, row + 1)).filter(|_| row + 1 < rows));
    }
    cells.extend((0..rows).rev().map(|row| (0, row)));
    // An odd ring cuts the last corner.
    cells.truncate(length);
    let unturned = cells.into_iter().map(|(column, row)| if is_turned { (row, column) } else { (column, row) });
    unturned.map(|(column, row)| column + sides[0] * snake(&sides[1..], row)).collect()
}
