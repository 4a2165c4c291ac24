//! METIS graphs: a header `vertices edges [fmt [ncon]]`, then a line for each vertex.
//!
//! A quick pass counts each piece's rows and words. The pieces are then parsed straight into their places in the graph.

use std::ops::Range;

use itertools::{Itertools, izip};

use super::adjacency::{Adjacency, Audit};
use super::cursor::Cursor;
use crate::formats::{Source, pieces};
use crate::graph::check_size;
use crate::{Result, TaskGraph, parallel};

struct Header {
    offset: usize,
    /// Where the first vertex's line starts; past the end if there is none.
    body: usize,
    tasks: usize,
    pairs: usize,
    has_sizes: bool,
    load_count: usize,
    has_weights: bool,
}

/// Some whole lines, and the room that they need if they are well formed.
struct Piece {
    range: Range<usize>,
    rows: usize,
    entries: usize,
}

/// The part of the graph that a piece fills.
struct Part<'a> {
    first_task: usize,
    first_entry: usize,
    ends: &'a mut [u32],
    loads: &'a mut [f64],
    neighbours: &'a mut [u32],
    weights: &'a mut [f64],
}

pub(super) fn read(source: &Source) -> Result<TaskGraph> {
    let header = Header::read(source)?;
    let (tasks, pieces) = (header.tasks, header.pieces(source));
    header.check_row_count(source, &pieces)?;
    let entries: usize = pieces.iter().map(|piece| piece.entries).sum();
    check_size(tasks, entries / 2).map_err(|error| source.error(error))?;

    let rows: usize = pieces.iter().map(|piece| piece.rows).sum();
    let (mut starts, mut loads) = (vec![0; rows + 1], vec![0.0; rows]);
    let (mut neighbours, mut weights) = (vec![0; entries], vec![0.0; entries]);
    let (mut first_task, mut first_entry) = (0, 0);
    let parts = izip!(
        &pieces,
        parallel::split(&mut starts[1..], pieces.iter().map(|piece| piece.rows)),
        parallel::split(&mut loads, pieces.iter().map(|piece| piece.rows)),
        parallel::split(&mut neighbours, pieces.iter().map(|piece| piece.entries)),
        parallel::split(&mut weights, pieces.iter().map(|piece| piece.entries)),
    );
    let parts = parts.map(|(piece, ends, loads, neighbours, weights)| {
        let part = Part { first_task, first_entry, ends, loads, neighbours, weights };
        (first_task, first_entry) = (first_task + piece.rows, first_entry + piece.entries);
        (piece, part)
    });
    let audits = pieces::parse(parts, |(piece, part)| header.parse(source, piece, part))?;
    let audit = audits.into_iter().fold(Audit::default(), Audit::add);
    starts.truncate(tasks + 1);
    loads.truncate(tasks);

    let offset = |task: u32| header.row_offsets(source).nth(task as usize).unwrap_or(0);
    let graph =
        Adjacency { starts, neighbours, weights, audit }.into_graph(source, |task| task as usize + 1, offset)?;
    // Writers disagree on how loops and repeats count.
    if !(graph.pair_count()..=entries - graph.pair_count()).contains(&header.pairs) {
        let message = format!("the header promises {} edges, but the lines hold {}", header.pairs, graph.pair_count());
        return Err(source.error_at(header.offset, message));
    }
    if header.load_count > 1 {
        tracing::warn!("{}: of each vertex's {} weights, the first is its load", source.name(), header.load_count);
    }
    graph.with_loads(loads)
}

/// Whether a source starts with a METIS header, and has a line for each vertex.
pub(super) fn fits(source: &Source) -> bool {
    Header::read(source).is_ok_and(|header| header.check_row_count(source, &header.pieces(source)).is_ok())
}

impl Header {
    fn read(source: &Source) -> Result<Self> {
        let mut cursor = Cursor::new(source, 0);
        while cursor.file_goes_on() && is_comment(cursor.peek()) {
            cursor.skip_line();
        }
        let offset = cursor.at;
        let (tasks, pairs) = (cursor.whole("the header's vertex count")?, cursor.whole("the header's edge count")?);
        check_size(tasks, pairs).map_err(|error| source.error_at(offset, error))?;
        let mut optional = |what| if cursor.line_goes_on() { cursor.whole(what) } else { Ok(0) };
        let (fmt, ncon) = (optional("the header's fmt")?, optional("the header's ncon")?);
        let has_loads = fmt / 10 % 10 == 1;
        if ![0, 1, 10, 11, 100, 101, 110, 111].contains(&fmt) || ncon > 1 && !has_loads || cursor.line_goes_on() {
            let message = "a METIS header is `vertices edges [fmt [ncon]]`, where fmt has up to three digits of 0 or 1, \
                           and ncon needs the middle one";
            return Err(source.error_at(offset, message));
        }
        let load_count = if has_loads { ncon.max(1) } else { 0 };
        Ok(Self {
            offset,
            body: cursor.at + 1,
            tasks,
            pairs,
            has_sizes: fmt >= 100,
            load_count,
            has_weights: fmt % 10 == 1,
        })
    }

    /// The words on a line before its neighbours.
    fn leading_words(&self) -> usize {
        usize::from(self.has_sizes) + self.load_count
    }

    /// Whether a line whose first byte after blanks is `first` stands for a vertex.
    #[inline]
    fn is_row(&self, first: u8) -> bool {
        if first == b'\n' { self.leading_words() == 0 } else { !is_comment(first) }
    }

    fn pieces(&self, source: &Source) -> Vec<Piece> {
        let size = source.bytes().len();
        let ranges = if self.body <= size { pieces::of_lines(source.bytes(), self.body..size) } else { Vec::new() };
        parallel::map(ranges, |range| {
            let (mut rows, mut words) = (0usize, count_words(&source.bytes()[range.clone()]));
            for (start, first) in lines(source, range.clone()) {
                rows += usize::from(self.is_row(first));
                if is_comment(first) {
                    words -=
                        count_words(source.bytes()[start..].split(|&byte| byte == b'\n').next().unwrap_or_default());
                }
            }
            let entries = words.saturating_sub(rows.saturating_mul(self.leading_words())) >> u8::from(self.has_weights);
            Piece { range, rows, entries }
        })
    }

    fn row_offsets<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = usize> + 'a {
        lines(source, self.body..source.bytes().len()).filter(|&(_, first)| self.is_row(first)).map(|(start, _)| start)
    }

    /// Only blank lines may follow the last vertex.
    fn check_row_count(&self, source: &Source, pieces: &[Piece]) -> Result<()> {
        let (tasks, rows) = (self.tasks, pieces.iter().map(|piece| piece.rows).sum::<usize>());
        if rows < tasks {
            let found = self.row_offsets(source).filter(|&offset| offset < source.bytes().len()).count();
            return Err(
                source.error_at(self.offset, format!("the header promises {tasks} vertices, but {found} lines follow"))
            );
        }
        let mut row = rows;
        let late = pieces.iter().rev().take_while_inclusive(|piece| {
            row -= piece.rows;
            row > tasks
        });
        let start = late.last().map_or(self.body, |piece| piece.range.start);
        let rest = lines(source, start..source.bytes().len()).filter(|&(_, first)| self.is_row(first));
        match rest.skip(tasks - row).find(|&(_, first)| first != b'\n') {
            Some((offset, _)) => {
                let blanks =
                    if self.leading_words() == 0 { " (a blank line is a vertex without neighbours)" } else { "" };
                Err(source.error_at(offset, format!("this line is past the header's {tasks} vertices{blanks}")))
            }
            None => Ok(()),
        }
    }

    fn parse(&self, source: &Source, piece: &Piece, part: Part) -> Result<Audit> {
        let (mut cursor, mut audit, mut entries) = (Cursor::new(source, piece.range.start), Audit::default(), 0);
        for (task, (end, load)) in (part.first_task as u32..).zip(part.ends.iter_mut().zip(part.loads)) {
            cursor.line_goes_on();
            while !self.is_row(cursor.peek()) {
                cursor.skip_line();
                cursor.line_goes_on();
            }
            if self.has_sizes {
                cursor.amount("the vertex's size")?;
            }
            *load = if self.load_count > 0 { cursor.amount("the vertex's weight")? } else { 1.0 };
            for _ in 1..self.load_count {
                cursor.amount("one of the vertex's weights")?;
            }
            let first = entries;
            while cursor.line_goes_on() {
                let neighbour = cursor.whole("a neighbour")?;
                if neighbour.wrapping_sub(1) >= self.tasks {
                    let message =
                        format!("neighbour {neighbour} is not among the vertices, which are 1 to {}", self.tasks);
                    return Err(source.error_at(cursor.at, message));
                }
                let weight = if self.has_weights { cursor.amount("an edge's weight")? } else { 1.0 };
                // Room runs out only if a later line lacks a word, and that line ends the reading.
                if let Some(slot) = part.neighbours.get_mut(entries) {
                    (*slot, part.weights[entries]) = (neighbour as u32 - 1, weight);
                    entries += 1;
                }
            }
            cursor.at += 1;
            audit.row(task, &mut part.neighbours[first..entries], &mut part.weights[first..entries]);
            *end = (part.first_entry + entries) as u32;
        }
        Ok(audit)
    }
}

fn is_comment(first: u8) -> bool {
    matches!(first, b'%' | b'#')
}

/// Each line's offset and its first byte after blanks. What follows the file's last line break is a line too.
fn lines(source: &Source, range: Range<usize>) -> impl Iterator<Item = (usize, u8)> {
    let bytes = source.bytes().get(range.clone()).unwrap_or_default();
    let last = if range.end == source.bytes().len() { range.end } else { range.end - 1 };
    let later = memchr::memchr_iter(b'\n', bytes).map(move |found| range.start + found + 1);
    std::iter::once(range.start).chain(later).filter(move |&start| start <= last).map(|start| {
        let mut cursor = Cursor::new(source, start);
        cursor.line_goes_on();
        (start, cursor.peek())
    })
}

/// Sums in bytes over short blocks, which compiles to vector code.
fn count_words(bytes: &[u8]) -> usize {
    const BLOCK: usize = 256;
    let Some(&first) = bytes.first() else { return 0 };
    let blocks = bytes.chunks(BLOCK).zip(bytes[1..].chunks(BLOCK)).map(|(before, after)| {
        before.iter().zip(after).fold(0u8, |count, (&a, &b)| count.wrapping_add(u8::from((a <= b' ') & (b > b' '))))
    });
    usize::from(first > b' ') + blocks.map(usize::from).sum::<usize>()
}
