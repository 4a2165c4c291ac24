//! A product of paths and rings, with a task in every cell.

/// A path or a ring.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    pub length: usize,
    pub is_ring: bool,
    /// The difference between the numbers of two cells that are neighbours along it.
    pub stride: usize,
}

impl Axis {
    /// From each axis's length and whether it is a ring, the first counting fastest.
    pub fn all(axes: impl Iterator<Item = (usize, bool)>) -> Vec<Self> {
        let axes = axes.scan(1, |cells, (length, is_ring)| {
            Some(Self { length, is_ring, stride: std::mem::replace(cells, *cells * length) })
        });
        axes.collect()
    }

    pub fn coordinate(&self, cell: usize) -> usize {
        (cell as u32 / self.stride as u32 % self.length as u32) as usize
    }

    /// The steps between two coordinates, the shorter way round.
    pub fn steps(&self, a: usize, b: usize) -> usize {
        let direct = a.abs_diff(b);
        if self.is_ring { direct.min(self.length - direct) } else { direct }
    }
}

/// Cells count along the first axis fastest. A ring of four is found as two paths of two, which is the same graph.
pub(super) struct Lattice {
    pub axes: Vec<Axis>,
    /// The task in each cell.
    pub tasks: Vec<u32>,
}

impl Lattice {
    pub fn lengths(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.length).collect()
    }
}

/// Every sum of one term from each list, the first list counting fastest.
pub(super) fn all_sums<T, List>(lists: impl IntoIterator<Item = List>) -> Vec<T>
where
    T: Copy + Default + std::ops::Add<Output = T>,
    List: ExactSizeIterator<Item = T>,
{
    lists.into_iter().fold(vec![T::default()], |sums, list| {
        let mut longer = Vec::with_capacity(sums.len() * list.len());
        list.for_each(|term| longer.extend(sums.iter().map(|&sum| sum + term)));
        longer
    })
}
