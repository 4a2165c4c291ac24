//! How a job divides, which ranks are hubs, and where it is weakest.
//!
//! Every result is serialisable, and its lists run in task order.
//!
//! ```
//! use rhomap::TaskGraph;
//! use rhomap::analysis::{self, CutOptions};
//!
//! let triangles = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)].map(|(a, b)| (a, b, 1.0));
//! let cuts = analysis::cuts(&TaskGraph::from_pairs(6, triangles)?, &CutOptions::default())?;
//! assert_eq!((cuts.sweep.cut, cuts.sweep.sizes), (1.0, [3, 3]));
//! # Ok::<(), rhomap::Error>(())
//! ```

mod centrality;
mod cluster;
mod cuts;
mod flow;
mod hubs;
mod kmeans;
mod layout;
mod nearest;
mod paths;
mod search;
mod similarity;
mod spectrum;
mod vertex;
mod walks;

pub use centrality::{Centrality, CentralityOptions, MAX_EXACT_PATH_WORK, Score, centrality};
pub use cluster::{ClusterOptions, Clustering, adjusted_rand_index, cluster};
pub use cuts::{Cut, CutOptions, Cuts, cuts};
pub use hubs::{Hub, hubs};
pub use layout::{layout, layout_with};
pub use similarity::{Features, MAX_SIMILAR_PAIRS, Neighbourhood, Similarity, SimilarityOptions, similarity_graph};
pub use spectrum::{Cheeger, Spectrum, SpectrumOptions, spectrum};
pub use vertex::{Vertex, unweighted};
