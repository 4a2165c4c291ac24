//! Goes through the candidates from cheap to dear, and skips those that cannot beat a cheaper one.

use itertools::Itertools;
use tracing::{info, info_span};

use super::cluster::Order;
use super::floor::Floor;
use super::timer::Timer;
use super::{Candidate, NodeCount, Outcome, Outlay, Status, Study};
use crate::Result;

/// Candidates are timed in waves, whose sizes do not depend on the threads. Each wave can rule out later ones.
const WAVES: std::ops::RangeInclusive<usize> = 8..=256;

/// Every candidate, cheapest first, and fastest first at one price.
pub(super) fn run(study: &Study, timer: &mut Timer) -> Result<Vec<(Order, Candidate)>> {
    let mixes = study.nodes.iter().map(|node| node.counts.iter().copied().sorted().dedup()).multi_cartesian_product();
    let orders = mixes.cartesian_product(0..study.networks.len()).map(|(counts, network)| Order { counts, network });
    let priced = orders.filter(|order| order.hosts() > 0).map(|order| (order.outlay(study), order));
    let priced = priced.sorted_by(|a, b| a.0.price.total_cmp(&b.0.price)).collect_vec();
    let _phase = info_span!("candidates", total = priced.len()).entered();
    let floors = timer.jobs.iter().map(|job| Floor::new(study, job)).collect_vec();

    let mut rows: Vec<(Order, Candidate)> = Vec::with_capacity(priced.len());
    let mut leader = Leader { name: String::new(), seconds: f64::INFINITY, any_in_time: false };
    while rows.len() < priced.len() {
        let size = (rows.len() / 2).clamp(*WAVES.start(), *WAVES.end());
        let wave = &priced[rows.len()..priced.len().min(rows.len() + size)];
        let screened = wave.iter().map(|(outlay, order)| screen(study, timer, &floors, &leader, order, *outlay));
        let screened = screened.collect_vec();
        let open = wave.iter().zip(&screened).filter(|(_, (_, verdict))| verdict.is_none());
        let mut timed = timer.outcomes(&open.map(|((_, order), _)| order.cluster(study)).collect_vec())?.into_iter();
        for ((outlay, order), (floor, verdict)) in wave.iter().zip(screened) {
            let outcome = verdict.or_else(|| timed.next()).expect("each open candidate has an outcome");
            let candidate = candidate(study, order, *outlay, floor, outcome);
            leader.note(&candidate);
            rows.push((order.clone(), candidate));
        }
        info!(advance = wave.len());
    }
    rows.sort_by(|(_, a), (_, b)| a.price.total_cmp(&b.price).then(seconds(a).total_cmp(&seconds(b))));
    Ok(rows)
}

/// The indices of those that are faster than all before them.
pub(super) fn pareto_front(candidates: &[Candidate]) -> Vec<usize> {
    let mut fastest = f64::INFINITY;
    let is_faster = |candidate: &Candidate| {
        let before = fastest;
        fastest = fastest.min(seconds(candidate));
        fastest < before
    };
    candidates.iter().positions(is_faster).collect()
}

fn seconds(candidate: &Candidate) -> f64 {
    candidate.outcome.seconds.unwrap_or(f64::INFINITY)
}

/// The fastest candidate so far.
struct Leader {
    name: String,
    seconds: f64,
    /// Whether it or any other meets the deadlines.
    any_in_time: bool,
}

impl Leader {
    fn note(&mut self, candidate: &Candidate) {
        if seconds(candidate) < self.seconds {
            (self.name, self.seconds) = (candidate.name.clone(), seconds(candidate));
        }
        self.any_in_time |= candidate.outcome.meets_deadline;
    }
}

/// A candidate's floor, and its outcome if that is known without planning.
fn screen(
    study: &Study,
    timer: &Timer,
    floors: &[Floor],
    leader: &Leader,
    order: &Order,
    outlay: Outlay,
) -> (Option<f64>, Option<Outcome>) {
    let past = |value: f64, limit: Option<f64>| limit.filter(|&limit| value > limit);
    let cores = order.cores(study);
    let fault = (timer.jobs.iter().find_map(|job| Some(format!("{}: {}", job.entry.name, job.shortfall(cores)?))))
        .or_else(|| past(outlay.price, study.budget).map(|budget| format!("its price is past the budget of {budget}")))
        .or_else(|| {
            past(outlay.power, study.max_power).map(|watts| format!("its power is past the limit of {watts} W"))
        });
    if let Some(reason) = fault {
        return (None, Some(Outcome::without_time(Status::Infeasible, reason)));
    }
    let each = floors.iter().zip(&timer.jobs).map(|(floor, job)| floor.step_seconds(study, order) * job.steps());
    let each = each.collect_vec();
    let floor: f64 = each.iter().sum();
    // With deadlines for single jobs, a candidate that is slower in all may still be the first to meet them.
    let ruled_out = study.skip && leader.seconds <= floor && (leader.any_in_time || !timer.in_time(each.into_iter()));
    let reason = || format!("cannot be faster than {}, which costs no more", leader.name);
    (Some(floor), ruled_out.then(|| Outcome::without_time(Status::Skipped, reason())))
}

fn candidate(study: &Study, order: &Order, outlay: Outlay, floor_seconds: Option<f64>, outcome: Outcome) -> Candidate {
    let nodes = study.nodes.iter().zip(&order.counts);
    let nodes = nodes.map(|(node, &count)| NodeCount { name: node.host.name.clone(), count }).collect_vec();
    let network = study.networks[order.network].name.clone();
    let mix =
        nodes.iter().filter(|node| node.count > 0).map(|node| format!("{} {}", node.count, node.name)).join(" + ");
    Candidate {
        name: format!("{mix}, {network}"),
        nodes,
        network,
        cores: order.cores(study),
        switches: order.switches_and_links(study).0,
        price: outlay.price,
        power: outlay.power,
        floor_seconds,
        pareto: false,
        outcome,
    }
}
