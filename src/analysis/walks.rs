//! Centralities that a vertex draws from its neighbours': the leading eigenvector, and PageRank.

use itertools::Itertools;
use tracing::info_span;

use crate::spectral::{self, Effort, Operator};
use crate::{Error, Result, TaskGraph};

const ACCURATE: Effort = Effort::exact(1e-10);
/// Components whose leading eigenvalues are this close share the lead.
const TIE: f64 = 1e-9;
/// The sum of the errors that PageRank may be left with.
const PAGERANK_ERROR: f64 = 1e-10;
const PAGERANK_ITERATIONS: usize = 10_000;

/// Where power iteration on the weights ends from all ones, and whether that has converged.
pub(super) fn eigenvector(graph: &TaskGraph) -> Result<(Vec<f64>, bool)> {
    let _phase = info_span!("eigenvector").entered();
    // L − D is minus the weights, so its ground state is their leading eigenvector.
    let n = graph.task_count();
    let operator = Operator::with_potential(graph, &(0..n).map(|i| -graph.degree(i)).collect_vec())?;
    let components = operator.pencil().components();
    let parts = operator.pencil().map_components(&components, |part| spectral::lowest(part, 1, ACCURATE));
    let lowest = parts.iter().map(|part| part.values[0]).fold(f64::INFINITY, f64::min);
    let mut vector = vec![0.0; n];
    for (members, part) in components.iter().zip(&parts).filter(|(_, part)| part.values[0] <= lowest + TIE) {
        let share: f64 = part.vectors[0].iter().sum();
        members.iter().zip(&part.vectors[0]).for_each(|(&i, entry)| vector[i as usize] = (share * entry).abs());
    }
    Ok((operator.eigenvector(&vector), parts.iter().all(|part| part.converged)))
}

/// PageRank with even jumps, also from vertices with no way out, and whether it has converged.
pub(super) fn pagerank(graph: &TaskGraph, damping: f64, directed: bool) -> Result<(Vec<f64>, bool)> {
    let _phase = info_span!("pagerank").entered();
    if !(0.0..1.0).contains(&damping) {
        return Err(Error::invalid(format!("the damping is {damping}, but must be from 0 to under 1")));
    }
    let n = graph.task_count();
    let flows = graph.flows().filter(|_| directed);
    if directed && flows.is_none() {
        return Err(Error::invalid("this traffic has no directions for PageRank to follow"));
    }
    let mut sent = vec![0.0; n];
    match flows {
        Some(flows) => flows.iter().for_each(|flow| sent[flow.source as usize] += flow.weight(graph.measure())),
        None => (0..n).for_each(|i| sent[i] = graph.degree(i)),
    }
    let per_weight = sent.iter().map(|sent| if sent.is_normal() { damping / sent } else { 0.0 }).collect_vec();
    let (mut ranks, mut offers, mut next) = (vec![1.0 / n as f64; n], vec![0.0; n], vec![0.0; n]);
    // Each step shrinks the last by the damping, which holds also where a hub's rounding hides it.
    let mut step = f64::INFINITY;
    for _ in 0..PAGERANK_ITERATIONS {
        (0..n).for_each(|i| offers[i] = ranks[i] * per_weight[i]);
        if let Some(flows) = flows {
            next.fill(0.0);
            for flow in flows {
                next[flow.target as usize] += offers[flow.source as usize] * flow.weight(graph.measure());
            }
        } else {
            (0..n).for_each(|i| next[i] = graph.neighbours(i).map(|(j, weight)| offers[j as usize] * weight).sum());
        }
        let jump = (1.0 - next.iter().sum::<f64>()) / n as f64;
        let moves =
            ranks.iter_mut().zip(&next).map(|(rank, next)| (std::mem::replace(rank, next + jump) - *rank).abs());
        step = moves.sum::<f64>().min(step * damping);
        if step * damping <= PAGERANK_ERROR * (1.0 - damping) {
            return Ok((ranks, true));
        }
    }
    Ok((ranks, false))
}
