//! Sparse LDLᵀ of K − σ diag(mass): exact solves, and the number of eigenvalues under σ.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::supernodal::SupernodalLdltRef;
use faer::sparse::linalg::cholesky::{
    LdltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, Mat, Par, Side};

use super::panel::{LANES, Quad};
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
        let largest = self.pivots().iter().chain(&pencil.diagonal).fold(0.0, |most, pivot| pivot.abs().max(most));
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
        let pivots = self.pivots();
        pivots.iter().all(|pivot| pivot.is_normal()).then(|| pivots.iter().filter(|&&pivot| pivot < 0.0).count())
    }

    fn pivots(&self) -> Vec<f64> {
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(columns) => {
                columns.col_ptr()[..columns.nrows()].iter().map(|&start| self.values[start as usize]).collect()
            }
            SymbolicCholeskyRaw::Supernodal(blocks) => {
                let factor = SupernodalLdltRef::new(blocks, &self.values);
                let blocks = (0..blocks.n_supernodes()).map(|block| factor.supernode(block).val());
                blocks.flat_map(|block| (0..block.ncols()).map(move |i| block[(i, i)])).collect()
            }
        }
    }

    /// Solves with the matrix that was factored last.
    pub(super) fn solve(&self, rhs: &[Quad], x: &mut [Quad]) {
        let mut columns = Mat::from_fn(rhs.len(), LANES, |i, lane| rhs[i].0[lane]);
        let mut scratch = MemBuffer::new(self.symbolic.solve_in_place_scratch::<f64>(LANES, Par::Seq));
        let factor = LdltRef::new(&self.symbolic, &self.values);
        factor.solve_in_place_with_conj(Conj::No, columns.as_mut(), Par::Seq, MemStack::new(&mut scratch));
        x.iter_mut().enumerate().for_each(|(i, x)| *x = Quad(std::array::from_fn(|lane| columns[(i, lane)])));
    }
}
