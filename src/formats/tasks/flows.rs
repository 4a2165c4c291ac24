//! Reads a flow from each row of a table, on all threads.

use crate::formats::pieces;
use crate::formats::table::{Row, Rows};
use crate::graph::Flow;
use crate::{Result, parallel};

/// The flows of all rows. `flow` gives `None` for a row to pass over.
pub(super) fn read(rows: &Rows, flow: impl Fn(&Row) -> Result<Option<Flow>> + Sync) -> Result<Vec<Flow>> {
    read_pieces(rows, |rows, places| Ok((fill(rows, places, &flow)?, ()))).map(|(list, _)| list)
}

/// How many flows a piece has, and what else was learnt from it.
type Yield<T> = (usize, T);

/// Each piece has `read` [`fill`] its own stretch of one list.
pub(super) fn read_pieces<'a, T: Send>(
    rows: &Rows<'a>,
    read: impl Fn(&Rows<'a>, &mut [Flow]) -> Result<Yield<T>> + Sync,
) -> Result<(Vec<Flow>, Vec<Yield<T>>)> {
    let pieces = rows.pieces();
    let room = parallel::map(&pieces, Rows::most);
    let mut list = parallel::filled(room.iter().sum(), Flow::NONE);
    let stretches = parallel::split(&mut list, room.iter().copied());
    let yields = pieces::parse(pieces.iter().zip(stretches), |(rows, stretch)| read(rows, stretch))?;
    let (mut start, mut kept) = (0, 0);
    for (&(count, _), room) in yields.iter().zip(room) {
        if kept < start {
            list.copy_within(start..start + count, kept);
        }
        (start, kept) = (start + room, kept + count);
    }
    list.truncate(kept);
    Ok((list, yields))
}

/// Writes the flows of some rows, and counts them.
#[inline]
pub(super) fn fill<'a>(
    rows: &Rows<'a>,
    places: &mut [Flow],
    mut flow: impl FnMut(&Row<'a>) -> Result<Option<Flow>>,
) -> Result<usize> {
    let mut count = 0;
    rows.for_each(|row| {
        if let Some(flow) = flow(row)? {
            places[count] = flow;
            count += 1;
        }
        Ok(())
    })?;
    Ok(count)
}

/// One more than the highest task that the flows name.
pub(super) fn task_count(flows: &[Flow]) -> usize {
    flows.iter().map(|flow| flow.source.max(flow.target) as usize + 1).max().unwrap_or(0)
}
