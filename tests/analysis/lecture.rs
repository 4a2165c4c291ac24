//! Worked examples of network centrality and clustering, and the known results on two public graphs.

use std::path::Path;

use itertools::Itertools;
use rhomap::TaskGraph;
use rhomap::analysis::{self, CentralityOptions, ClusterOptions, CutOptions, Vertex};
use rhomap::formats::tasks;
use rhomap::spectral::Laplacian;

use crate::graphs::{assert_near, from_one};

#[test]
fn a_triangle_with_a_tail() {
    let graph = from_one(5, &[(1, 2), (2, 3), (1, 3), (3, 4), (4, 5)]);
    let mut options = CentralityOptions::default();
    let found = analysis::centrality(&graph, &options).unwrap();
    assert_eq!(found.degree, [2.0, 2.0, 3.0, 2.0, 1.0]);
    assert_near(&found.closeness, &[7.0, 7.0, 5.0, 6.0, 9.0].map(|sum| 4.0 / sum), 1e-12);
    assert_near(&found.betweenness, &[0.0, 0.0, 4.0 / 6.0, 0.5, 0.0], 1e-12);
    let by_largest = found.eigenvector.iter().map(|entry| entry / found.eigenvector[2]).collect_vec();
    assert_near(&by_largest, &[0.824, 0.824, 1.0, 0.567, 0.256], 5e-4);
    options.raw = true;
    let raw = analysis::centrality(&graph, &options).unwrap();
    assert_near(&raw.closeness, &[7.0, 7.0, 5.0, 6.0, 9.0].map(f64::recip), 1e-12);
    assert_near(&raw.betweenness, &[0.0, 0.0, 4.0, 3.0, 0.0], 1e-12);
}

#[test]
fn two_triangles_and_a_bridge() {
    let graph = from_one(6, &[(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (4, 6)]);
    let spectrum = analysis::spectrum(&graph, &Default::default()).unwrap();
    assert_near(&spectrum.eigenvalues, &[0.0, 0.438, 3.0, 3.0, 3.0, 4.562], 5e-4);
    assert_near(&spectrum.fiedler, &[0.465, 0.465, 0.261, -0.261, -0.465, -0.465], 5e-4);
    let cuts = analysis::cuts(&graph, &CutOptions::default()).unwrap();
    for cut in [cuts.sign, cuts.median, cuts.gap, cuts.sweep, cuts.minimum] {
        assert_eq!((cut.cut, cut.ratio, cut.side), (1.0, 1.0 / 3.0, [0, 1, 2].map(Vertex::Rank).into()));
    }
    assert_eq!(analysis::cluster(&graph, &ClusterOptions::default()).unwrap().labels, [0, 0, 0, 1, 1, 1]);
}

#[test]
fn the_median_disagrees_on_unequal_cliques() {
    let pairs = (1..=3).tuple_combinations().chain((4..=8).tuple_combinations()).chain([(3, 4)]).collect_vec();
    let graph = from_one(8, &pairs);
    let fiedler = analysis::spectrum(&graph, &Default::default()).unwrap().fiedler;
    assert_near(&fiedler, &[0.51, 0.51, 0.32, -0.18, -0.29, -0.29, -0.29, -0.29], 5e-3);
    let cuts = analysis::cuts(&graph, &CutOptions::default()).unwrap();
    let figures = [cuts.sign, cuts.gap, cuts.median].map(|cut| (cut.cut, cut.ratio));
    assert_eq!(figures, [(1.0, 1.0 / 3.0), (1.0, 1.0 / 3.0), (4.0, 1.0)]);
}

fn public(name: &str) -> TaskGraph {
    tasks::read(&Path::new("../shared/data/networks").join(name), &Default::default()).unwrap().graph
}

#[test]
#[ignore = "needs ../shared"]
fn the_karate_club() {
    let graph = public("karate.gml");
    let mut options = CutOptions::default();
    options.between = Some(["1", "34"].map(|id| Vertex::find(&graph, id).unwrap()));
    let cuts = analysis::cuts(&graph, &options).unwrap();
    assert_eq!(cuts.st.unwrap().cut, 10.0);
    assert_eq!((cuts.minimum.cut, cuts.minimum.side), (1.0, vec![Vertex::Name("12".into())]));
    assert_eq!((cuts.sign.cut, cuts.sign.sizes), (10.0, [15, 19]));

    let found = analysis::centrality(&graph, &CentralityOptions::default()).unwrap();
    let (least, most) = found.closeness.iter().copied().minmax().into_option().unwrap();
    assert_near(&[least, most], &[0.28, 0.57], 5e-3);
    for scores in [found.betweenness, found.eigenvector, found.pagerank] {
        let leaders = (0..34).k_largest_by(2, |&a, &b| scores[a].total_cmp(&scores[b])).sorted().collect_vec();
        assert_eq!(leaders, [0, 33]);
    }
    assert_eq!(analysis::hubs(&graph).iter().take(2).map(|hub| hub.task.to_string()).collect_vec(), ["34", "1"]);
}

#[test]
#[ignore = "needs ../shared"]
fn college_football() {
    let graph = public("football.gml");
    let mut options = ClusterOptions::default();
    options.labels = graph.attribute("groundTruth").map(Vec::from);
    assert_eq!(analysis::cluster(&graph, &options).unwrap().k, 11);
    options.k = Some(11);
    let laplacians = [Laplacian::Plain, Laplacian::RandomWalk, Laplacian::Symmetric, Laplacian::Compensated];
    for (laplacian, dimensions, seed) in itertools::iproduct!(laplacians, 6..=8, 0..3) {
        (options.laplacian, options.dimensions, options.seed) = (Some(laplacian), Some(dimensions), seed);
        let ari = analysis::cluster(&graph, &options).unwrap().ari.unwrap();
        assert!(ari >= 0.80, "{ari} for {options:?}");
    }
}
