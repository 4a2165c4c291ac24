//! Recognises a grid: walks the axes through one task, then fills the other cells by completing squares.
//!
//! A graph that is no grid fails within a few steps of the walk, so only a grid is ever read in full.

use std::cmp::Reverse;
use std::hint::black_box;

use itertools::Itertools;

use super::faces::Faces;
use super::lattice::{Axis, Lattice, all_sums};
use crate::TaskGraph;

/// Where the walks start, as fractions of the task count. Collectives are rooted at round numbers, so these are not.
const PROBES: [f64; 3] = [0.382, 0.854, 0.146];
/// Filling reads the whole graph, so a graph that only looks like a grid gets few tries.
const MOST_FILLS: usize = 3;
const EMPTY: u32 = u32::MAX;

/// The tasks along one axis.
struct Line {
    tasks: Vec<u32>,
    /// The place in `tasks` of the task that all lines share.
    origin: usize,
    is_ring: bool,
}

/// The grid that the tasks form, if they form one.
pub(super) fn lattice(graph: &TaskGraph) -> Option<Lattice> {
    let origins = PROBES.into_iter().map(|share| (share * graph.task_count() as f64) as u32);
    let guesses = origins.flat_map(|origin| Faces::guesses(graph, origin).map(move |faces| (faces, origin)));
    let walked = guesses.filter_map(|(faces, origin)| Some((faces, lines_through(&faces, origin)?)));
    walked.take(MOST_FILLS).find_map(|(faces, lines)| fill(&faces, &lines)).map(start_rings_at_task_zero)
}

/// The axes through `origin`, longest first, if their lengths multiply to the task count.
fn lines_through(faces: &Faces, origin: u32) -> Option<Vec<Line>> {
    let (mut lines, mut cells_left) = (Vec::new(), faces.graph.task_count());
    let around = faces.of(origin)?;
    let mut unwalked = around.clone();
    while let Some(first) = unwalked.pop() {
        let mut shared = faces.of(first)?;
        shared.retain(|task| around.contains(task));
        let line = match shared.is_empty() {
            true => path_or_ring(faces, origin, first, cells_left)?,
            false => clique(faces, origin, shared.into_iter().chain([first, origin]).sorted().collect())?,
        };
        if !cells_left.is_multiple_of(line.tasks.len()) {
            return None;
        }
        cells_left /= line.tasks.len();
        unwalked.retain(|task| !line.tasks.contains(task));
        lines.push(line);
    }
    lines.sort_by_key(|line| Reverse(line.tasks.len()));
    (cells_left == 1 && !lines.is_empty()).then_some(lines)
}

fn path_or_ring(faces: &Faces, origin: u32, first: u32, longest: usize) -> Option<Line> {
    let mut tasks = vec![first, origin];
    let is_ring = walk_on(faces, &mut tasks, longest)?;
    tasks.reverse();
    let origin = tasks.len() - 2;
    if !is_ring {
        walk_on(faces, &mut tasks, longest)?;
    }
    Some(Line { tasks, origin, is_ring })
}

/// A ring of three, or the all-to-all of a transpose, which is taken as a ring with traffic at every offset.
fn clique(faces: &Faces, origin: u32, tasks: Vec<u32>) -> Option<Line> {
    let knows_all = |&task: &u32| {
        let known = faces.of(task).unwrap_or_default();
        known.iter().filter(|other| tasks.binary_search(other).is_ok()).count() + 1 == tasks.len()
    };
    let origin = tasks.binary_search(&origin).ok()?;
    tasks.iter().all(knows_all).then_some(Line { tasks, origin, is_ring: true })
}

/// Extends `tasks` straight on to the end of a path, or round a ring, and says whether it was a ring.
///
/// In a grid, every turn spans one square and going straight spans none. `None` if that does not hold.
fn walk_on(faces: &Faces, tasks: &mut Vec<u32>, longest: usize) -> Option<bool> {
    let (mut behind, mut around) = (faces.of(tasks[tasks.len() - 2])?, faces.of(tasks[tasks.len() - 1])?);
    while tasks.len() <= longest && behind.len().abs_diff(around.len()) <= 1 {
        let mut ahead = None;
        for &next in around.iter().filter(|&&next| next != tasks[tasks.len() - 2]) {
            let beyond = faces.of(next)?;
            match beyond.iter().filter(|task| behind.contains(task)).count() {
                1 if ahead.is_none() => ahead = Some((next, beyond)),
                2 => {}
                _ => return None,
            }
        }
        let Some((next, beyond)) = ahead else { return Some(false) };
        if next == tasks[0] {
            return Some(true);
        }
        tasks.push(next);
        behind = std::mem::replace(&mut around, beyond);
    }
    None
}

/// Gives every cell a task of its own, working outwards from the lines.
fn fill(faces: &Faces, lines: &[Line]) -> Option<Lattice> {
    let axes = Axis::all(lines.iter().map(|line| (line.tasks.len(), line.is_ring)));
    let mut filler = Filler::new(faces);
    let origin: usize = lines.iter().zip(&axes).map(|(line, axis)| line.origin * axis.stride).sum();
    filler.put(origin, lines[0].tasks[lines[0].origin])?;
    for (line, axis) in lines.iter().zip(&axes) {
        for at in outwards(line).skip(1) {
            filler.put(origin + at * axis.stride - line.origin * axis.stride, line.tasks[at])?;
        }
    }
    let others = || lines.iter().zip(&axes).skip(1);
    let rows = all_sums(others().map(|(line, axis)| outwards(line).map(|at| at * axis.stride)));
    let (mut inner_rows, mut inner_tasks) = (Vec::new(), Vec::new());
    for &row in &rows[1..] {
        inner_rows.clear();
        inner_rows.extend(others().rev().filter_map(|(line, axis)| {
            let at = axis.coordinate(row);
            inwards(line, at).map(|inner| row + inner * axis.stride - at * axis.stride)
        }));
        filler.prefetch(inner_rows[0]..inner_rows[0] + axes[0].length);
        for at in outwards(&lines[0]) {
            if filler.tasks[row + at] == EMPTY {
                let inner_cells = inner_rows.iter().map(|inner| inner + at);
                let inner_cells = inner_cells.chain(inwards(&lines[0], at).map(|inner| row + inner));
                inner_tasks.clear();
                inner_tasks.extend(inner_cells.map(|cell| filler.tasks[cell]));
                let task = filler.common_neighbour(&inner_tasks)?;
                filler.put(row + at, task)?;
            }
        }
    }
    Some(Lattice { axes, tasks: filler.tasks })
}

/// A line's coordinates, each after the one that is next to it on the origin's side.
fn outwards(line: &Line) -> impl ExactSizeIterator<Item = usize> {
    let (length, origin) = (line.tasks.len(), line.origin);
    (0..length).map(move |step| if origin + step < length { origin + step } else { length - 1 - step })
}

fn inwards(line: &Line, at: usize) -> Option<usize> {
    (at != line.origin).then(|| if at > line.origin { at - 1 } else { at + 1 })
}

struct Filler<'a> {
    faces: &'a Faces<'a>,
    tasks: Vec<u32>,
    is_placed: Vec<bool>,
    candidates: Vec<u32>,
}

impl<'a> Filler<'a> {
    fn new(faces: &'a Faces) -> Self {
        let count = faces.graph.task_count();
        Self { faces, tasks: vec![EMPTY; count], is_placed: vec![false; count], candidates: Vec::new() }
    }

    /// `None` if the task already has a cell.
    fn put(&mut self, cell: usize, task: u32) -> Option<()> {
        self.tasks[cell] = task;
        (!std::mem::replace(&mut self.is_placed[task as usize], true)).then_some(())
    }

    /// Reads these cells' rows in a loop with no dependencies, so that their cache misses overlap.
    fn prefetch(&self, cells: std::ops::Range<usize>) {
        let rows = self.tasks[cells].iter().map(|&task| self.faces.graph.row(task as usize));
        black_box(rows.fold(0, |sum, (neighbours, weights)| {
            let ends = neighbours.first().zip(neighbours.last()).map_or(0, |(first, last)| first ^ last);
            sum ^ u64::from(ends) ^ weights.first().zip(weights.last()).map_or(0, |(a, b)| (a + b).to_bits())
        }));
    }

    /// The task without a cell that is tied most strongly to all of `inner`.
    fn common_neighbour(&mut self, inner: &[u32]) -> Option<u32> {
        let Self { faces, is_placed, candidates, .. } = self;
        // Noise may take a face below the floor.
        for floor in [faces.floor, 0.0] {
            let neighbours = faces.graph.neighbours(inner[0] as usize);
            candidates.clear();
            candidates.resize(neighbours.len(), 0);
            // Without branches, which a shuffled numbering would make unpredictable.
            let kept = neighbours.fold(0, |kept, (task, weight)| {
                candidates[kept] = task;
                kept + usize::from((weight >= floor) & !is_placed[task as usize])
            });
            candidates.truncate(kept);
            for &other in &inner[1..] {
                if candidates.len() > 1 {
                    candidates.retain(|task| faces.graph.row(other as usize).0.binary_search(task).is_ok());
                }
            }
            if let [only] = candidates[..] {
                return Some(only);
            }
            let tie = |task| inner.iter().map(|&other| faces.strength(other, task)).fold(f64::INFINITY, f64::min);
            if let Some((_, task)) = candidates.iter().map(|&task| (tie(task), task)).max_by(|a, b| a.0.total_cmp(&b.0))
            {
                return Some(task);
            }
        }
        None
    }
}

/// Turns each ring to begin or end at task 0, so that boxes line up with the blocks of ranks that collectives use.
fn start_rings_at_task_zero(Lattice { axes, mut tasks }: Lattice) -> Lattice {
    let mut zero = tasks.iter().position(|&task| task == 0).unwrap_or(0);
    for axis in axes.iter().filter(|axis| axis.is_ring) {
        let at = axis.coordinate(zero);
        let first = zero - at * axis.stride;
        let task_at = |step: usize| tasks[first + (at + step) % axis.length * axis.stride];
        let new_at = if task_at(1) < task_at(axis.length - 1) { 0 } else { axis.length - 1 };
        let turn = (at + axis.length - new_at) % axis.length * axis.stride;
        tasks.chunks_mut(axis.length * axis.stride).for_each(|rings| rings.rotate_left(turn));
        zero = first + new_at * axis.stride;
    }
    Lattice { axes, tasks }
}
