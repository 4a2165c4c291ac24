//! A plan, with what the call that made it has to add.

use serde::{Serialize, Serializer};

use super::scheduling::{moves, replan_summary, selection_summary};
use crate::formats::hostlist;
use crate::planning::{Replan, Selection};
use crate::text::printable;
use crate::{Job, Machine, Plan};

/// The result of any call that gives a plan. It serialises as the fields that the call adds to the JSON plan.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    /// From [`plan`](crate::plan) or [`evaluate`](crate::evaluate).
    Plan(Plan),
    /// From [`select`](crate::planning::select).
    Selection(Selection),
    /// From [`replan`](crate::planning::replan).
    Replan(Replan),
}

impl Answer {
    /// Its plan.
    pub fn plan(&self) -> &Plan {
        match self {
            Self::Plan(plan) | Self::Selection(Selection { plan, .. }) | Self::Replan(Replan { plan, .. }) => plan,
        }
    }

    /// The plan's [`summary`](super::summary), and the call's own.
    pub fn summary(&self, job: &Job, machine: &Machine) -> String {
        super::summary(job, machine, self.plan()) + &self.ending()
    }

    /// The plan's [`table`](super::table), after the chosen hosts or the moves.
    pub fn table(&self, job: &Job, machine: &Machine) -> String {
        let heading = match self {
            Self::Plan(_) => String::new(),
            Self::Selection(selection) => format!("{}\n\n", printable(&hostlist::compress(&selection.hosts))),
            Self::Replan(replan) => moves(replan),
        };
        heading + &super::table(job, machine, self.plan()) + &self.ending()
    }

    fn ending(&self) -> String {
        match self {
            Self::Plan(_) => String::new(),
            Self::Selection(selection) => selection_summary(selection, &hostlist::compress(&selection.hosts)),
            Self::Replan(replan) => replan_summary(replan),
        }
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Chosen<'a> {
            hostlist: String,
            #[serde(flatten)]
            selection: &'a Selection,
        }
        match self {
            Self::Plan(_) => out.serialize_unit(),
            Self::Selection(selection) => {
                Chosen { hostlist: hostlist::compress(&selection.hosts), selection }.serialize(out)
            }
            Self::Replan(replan) => replan.serialize(out),
        }
    }
}
