//! The traffic of common parallel codes, for users who have no trace.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumString};

use super::{Flow, Measure, TaskGraph, check_amount, check_size};
use crate::{Error, Result, parallel};

const MAX_AXES: usize = 4;
/// 6 GiB of flows.
const MAX_MESSAGES: usize = 1 << 28;
const RANKS_PER_PIECE: usize = 256;
const USAGE: &str = "stencil:XxY[xZ][,periodic][,corners], ring:N, rowcol:RxC, alltoall:N, allreduce:N or star:N, \
                     each with an optional ,bytes=B";

/// One step of a common code, in which each rank sends one message to each of its partners.
///
/// Ranks lie on a grid with the last axis counting fastest, as after `MPI_Cart_create`.
///
/// ```
/// let halo: rhomap::graph::Pattern = "stencil:4x4x4,periodic,bytes=8192".parse()?;
/// assert_eq!(halo.graph()?.pair_count(), 3 * 64);
/// assert_eq!(halo.rescaled(128)?.to_string(), "stencil:8x4x4,periodic,bytes=8192");
/// # Ok::<(), rhomap::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    kind: Kind,
    dims: Vec<usize>,
    periodic: bool,
    corners: bool,
    /// A message's size across a face, an edge and a corner. The last one given holds for the rest.
    bytes: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Kind {
    Stencil,
    Ring,
    #[strum(to_string = "rowcol", serialize = "transpose")]
    RowCol,
    #[strum(to_string = "alltoall", serialize = "all-to-all")]
    AllToAll,
    /// By recursive doubling.
    #[strum(to_string = "allreduce", serialize = "all-reduce")]
    AllReduce,
    Star,
}

impl Pattern {
    /// The number of ranks.
    pub fn task_count(&self) -> usize {
        self.dims.iter().fold(1, |count, &dim| count.saturating_mul(dim))
    }

    /// The traffic, weighed in bytes, with its directed flows.
    pub fn graph(&self) -> Result<TaskGraph> {
        self.weighed_by(Measure::Bytes)
    }

    pub(crate) fn weighed_by(&self, measure: Measure) -> Result<TaskGraph> {
        let (tasks, steps) = (self.task_count(), self.steps());
        let ranges = (0..tasks).step_by(RANKS_PER_PIECE).map(|start| start..tasks.min(start + RANKS_PER_PIECE));
        let counts = parallel::map(ranges.clone(), |ranks| {
            let mut count = 0;
            self.for_each_sender(ranks, &steps, |sent| count += sent.len());
            count
        });
        let mut flows = parallel::filled(counts.iter().sum(), Flow::NONE);
        parallel::map(ranges.zip(parallel::split(&mut flows, counts)), |(ranks, stretch)| {
            let mut places = stretch.iter_mut();
            self.for_each_sender(ranks, &steps, |sent| {
                sent.iter().zip(&mut places).for_each(|(flow, place)| *place = *flow)
            });
        });
        Ok(TaskGraph::from_mirrored_flows(tasks, flows, measure))
    }

    /// Visits each rank's flows, one for each partner in ascending order.
    fn for_each_sender(&self, ranks: Range<usize>, steps: &[(Vec<isize>, f64)], mut visit: impl FnMut(&[Flow])) {
        let mut sent = Vec::new();
        for rank in ranks {
            sent.clear();
            self.for_each_partner(rank, steps, |partner, bytes| {
                sent.push(Flow { source: rank as u32, target: partner as u32, bytes, messages: 1.0 });
            });
            sent.sort_by_key(|flow| flow.target);
            // Along a periodic axis of two ranks, both steps reach the same partner.
            Flow::merge_repeats(&mut sent);
            visit(&sent);
        }
    }

    /// The same code on `ranks` ranks with messages of the same size, on a grid of nearly the same proportions.
    pub fn rescaled(&self, ranks: usize) -> Result<Self> {
        check_size(ranks, 0)?;
        let small_divisors = (1..=ranks.isqrt()).filter(|&divisor| ranks.is_multiple_of(divisor));
        let divisors = small_divisors.flat_map(|divisor| [divisor, ranks / divisor]).sorted().dedup().collect_vec();
        Self { dims: closest_grid(&self.dims, ranks, &divisors).1, ..self.clone() }.checked()
    }

    /// As [`Self::rescaled`], for a problem of fixed size: messages shrink with each rank's part of it.
    pub fn divided_among(&self, ranks: usize) -> Result<Self> {
        let (grid, part) = (self.rescaled(ranks)?, self.task_count() as f64 / ranks as f64);
        let axes = self.dims.len();
        let bytes = match self.kind {
            Kind::Stencil => {
                let across = |moved: usize| self.size_across(moved) * part.powf((axes - moved) as f64 / axes as f64);
                (1..=if self.corners { axes } else { 1 }).map(across).collect()
            }
            Kind::Ring | Kind::Star => vec![self.bytes[0] * part],
            Kind::AllReduce => self.bytes.clone(),
            Kind::RowCol | Kind::AllToAll => vec![self.bytes[0] * part.powf(1.0 + 1.0 / axes as f64)],
        };
        Self { bytes, ..grid }.checked()
    }

    fn rounds(&self) -> u32 {
        self.task_count().next_power_of_two().ilog2()
    }

    fn size_across(&self, axes_moved: usize) -> f64 {
        self.bytes[axes_moved.min(self.bytes.len()) - 1]
    }

    /// A stencil's moves along each axis, with their message sizes.
    fn steps(&self) -> Vec<(Vec<isize>, f64)> {
        let steps = self.dims.iter().map(|&dim| if dim > 1 { -1..=1 } else { 0..=0 }).multi_cartesian_product();
        let sized = |step: Vec<isize>| {
            let moved = step.iter().filter(|&&along| along != 0).count();
            (moved == 1 || moved > 1 && self.corners).then(|| (step, self.size_across(moved)))
        };
        steps.filter_map(sized).collect()
    }

    #[inline]
    fn for_each_partner(&self, rank: usize, steps: &[(Vec<isize>, f64)], mut send: impl FnMut(usize, f64)) {
        let (mut position, mut rest) = ([0; MAX_AXES], rank);
        for (along, &dim) in position.iter_mut().zip(&self.dims).rev() {
            (*along, rest) = (rest % dim, rest / dim);
        }
        match self.kind {
            Kind::Stencil | Kind::Ring => {
                let wraps = self.periodic || self.kind == Kind::Ring;
                for (step, bytes) in steps {
                    let partner = (0..self.dims.len()).try_fold(0, |partner, axis| {
                        let dim = self.dims[axis];
                        let along = match position[axis].checked_add_signed(step[axis]) {
                            Some(along) if along < dim => along,
                            Some(_) => wraps.then_some(0)?,
                            None => wraps.then_some(dim - 1)?,
                        };
                        Some(partner * dim + along)
                    });
                    partner.into_iter().for_each(|partner| send(partner, *bytes));
                }
            }
            Kind::RowCol | Kind::AllToAll => {
                let mut stride = self.task_count();
                for (&own, &dim) in position.iter().zip(&self.dims) {
                    stride /= dim;
                    let others = (0..dim).filter(|&along| along != own);
                    others.for_each(|along| send(rank - own * stride + along * stride, self.bytes[0]));
                }
            }
            Kind::AllReduce => {
                let partners = (0..self.rounds()).map(|round| rank ^ (1 << round));
                partners.filter(|&partner| partner < self.dims[0]).for_each(|partner| send(partner, self.bytes[0]));
            }
            Kind::Star if rank == 0 => (1..self.dims[0]).for_each(|worker| send(worker, self.bytes[0])),
            Kind::Star => send(0, self.bytes[0]),
        }
    }

    fn checked(self) -> Result<Self> {
        let axes = match self.kind {
            Kind::Stencil => 1..=MAX_AXES,
            Kind::RowCol => 2..=MAX_AXES,
            Kind::Ring | Kind::AllToAll | Kind::AllReduce | Kind::Star => 1..=1,
        };
        let has_stencil_options = self.corners || self.bytes.len() > 1 || self.periodic && self.kind != Kind::Ring;
        if !axes.contains(&self.dims.len()) || has_stencil_options && self.kind != Kind::Stencil {
            return Err(Error::invalid(format!("{self} is not one of {USAGE}")));
        }
        check_size(self.task_count(), 0)?;
        self.bytes.iter().try_for_each(|&bytes| check_amount(bytes, || "a message's size".into()))?;
        let partners = match self.kind {
            Kind::Stencil | Kind::Ring | Kind::Star => self.steps().len(),
            Kind::AllReduce => self.rounds() as usize,
            Kind::RowCol | Kind::AllToAll => self.dims.iter().map(|dim| dim - 1).sum(),
        };
        match self.task_count() * partners {
            messages if messages > MAX_MESSAGES => {
                Err(Error::invalid(format!("{messages} messages are past a pattern's limit of {MAX_MESSAGES}")))
            }
            _ => Ok(self),
        }
    }
}

/// The grid of `ranks` whose axes have grown most evenly from `dims`, and how unevenly. An axis of 1 stays flat.
fn closest_grid(dims: &[usize], ranks: usize, divisors: &[usize]) -> (f64, Vec<usize>) {
    let Some((&first, rest)) = dims.split_first() else { return (0.0, Vec::new()) };
    let others_are_flat = rest.iter().all(|&dim| dim == 1);
    let fits =
        |dim: usize| if others_are_flat { dim == ranks } else { ranks.is_multiple_of(dim) && (first > 1 || dim == 1) };
    let grids = divisors.iter().rev().filter(|&&dim| fits(dim)).map(|&dim| {
        let (unevenness, mut grid) = closest_grid(rest, ranks / dim, divisors);
        grid.insert(0, dim);
        (unevenness + (dim as f64 / first as f64).ln().powi(2), grid)
    });
    grids.reduce(|best, next| if next.0 < best.0 - 1e-9 { next } else { best }).unwrap_or_default()
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = |part: &str| Error::invalid(format!("cannot read {part:?}; a pattern is {USAGE}"));
        let lower = text.to_ascii_lowercase();
        let mut parts = lower.split([':', ',']).map(str::trim);
        let (kind, dims) = parts.next_tuple().ok_or_else(|| unknown(text))?;
        let mut pattern = Self {
            kind: kind.parse().map_err(|_| unknown(kind))?,
            dims: dims.split(['x', '×']).map(str::parse).try_collect().map_err(|_| unknown(dims))?,
            periodic: false,
            corners: false,
            bytes: vec![1.0],
        };
        for part in parts {
            match (part, part.strip_prefix("bytes=")) {
                ("periodic", _) => pattern.periodic = true,
                ("corners", _) => pattern.corners = true,
                (_, Some(sizes)) => {
                    pattern.bytes = sizes.split('/').map(str::parse).try_collect().map_err(|_| unknown(part))?;
                }
                _ => return Err(unknown(part)),
            }
        }
        pattern.checked()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.kind, self.dims.iter().format("x"))?;
        out.write_str(if self.periodic { ",periodic" } else { "" })?;
        out.write_str(if self.corners { ",corners" } else { "" })?;
        if self.bytes != [1.0] {
            write!(out, ",bytes={}", self.bytes.iter().format("/"))?;
        }
        Ok(())
    }
}
