//! Predicted time, the time objective, shares, the SimGrid export and capacity studies.

mod exports;
mod prediction;
mod quickest;
mod study;
mod study_files;
mod support;
