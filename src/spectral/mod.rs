//! Vertex weights ρ, the potential p, and eigenvectors of L_p = D − A + diag(p).

mod aggregate;
mod certify;
mod dense;
mod directions;
mod factor;
mod host_weights;
mod lanczos;
mod lobpcg;
mod multigrid;
mod operator;
mod panel;
mod pencil;
mod potential;
mod solve;
pub(crate) mod sweep;
mod tiny;

pub(crate) use certify::least_work;
pub(crate) use directions::directions;
pub use host_weights::{HostWeight, host_weights, machine_graph};
pub use operator::{Eigenpairs, Laplacian, MAX_EIGENVECTOR_ENTRIES, Operator};
pub(crate) use pencil::Pencil;
pub use potential::potential;
pub(crate) use solve::{Effort, lowest};
