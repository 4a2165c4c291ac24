//! The symmetric graph of a job, on the user's own numbers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::izip;

use super::{Flow, Measure, assemble, work};
use crate::{Error, Result, parallel};

/// The most tasks that a graph may have.
pub const MAX_TASKS: usize = 1 << 26;
/// The most communicating pairs that a graph may have.
pub const MAX_PAIRS: usize = 1 << 30;
/// Leaves room for sums and products to stay finite.
const MAX_AMOUNT: f64 = 1e100;
/// The items that one thread takes at a time.
const PIECE: usize = 1 << 16;

/// Tasks with loads, and the total traffic of each pair.
///
/// Rows are sorted by neighbour, and hold no task's traffic to itself and no pair twice.
#[derive(Debug, Clone, PartialEq)]
pub struct TaskGraph {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
    weights: Vec<f64>,
    loads: Vec<f64>,
    names: Option<Vec<String>>,
    flows: Option<Vec<Flow>>,
    measure: Measure,
    attributes: BTreeMap<String, Vec<String>>,
}

impl TaskGraph {
    /// From `(task, task, traffic)`. Repeats of a pair add up, in either direction. Loads are 1.
    pub fn from_pairs(tasks: usize, pairs: impl IntoIterator<Item = (u32, u32, f64)>) -> Result<Self> {
        Self::from_list(tasks, &pairs.into_iter().collect::<Vec<_>>(), |&pair| pair)
    }

    /// From directed traffic, which is kept. The two directions of a pair add up.
    pub fn from_flows(tasks: usize, mut flows: Vec<Flow>, measure: Measure) -> Result<Self> {
        let has_loops = parallel::map(flows.chunks(PIECE), |flows| {
            flows.iter().try_fold(false, |has_loop, flow| {
                for amount in [flow.bytes, flow.messages] {
                    check_amount(amount, || format!("the traffic from task {} to {}", flow.source, flow.target))?;
                }
                Ok(has_loop || flow.source == flow.target)
            })
        });
        let has_loops = has_loops.into_iter().collect::<Result<Vec<_>>>()?.contains(&true);
        let graph = Self::from_list(tasks, &flows, |flow| (flow.source, flow.target, flow.weight(measure)))?;
        if has_loops {
            flows.retain(|flow| flow.source != flow.target);
        }
        Ok(Self { flows: Some(flows), measure, ..graph })
    }

    /// From checked flows in the order of their ends, each of which has an equal one coming back.
    pub(super) fn from_mirrored_flows(tasks: usize, flows: Vec<Flow>, measure: Measure) -> Self {
        let (mut starts, mut neighbours, mut weights) =
            (vec![0; tasks + 1], vec![0; flows.len()], vec![0.0; flows.len()]);
        let pieces = izip!(flows.chunks(PIECE), neighbours.chunks_mut(PIECE), weights.chunks_mut(PIECE));
        parallel::map(pieces, |(flows, neighbours, weights)| {
            for (flow, neighbour, weight) in izip!(flows, neighbours, weights) {
                (*neighbour, *weight) = (flow.target, 2.0 * flow.weight(measure));
            }
        });
        parallel::map(starts.chunks_mut(PIECE).zip((0u32..).step_by(PIECE)), |(starts, first)| {
            let mut at = flows.partition_point(|flow| flow.source < first);
            for (start, task) in starts.iter_mut().zip(first..) {
                *start = at as u32;
                at += flows[at..].iter().take_while(|flow| flow.source == task).count();
            }
        });
        Self { flows: Some(flows), measure, ..Self::from_checked_rows(starts, neighbours, weights) }
    }

    /// From a list whose items `pair` turns into `(task, task, traffic)`.
    pub(crate) fn from_list<T: Sync>(
        tasks: usize,
        list: &[T],
        pair: impl Fn(&T) -> (u32, u32, f64) + Sync,
    ) -> Result<Self> {
        let (starts, neighbours, weights) = assemble::rows(tasks, list, pair)?;
        Ok(Self::from_checked_rows(starts, neighbours, weights))
    }

    /// From compressed rows that the caller has found to be sorted, symmetric and within the limits.
    pub(crate) fn from_checked_rows(starts: Vec<u32>, neighbours: Vec<u32>, weights: Vec<f64>) -> Self {
        let loads = vec![1.0; starts.len() - 1];
        let attributes = BTreeMap::new();
        Self { starts, neighbours, weights, loads, names: None, flows: None, measure: Measure::Bytes, attributes }
    }

    /// Gives each task its load.
    pub fn with_loads(self, loads: Vec<f64>) -> Result<Self> {
        self.check_one_each(loads.len(), "loads")?;
        for (task, &load) in loads.iter().enumerate() {
            check_amount(load, || format!("the load of task {}", self.name(task)))?;
        }
        Ok(Self { loads, ..self })
    }

    /// Gives each task a name.
    pub fn with_names(self, names: Vec<String>) -> Result<Self> {
        self.check_one_each(names.len(), "names")?;
        Ok(Self { names: Some(names), ..self })
    }

    /// Gives each task a value of the attribute `key`, such as its known cluster.
    pub fn with_attribute(mut self, key: impl Into<String>, values: Vec<String>) -> Result<Self> {
        self.check_one_each(values.len(), "values")?;
        self.attributes.insert(key.into(), values);
        Ok(self)
    }

    /// Grows to `tasks` tasks, if it has fewer. The new ones have load 1, no traffic, and their numbers for names.
    pub(crate) fn padded(mut self, tasks: usize) -> Result<Self> {
        let (before, tasks) = (self.task_count(), tasks.max(self.task_count()));
        check_size(tasks, 0)?;
        self.starts.resize(tasks + 1, self.neighbours.len() as u32);
        self.loads.resize(tasks, 1.0);
        self.names.iter_mut().for_each(|names| names.extend((before..tasks).map(|task| task.to_string())));
        self.attributes.values_mut().for_each(|values| values.resize(tasks, String::new()));
        Ok(self)
    }

    fn check_one_each(&self, count: usize, what: &str) -> Result<()> {
        if count == self.task_count() {
            return Ok(());
        }
        Err(Error::invalid(format!("{count} {what} were given for {} tasks", self.task_count())))
    }

    /// The number of tasks, at least 1.
    pub fn task_count(&self) -> usize {
        self.loads.len()
    }

    /// The number of communicating pairs.
    pub fn pair_count(&self) -> usize {
        self.neighbours.len() / 2
    }

    /// The steps in one pass over the graph.
    pub(crate) fn pass(&self) -> f64 {
        work::pass(self.task_count(), self.neighbours.len())
    }

    /// A power of two near the heaviest pair's traffic, so that dividing by it rounds nothing.
    pub(crate) fn weight_scale(&self) -> f64 {
        let exponent = |weight: &f64| (weight.to_bits() >> 52) as i16 & 0x7ff;
        let highest =
            parallel::map(self.weights.chunks(PIECE), |weights| weights.iter().map(exponent).fold(1, i16::max));
        f64::from_bits((highest.into_iter().fold(1, i16::max) as u64) << 52)
    }

    /// Each task's load.
    pub fn loads(&self) -> &[f64] {
        &self.loads
    }

    /// Each task's name, unless the tasks are ranks.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// A task's name, or else its rank.
    pub fn name(&self, task: usize) -> Cow<'_, str> {
        self.names().map_or_else(|| task.to_string().into(), |names| names[task].as_str().into())
    }

    /// Each task's value of an attribute, whose key may be in any letter case; empty for a task without one.
    pub fn attribute(&self, key: &str) -> Option<&[String]> {
        self.attributes.iter().find(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, values)| &values[..])
    }

    /// The directed traffic, if the graph was made from it.
    pub fn flows(&self) -> Option<&[Flow]> {
        self.flows.as_deref()
    }

    /// What the weights count.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// A task's neighbours in ascending order, and its traffic with each.
    #[inline]
    pub fn row(&self, task: usize) -> (&[u32], &[f64]) {
        let range = self.starts[task] as usize..self.starts[task + 1] as usize;
        (&self.neighbours[range.clone()], &self.weights[range])
    }

    /// A task's `(neighbour, traffic)` in ascending order.
    #[inline]
    pub fn neighbours(&self, task: usize) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone + '_ {
        let (neighbours, weights) = self.row(task);
        neighbours.iter().copied().zip(weights.iter().copied())
    }

    /// The sum of a task's traffic.
    #[inline]
    pub fn degree(&self, task: usize) -> f64 {
        self.row(task).1.iter().fold(0.0, |sum, weight| sum + weight)
    }

    /// Every pair once, as `(lower task, higher task, traffic)`.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32, f64)> + Clone + '_ {
        (0..self.task_count() as u32).flat_map(|a| {
            self.neighbours(a as usize).filter(move |&(b, _)| a < b).map(move |(b, weight)| (a, b, weight))
        })
    }
}

/// Whether loads count whole units.
pub(crate) fn are_whole(loads: &[f64]) -> bool {
    loads.iter().all(|&load| load == load as i64 as f64)
}

/// Refuses a graph that is empty or past the limits.
pub(crate) fn check_size(tasks: usize, pairs: usize) -> Result<()> {
    match (tasks, pairs) {
        (0, _) => Err(Error::invalid("there are no tasks")),
        _ if tasks > MAX_TASKS => Err(Error::invalid(format!("{tasks} tasks are past the limit of {MAX_TASKS}"))),
        _ if pairs > MAX_PAIRS => Err(Error::invalid(format!("{pairs} pairs are past the limit of {MAX_PAIRS}"))),
        _ => Ok(()),
    }
}

/// Refuses traffic or a load that is negative, huge or not a number.
#[inline]
pub(crate) fn check_amount(amount: f64, what: impl FnOnce() -> String) -> Result<()> {
    if (0.0..=MAX_AMOUNT).contains(&amount) {
        return Ok(());
    }
    Err(Error::invalid(format!("{} is {amount:?}, but must be a number from 0 to {MAX_AMOUNT:e}", what())))
}
