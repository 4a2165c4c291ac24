//! Several placements of one job in a table.

use super::duration;
use crate::Plan;
use crate::text::{amount, columns};

/// A row for each named placement: its cost, its cost over the first one's, its finish, and the rules that it breaks.
pub fn comparison(plans: &[(&str, &Plan)]) -> String {
    let rows = plans.iter().map(|&(name, Plan { report, .. })| {
        let ratio = Some(report.cost / plans[0].1.report.cost).filter(|ratio| ratio.is_finite());
        [
            name.into(),
            amount(report.cost),
            ratio.map_or("-".into(), |ratio| format!("{ratio:.3}x")),
            amount(report.balance.finish),
            report.time.as_ref().map_or("-".into(), |time| duration(time.step_seconds)),
            if report.breaches.is_empty() { "kept".into() } else { report.breaches.join("; ") },
        ]
    });
    columns(["placement", "cost", "against the first", "finish", "step", "limits"], rows)
}
