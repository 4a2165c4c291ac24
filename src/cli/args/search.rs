//! The arguments that steer the search.

use rhomap::{Options, Preset, Start};

use super::{GoalArgs, choice};

#[derive(clap::Args)]
pub struct SearchArgs {
    #[command(flatten)]
    goal: GoalArgs,
    /// How much effort to spend
    #[arg(long, value_parser = choice::<Preset>(), default_value_t = Options::default().preset, help_heading = "Search")]
    preset: Preset,
    /// The operator whose eigenvectors start each bisection
    #[arg(long, value_parser = choice::<Start>(), default_value_t = Options::default().start, help_heading = "Search")]
    laplacian: Start,
    #[command(flatten, next_help_heading = "Search")]
    random: SeedArgs,
}

impl SearchArgs {
    pub fn options(&self) -> Options {
        let mut options = self.goal.options();
        (options.preset, options.start, options.seed) = (self.preset, self.laplacian, self.random.seed);
        options
    }
}

#[derive(clap::Args)]
pub struct SeedArgs {
    /// The same input and seed give the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}
