//! What one step of a job asks of any network: the messages of each pair of tasks, round by round.

use itertools::Itertools;

use super::{Exchange, Timing};
use crate::TaskGraph;

/// Smaller butterflies cannot be told from stencils of two cells a side.
const SMALLEST_BUTTERFLY: usize = 16;

/// The messages between two tasks in one step. Index 0 is from the first task to the second.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub tasks: [u32; 2],
    pub bytes: [f64; 2],
    /// The bytes that keep a wire busy for as long as these messages and the others' acknowledgements do.
    pub loads: [f64; 2],
    /// How many times the latency of the route passes. A pair's messages follow one another.
    pub latencies: f64,
}

/// Pairs that communicate at the same time.
#[derive(Debug, Clone)]
pub(crate) struct Round {
    pairs: Vec<Pair>,
    starts: Vec<u32>,
    /// Indices into `pairs`, task by task.
    incident: Vec<u32>,
}

impl Round {
    fn new(tasks: usize, pairs: Vec<Pair>) -> Self {
        let mut starts = vec![0u32; tasks + 1];
        pairs.iter().flat_map(|pair| pair.tasks).for_each(|task| starts[task as usize] += 1);
        (0..tasks).for_each(|task| starts[task + 1] += starts[task]);
        let mut incident = vec![0; 2 * pairs.len()];
        for (index, pair) in pairs.iter().enumerate().rev() {
            for task in pair.tasks {
                starts[task as usize] -= 1;
                incident[starts[task as usize] as usize] = index as u32;
            }
        }
        Self { pairs, starts, incident }
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    /// A task's pairs, each with the task at its other end.
    #[inline]
    pub fn pairs_of(&self, task: u32) -> impl Iterator<Item = (u32, &Pair)> {
        let indices = &self.incident[self.starts[task as usize] as usize..self.starts[task as usize + 1] as usize];
        indices.iter().map(|&index| &self.pairs[index as usize]).map(move |pair| {
            let [a, b] = pair.tasks;
            (a ^ b ^ task, pair)
        })
    }
}

/// One step of a job, whatever the machine.
#[derive(Debug, Clone)]
pub(crate) struct Demand {
    /// Each task's seconds at speed 1.
    pub work: Vec<f64>,
    /// At least one.
    pub rounds: Vec<Round>,
    pub steps: u64,
}

impl Demand {
    pub fn new(graph: &TaskGraph, timing: &Timing) -> Self {
        let mut pairs = pairs(graph, timing);
        let differing_bits = |pair: &Pair| pair.tasks[0] ^ pair.tasks[1];
        let doubling = match timing.exchange {
            Exchange::Auto => {
                graph.task_count() >= SMALLEST_BUTTERFLY
                    && pairs.len() >= graph.task_count()
                    && pairs.iter().all(|pair| differing_bits(pair).is_power_of_two())
            }
            exchange => exchange == Exchange::Doubling,
        };
        let round_of = |pair: &Pair| differing_bits(pair).ilog2();
        let rounds = if doubling && !pairs.is_empty() {
            pairs.sort_by_key(round_of);
            let rounds = pairs.chunk_by(|a, b| round_of(a) == round_of(b));
            rounds.map(|pairs| Round::new(graph.task_count(), pairs.into())).collect()
        } else {
            vec![Round::new(graph.task_count(), pairs)]
        };
        let work = graph.loads().iter().map(|load| load * timing.seconds_per_load).collect();
        Self { work, rounds, steps: timing.steps }
    }
}

fn pairs(graph: &TaskGraph, timing: &Timing) -> Vec<Pair> {
    let (steps, acknowledgements) = (timing.traffic_steps as f64, timing.protocol.acknowledgements());
    let one_way = |(bytes, messages): (f64, f64)| {
        let messages = if messages == 0.0 && bytes > 0.0 { steps } else { messages };
        let (efficiency, latencies) = timing.protocol.factors(bytes / messages);
        (bytes / steps, bytes / steps / efficiency, messages / steps * latencies)
    };
    let pair = |((a, b, _), ways): ((u32, u32, f64), [(f64, f64); 2])| {
        let [there, back] = ways.map(one_way);
        let loads = [there.1 + acknowledgements * back.1, back.1 + acknowledgements * there.1];
        Pair { tasks: [a, b], bytes: [there.0, back.0], loads, latencies: there.2.max(back.2) }
    };
    graph.pairs().zip(directed_traffic(graph)).map(pair).filter(|pair| pair.latencies > 0.0).collect()
}

/// `(bytes, messages)` each way, in the order of [`TaskGraph::pairs`]. Undirected traffic goes half each way.
fn directed_traffic(graph: &TaskGraph) -> Vec<[(f64, f64); 2]> {
    let Some(flows) = graph.flows() else {
        return graph.pairs().map(|(.., weight)| [(weight / 2.0, 0.0); 2]).collect();
    };
    let mut counted = 0;
    let ends = (0..graph.task_count()).map(|task| {
        let row = graph.row(task).0;
        counted += row.len() - row.partition_point(|&other| (other as usize) < task);
        counted
    });
    let ends = ends.collect_vec();
    let mut traffic = vec![[(0.0, 0.0); 2]; graph.pair_count()];
    for flow in flows {
        let (low, high) = (flow.source.min(flow.target) as usize, flow.source.max(flow.target));
        let row = graph.row(low).0;
        let from_the_end = row.len() - row.partition_point(|&other| other < high);
        let way = &mut traffic[ends[low] - from_the_end][usize::from(flow.source == high)];
        *way = (way.0 + flow.bytes, way.1 + flow.messages);
    }
    traffic
}
