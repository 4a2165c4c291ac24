//! Sparse LDLᵀ of K − σ diag(mass): exact solves, and the number of eigenvalues under σ.

use faer::dyn_stack::{MemBuffer, MemStack};

use faer::sparse::linalg::cholesky::{
    SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Par, Side};
use multiversion::multiversion;

use super::panel::Quad;
use super::pencil::Pencil;

/// The most entries in a factor.
const MAX_FILL: usize = 1 << 28;

/// A pencil's elimination order, with its factor for one shift at a time.
pub(crate) struct Factor {
    /// K's lower triangle by columns, each with its diagonal first.
    starts: Vec<u32>,
    rows: Vec<u32>,
    entries: Vec<f64>,
    symbolic: SymbolicCholesky<u32>,
    values: Vec<f64>,
}

impl Factor {
    /// Orders the vertices. `None` if the factor would be too large.
    pub fn analyse(pencil: &Pencil) -> Option<Self> {
        let n = pencil.len();
        let (mut starts, mut rows, mut entries) = (vec![0], Vec::new(), Vec::new());
        for i in 0..n {
            for (j, weight) in std::iter::once((i, 0.0)).chain(pencil.row(i).filter(|&(j, _)| j > i)) {
                rows.push(j as u32);
                entries.push(-weight);
            }
            starts.push(rows.len() as u32);
        }
        let pattern = SymbolicSparseColMatRef::new_checked(n, n, &starts, None, &rows);
        let symbolic =
            factorize_symbolic_cholesky(pattern, Side::Lower, SymmetricOrdering::Amd, Default::default()).ok()?;
        (symbolic.len_val() <= MAX_FILL).then_some(Self { starts, rows, entries, symbolic, values: Vec::new() })
    }

    /// A factor of K itself, if that takes no more nanoseconds than `work_per_entry` for each of K's.
    pub fn within(pencil: &Pencil, work_per_entry: f64) -> Option<Self> {
        Self::analyse(pencil)
            .filter(|factor| factor.work() <= work_per_entry * pencil.size() as f64)?
            .of_unshifted(pencil)
    }

    /// The entries in the factor.
    pub fn fill(&self) -> usize {
        self.symbolic.len_val()
    }

    /// About the nanoseconds that factoring takes.
    pub fn work(&self) -> f64 {
        self.fill() as f64 * (15.0 + 0.5 * self.fill() as f64 / self.symbolic.nrows() as f64)
    }

    /// How far rounding may have moved the eigenvalues in the last factor. Without pivoting, that grows with the pivots.
    pub fn rounding(&self, pencil: &Pencil) -> f64 {
        let mut largest = pencil.diagonal.iter().copied().fold(0.0, f64::max);
        self.for_each_column(false, |_, pivot, _| largest = largest.max(pivot.abs()));
        1024.0 * f64::EPSILON * largest / pencil.mass.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// Factors K itself. Tying one vertex down makes it definite, and changes no solution but by a constant.
    pub fn of_unshifted(mut self, pencil: &Pencil) -> Option<Self> {
        let strongest = (0..pencil.len()).max_by(|&a, &b| pencil.diagonal[a].total_cmp(&pencil.diagonal[b]));
        let tied = strongest.filter(|_| !pencil.has_potential());
        let scale = |i| if Some(i) == tied { 2.0 } else { 1.0 + 4.0 * f64::EPSILON };
        (self.factorise(|i| pencil.diagonal[i] * scale(i))? == 0).then_some(self)
    }

    /// Factors K − `shift` diag(mass), and counts the eigenvalues under `shift`. `None` at a zero pivot.
    pub fn shift(&mut self, pencil: &Pencil, shift: f64) -> Option<usize> {
        self.factorise(|i| pencil.diagonal[i] - shift * pencil.mass[i])
    }

    fn factorise(&mut self, diagonal: impl Fn(usize) -> f64) -> Option<usize> {
        let n = self.symbolic.nrows();
        (0..n).for_each(|i| self.entries[self.starts[i] as usize] = diagonal(i));
        self.values.resize(self.fill(), 0.0);
        let pattern = SymbolicSparseColMatRef::new_checked(n, n, &self.starts, None, &self.rows);
        let mut scratch =
            MemBuffer::new(self.symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default()));
        let (matrix, stack) = (SparseColMatRef::new(pattern, &self.entries), MemStack::new(&mut scratch));
        let (exact, usual) = (Default::default(), Default::default());
        self.symbolic
            .factorize_numeric_ldlt(&mut self.values, matrix, Side::Lower, exact, Par::Seq, stack, usual)
            .ok()?;
        let mut negatives = Some(0);
        self.for_each_column(false, |_, pivot, _| {
            negatives = negatives.filter(|_| pivot.is_normal()).map(|count| count + usize::from(pivot < 0.0));
        });
        negatives
    }

    /// Visits each column's index, pivot, and entries under it.
    #[inline(always)]
    fn for_each_column(&self, backwards: bool, mut visit: impl FnMut(usize, f64, Column)) {
        let in_turn = |count: usize| (0..count).map(move |at| if backwards { count - 1 - at } else { at });
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(columns) => {
                for j in in_turn(columns.nrows()) {
                    let (start, end) = (columns.col_ptr()[j] as usize, columns.col_ptr()[j + 1] as usize);
                    let (rows, entries) = (&columns.row_idx()[start + 1..end], &self.values[start + 1..end]);
                    visit(j, self.values[start], Column { next: &[], rows, entries });
                }
            }
            SymbolicCholeskyRaw::Supernodal(blocks) => {
                for block in in_turn(blocks.n_supernodes()) {
                    let (first, rows) = (blocks.supernode(block).start(), blocks.supernode(block).pattern());
                    let width = blocks.supernode_end()[block] as usize - first;
                    let (start, height) = (blocks.col_ptr_for_val()[block] as usize, width + rows.len());
                    for j in in_turn(width) {
                        let (own, entries) = self.values[start + j * height..][..height].split_at(width);
                        visit(first + j, own[j], Column { next: &own[j + 1..], rows, entries });
                    }
                }
            }
        }
    }

    /// Solves in place with the matrix that was factored last. `work` is as long as `x`.
    pub(super) fn solve(&self, x: &mut [Quad], work: &mut [Quad]) {
        let Some(order) = self.symbolic.perm().map(|order| order.arrays().0) else { return substitute(self, x) };
        work.iter_mut().zip(order).for_each(|(work, &i)| *work = x[i as usize]);
        substitute(self, work);
        work.iter().zip(order).for_each(|(&work, &i)| x[i as usize] = work);
    }
}

/// A column of L: the entries of the `next` rows under its diagonal, and then `entries` in other `rows`.
struct Column<'a> {
    next: &'a [f64],
    rows: &'a [u32],
    entries: &'a [f64],
}

/// Forward and back substitution for four vectors at once, which faer does only one column at a time.
#[multiversion(targets("x86_64+avx2"))]
fn substitute(factor: &Factor, x: &mut [Quad]) {
    factor.for_each_column(false, |j, pivot, Column { next, rows, entries }| {
        let own = x[j];
        x[j + 1..].iter_mut().zip(next).for_each(|(x, &entry)| *x = *x - own * entry);
        rows.iter().zip(entries).for_each(|(&i, &entry)| x[i as usize] = x[i as usize] - own * entry);
        x[j] = own * (1.0 / pivot);
    });
    factor.for_each_column(true, |j, _, Column { next, rows, entries }| {
        let far = rows.iter().zip(entries).fold(x[j], |sum, (&i, &entry)| sum - x[i as usize] * entry);
        x[j] = far - x[j + 1..].iter().zip(next).fold(Quad::ZERO, |sum, (&x, &entry)| sum + x * entry);
    });
}
