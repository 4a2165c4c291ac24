//! The formats of traffic, and how a file shows which one it has.

use std::path::Path;

use serde::Deserialize;
use strum::{Display, EnumString, VariantNames};

use super::{matrix_market, metis, profiles};
use crate::formats::Source;

/// A format that holds tasks and their traffic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// A METIS graph.
    Metis,
    /// A Scotch source graph.
    Scotch,
    /// Matrix Market.
    Mtx,
    /// A table with any common separator: an edge list or a dense matrix, as its header and shape show.
    Csv,
    /// An edge list of ranks, or of names.
    Edges,
    /// An edge list in which numbers are names too.
    Names,
    /// A dense matrix.
    Dense,
    /// Open MPI's monitoring files, in a folder or joined.
    OpenMpi,
    /// The Graph Modelling Language.
    Gml,
    /// A TOML job file.
    Job,
}

impl Format {
    /// By the extension before any `.gz`, or else by the content.
    pub(super) fn of(path: &Path, source: &Source) -> Self {
        Self::of_name(path).unwrap_or_else(|| Self::of_content(source))
    }

    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        Some(match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
            "graph" | "metis" | "mgraph" | "chaco" => Self::Metis,
            "grf" => Self::Scotch,
            "mtx" | "mm" => Self::Mtx,
            "csv" | "tsv" => Self::Csv,
            "edges" | "edgelist" | "el" => Self::Edges,
            "mat" | "matrix" | "dense" => Self::Dense,
            "prof" => Self::OpenMpi,
            "gml" => Self::Gml,
            "toml" => Self::Job,
            _ => return None,
        })
    }

    fn of_content(source: &Source) -> Self {
        const SAMPLE_BYTES: usize = 1 << 16;
        let start = String::from_utf8_lossy(&source.bytes()[..source.bytes().len().min(SAMPLE_BYTES)]).to_lowercase();
        let start = start.trim_start();
        let mut lines = start.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '%']));
        let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        let is_key = |key: &str| key.trim_end().chars().all(|c| c.is_ascii_lowercase() || c == '_') && key != "sep";
        let opens_graph = |(at, word): (usize, &str)| start[at + word.len()..].trim_start().starts_with('[');
        if start.starts_with(matrix_market::BANNER) {
            Self::Mtx
        } else if start.starts_with(profiles::FIRST_LINE) {
            Self::OpenMpi
        } else if first.starts_with('[') || first.split_once('=').is_some_and(|(key, _)| is_key(key)) {
            Self::Job
        } else if start.match_indices("graph").any(opens_graph) {
            Self::Gml
        } else if first == "0" && !second.is_empty() {
            Self::Scotch
        } else if metis::fits(source) {
            Self::Metis
        } else {
            Self::Csv
        }
    }
}
