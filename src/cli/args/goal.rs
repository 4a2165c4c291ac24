//! The arguments that say which placements are valid, and how they are scored.

use rhomap::{Objective, Options};

use super::choice;

#[derive(clap::Args)]
#[command(next_help_heading = "Goal")]
pub struct GoalArgs {
    /// How far past the earliest possible finish a slot may run, as a fraction [default: 0.03]
    #[arg(long, value_name = "FRACTION", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| text.parse::<f64>().or(Err("expected a fraction, such as 0.03 for 3%")))]
    imbalance: Option<f64>,
    /// Hold each host and NUMA node to its share of the tasks, where they would otherwise pack
    #[arg(long)]
    spread: bool,
    /// Spend this many times the usual work on proving the floor under the cost
    #[arg(long, value_name = "TIMES", default_value_t = 1)]
    floor_effort: u32,
    /// What to minimise; time takes the imbalance that is quickest, up to --imbalance if that is given
    #[arg(long, value_parser = choice::<Objective>(), default_value = "cost")]
    objective: Objective,
}

impl GoalArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.imbalance = self.imbalance.unwrap_or(options.imbalance);
        options.max_imbalance = self.imbalance.unwrap_or(options.max_imbalance);
        options.objective = self.objective;
        options.spread = self.spread;
        options.floor_effort = self.floor_effort.into();
        options
    }
}
