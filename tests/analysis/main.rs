//! The eigensolver, the floor and the analysis of graphs.

mod eigenpairs;
mod graphs;
