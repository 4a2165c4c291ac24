//! Task readers, patterns, reports and the command line.

mod commands;
mod contract;
mod edge_lists;
mod eval;
mod graph_files;
mod job_files;
mod mutations;
mod patterns;
mod peers;
mod reports;
mod support;
