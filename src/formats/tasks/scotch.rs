//! Scotch source graphs: `0`, `vertices arcs`, `base flags`, then `[label] [load] degree ([weight] neighbour)...` each.
//!
//! Line breaks mean nothing, but writers give each vertex a line of its own, so threads start there.

use std::ops::Range;

use foldhash::HashMap;
use itertools::{Itertools, izip};

use super::adjacency::{Adjacency, Audit};
use super::cursor::Cursor;
use crate::formats::{Source, pieces};
use crate::graph::check_size;
use crate::{Result, TaskGraph, parallel};

struct Header {
    /// Where the counts stand.
    offset: usize,
    /// Where the first vertex starts.
    body: usize,
    tasks: usize,
    arcs: usize,
    base: usize,
    has_labels: bool,
    has_weights: bool,
    has_loads: bool,
}

/// Some vertices in a row. Neighbours have the file's numbers.
#[derive(Default)]
struct Piece {
    offsets: Vec<usize>,
    labels: Vec<usize>,
    loads: Vec<f64>,
    /// Where each vertex's arcs end.
    ends: Vec<u32>,
    neighbours: Vec<u32>,
    weights: Vec<f64>,
}

pub(super) fn read(source: &Source) -> Result<TaskGraph> {
    let header = Header::read(source)?;
    let ranges = pieces::of_lines(source.bytes(), header.body..source.bytes().len());
    let mut pieces = pieces::parse_guessed(&ranges, |range| header.parse(source, range))?;
    let offsets = joined(&mut pieces, |piece| &mut piece.offsets);
    if offsets.len() != header.tasks {
        let message = format!("the header promises {} vertices, but {} follow", header.tasks, offsets.len());
        return Err(source.error_at(offsets.get(header.tasks).copied().unwrap_or(header.offset), message));
    }
    let (labels, mut labelled) = (joined(&mut pieces, |piece| &mut piece.labels), HashMap::default());
    if let Some((task, label)) = (0u32..).zip(&labels).find(|&(task, &label)| labelled.insert(label, task).is_some()) {
        return Err(source.error_at(offsets[task as usize], format!("an earlier vertex has the label {label} too")));
    }
    let task_of = |task: usize, neighbour: u32| {
        let found = match header.has_labels {
            true => labelled.get(&(neighbour as usize)).copied(),
            false => neighbour.checked_sub(header.base as u32).filter(|&task| (task as usize) < header.tasks),
        };
        found.ok_or_else(|| source.error_at(offsets[task], format!("neighbour {neighbour} is not among the vertices")))
    };
    let loads = joined(&mut pieces, |piece| &mut piece.loads);
    let adjacency = adjacency(pieces, task_of)?;
    let listed = adjacency.neighbours.len();
    let number = |task: u32| labels.get(task as usize).copied().unwrap_or(task as usize + header.base);
    let graph = adjacency.into_graph(source, number, |task| offsets[task as usize])?.with_loads(loads)?;
    if listed != header.arcs {
        let message = format!("the header promises {} arcs, but the vertices list {listed}", header.arcs);
        return Err(source.error_at(header.offset, message));
    }
    if labels.iter().enumerate().all(|(task, &label)| task == label) {
        return Ok(graph);
    }
    graph.with_names(labels.iter().map(usize::to_string).collect())
}

/// Takes one list of every piece.
fn joined<T: Copy + Default + Send + Sync>(pieces: &mut [Piece], list: impl Fn(&mut Piece) -> &mut Vec<T>) -> Vec<T> {
    let lists = pieces.iter_mut().map(|piece| std::mem::take(list(piece))).collect_vec();
    parallel::concat(&lists.iter().map(Vec::as_slice).collect_vec())
}

/// The rows of all pieces. `task_of` finds a task's neighbour by its number in the file.
fn adjacency(pieces: Vec<Piece>, task_of: impl Fn(usize, u32) -> Result<u32> + Sync) -> Result<Adjacency> {
    let (mut starts, mut first_tasks) = (vec![0], Vec::new());
    for piece in &pieces {
        let first = starts[starts.len() - 1];
        first_tasks.push(starts.len() - 1);
        starts.extend(piece.ends.iter().map(|end| first + end));
    }
    let sizes = pieces.iter().map(|piece| piece.neighbours.len()).collect_vec();
    let (mut neighbours, mut weights) = (vec![0; sizes.iter().sum()], vec![0.0; sizes.iter().sum()]);
    let parts = izip!(
        pieces,
        first_tasks,
        parallel::split(&mut neighbours, sizes.clone()),
        parallel::split(&mut weights, sizes)
    );
    let audits = pieces::parse(parts, |(piece, first_task, neighbours, weights)| {
        let (mut audit, mut start) = (Audit::default(), 0);
        weights.copy_from_slice(&piece.weights);
        for (task, &end) in (first_task..).zip(&piece.ends) {
            let row = std::mem::replace(&mut start, end as usize)..end as usize;
            for arc in row.clone() {
                neighbours[arc] = task_of(task, piece.neighbours[arc])?;
            }
            audit.row(task as u32, &mut neighbours[row.clone()], &mut weights[row]);
        }
        Ok(audit)
    })?;
    Ok(Adjacency { starts, neighbours, weights, audit: audits.into_iter().fold(Audit::default(), Audit::add) })
}

impl Header {
    fn read(source: &Source) -> Result<Self> {
        let cursor = &mut Cursor::new(source, 0);
        if whole(cursor, "the version")? != 0 {
            return Err(source.error_at(0, "a Scotch graph starts with its version, 0"));
        }
        let (tasks, arcs) = (whole(cursor, "the vertex count")?, whole(cursor, "the arc count")?);
        let offset = cursor.at;
        check_size(tasks, arcs / 2).map_err(|error| source.error_at(offset, error))?;
        if 2 * (tasks + arcs) > source.bytes().len() {
            return Err(source.error_at(offset, format!("the file is too short for {tasks} vertices and {arcs} arcs")));
        }
        let (base, flags) = (whole(cursor, "the base")?, whole(cursor, "the flags")?);
        if base > 1 || flags > 999 {
            return Err(source.error_at(cursor.at, "expected a base of 0 or 1, then up to three digits of flags"));
        }
        let (has_labels, has_weights, has_loads) = (flags / 100 > 0, flags / 10 % 10 > 0, flags % 10 > 0);
        Ok(Self { offset, body: cursor.at, tasks, arcs, base, has_labels, has_weights, has_loads })
    }

    /// Reads a range that holds whole vertices.
    fn parse(&self, source: &Source, range: Range<usize>) -> Result<Piece> {
        let (cursor, mut piece) = (&mut Cursor::new(source, range.start), Piece::default());
        while cursor.file_goes_on() && cursor.at < range.end {
            piece.offsets.push(cursor.at);
            if self.has_labels {
                piece.labels.push(whole(cursor, "a vertex's label")?);
            }
            piece.loads.push(if self.has_loads { amount(cursor, "a vertex's load")? } else { 1.0 });
            for _ in 0..whole(cursor, "a vertex's degree")? {
                piece.weights.push(if self.has_weights { amount(cursor, "an edge's weight")? } else { 1.0 });
                let neighbour = u32::try_from(whole(cursor, "a neighbour")?);
                piece
                    .neighbours
                    .push(neighbour.map_err(|_| source.error_at(cursor.at, "a neighbour is past 32 bits"))?);
                if cursor.at > range.end {
                    break;
                }
            }
            if cursor.at > range.end {
                return Err(source.error("a piece ends inside a vertex"));
            }
            piece.ends.push(piece.neighbours.len() as u32);
        }
        Ok(piece)
    }
}

#[inline(always)]
fn whole(cursor: &mut Cursor, what: &'static str) -> Result<usize> {
    cursor.file_goes_on();
    cursor.whole(what)
}

#[inline(always)]
fn amount(cursor: &mut Cursor, what: &'static str) -> Result<f64> {
    cursor.file_goes_on();
    cursor.amount(what)
}
