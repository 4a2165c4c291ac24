//! The groups of arguments that commands share, so that an option is spelled and read alike in all of them.
//!
//! A group's help heading also holds for the arguments after it, so a struct lists its own arguments first.

mod analysis;
mod choice;
mod constraints;
mod goal;
mod job;
mod launch;
mod machine;
mod output;
mod plan_output;
mod planning;
mod search;
mod timing;
mod traffic;

pub use analysis::{AnalysisOutput, GraphArgs, remark};
pub use choice::choice;
pub use goal::GoalArgs;
pub use job::JobArgs;
pub use launch::{LaunchArgs, WorkArgs};
pub use machine::{MACHINE_HELP, MachineArgs, MachineReading};
pub use output::{FormatArgs, OutputArgs};
pub use plan_output::PlanOutput;
pub use planning::PlanningArgs;
pub use search::{SearchArgs, SeedArgs};
