//! Measures constraints, `select` against schedulers' choices, and `replan` against Scotch's remapping.
//!
//! `cargo bench --bench scheduler -- constraints|select|replan [FILE...]`. Files are further task graphs. `replan`
//! needs `scotch_gmap`. Everything runs on one thread.

mod cases;
mod constraints;
mod replan;
mod scotch;
mod select;

fn main() -> rhomap::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let (part, files) = (arguments.next(), arguments.collect::<Vec<_>>());
    let wants = |name: &str| part.as_ref().is_none_or(|part| part == name);
    wants("constraints").then(constraints::run).transpose()?;
    wants("select").then(|| select::run(&files)).transpose()?;
    wants("replan").then(|| replan::run(&files)).transpose()?;
    Ok(())
}
