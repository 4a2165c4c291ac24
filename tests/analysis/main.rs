//! The eigensolver, the floor and the analysis of graphs.

mod commands;
mod eigenpairs;
mod exhaustive;
mod features;
mod floor;
mod graphs;
mod lecture;
