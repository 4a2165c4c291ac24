//! Vertex weights ρ, the potential p, and eigenvectors of L_p = D − A + diag(p).

mod potential;

pub use potential::potential;
