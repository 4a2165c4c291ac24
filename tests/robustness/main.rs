//! Input past the limits, and each kind of fault that the fuzzer has found.

mod findings;
mod limits;
