//! The C interface. `include/rhomap.h` is generated from these modules.
//!
//! Every `unsafe` function here has the one contract that `cbindgen.toml` puts at the top of the header: a pointer is
//! null, or valid for its type and length.

mod arguments;
mod constraint;
mod job;
mod machine;
mod options;
mod plan;
mod planning;
mod status;
