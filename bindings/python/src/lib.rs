//! `rhomap._native`: the library's calls on plain values. The package in `../rhomap` gives them their Python form.

mod analysis;
mod call;
mod job;
mod machine;
mod options;
mod plan;
mod study;
mod traffic;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::analysis::{adjusted_rand_index, centrality, cluster, cuts, layout, layout_svg, spectrum};
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::machine::{Machine, expand_hostlist};
    #[pymodule_export]
    use crate::options::{Options, Stop, bytes_in};
    #[pymodule_export]
    use crate::plan::Plan;
    #[pymodule_export]
    use crate::study::Study;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
