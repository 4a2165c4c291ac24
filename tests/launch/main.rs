//! Plans in files, launcher formats, and `run`, `verify` and `capture` with stand-ins for the launchers.
//!
//! The scripts in `rig/` test the same against real launchers.

mod commands;
mod endings;
mod formats;
mod rankfiles;
mod stand_ins;
mod stored;
mod support;
