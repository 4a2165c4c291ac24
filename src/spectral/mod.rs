//! Vertex weights ρ, the potential p, and eigenvectors of L_p = D − A + diag(p).

mod host_weights;
mod potential;

pub use host_weights::{HostWeight, host_weights};
pub use potential::potential;
