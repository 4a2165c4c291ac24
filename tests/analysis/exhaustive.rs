//! Cuts and Cheeger bounds against every subset, and centralities against closed forms.

use itertools::Itertools;
use proptest::prelude::*;
use rhomap::TaskGraph;
use rhomap::analysis::{self, CentralityOptions, CutOptions, SpectrumOptions, Vertex};
use rhomap::spectral::Laplacian;

use crate::graphs::{assert_near, random, seeded, torus, weighted};

/// Each proper subset as bits, with the weight of its edges out and its ratio.
fn subsets(graph: &TaskGraph, edge: impl Fn(usize, usize) -> f64, mass: impl Fn(usize) -> f64) -> Vec<(u32, f64, f64)> {
    let n = graph.task_count();
    let measure = |set: u32| {
        let crossing = graph.pairs().filter(|&(a, b, _)| (set >> a ^ set >> b) & 1 == 1);
        let cut: f64 = crossing.map(|(a, b, weight)| weight * edge(a as usize, b as usize)).sum();
        let side = |bit| (0..n).filter(|i| set >> i & 1 == bit).map(&mass).sum::<f64>();
        (set, cut, cut / side(0).min(side(1)))
    };
    (1..(1 << n) - 1).map(measure).collect()
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn minimum_cuts_are_the_least(n in 2u32..10, density in 1usize..5, seed: u64) {
        let graph = random(n, density * n as usize, seed);
        let all = subsets(&graph, |_, _| 1.0, |i| graph.loads()[i]);
        let mut options = CutOptions::default();
        options.between = Some([0, 1]);
        let cuts = analysis::cuts(&graph, &options).unwrap();
        prop_assert_eq!(cuts.minimum.cut, least(all.iter().map(|set| set.1)));
        prop_assert_eq!(cuts.st.unwrap().cut, least(all.iter().filter(|set| set.0 & 3 == 1).map(|set| set.1)));
        for cut in [&cuts.sign, &cuts.median, &cuts.gap, &cuts.sweep] {
            let set: u32 = (0..n as usize).filter(|&i| cut.side.contains(&Vertex::Rank(i))).map(|i| 1 << i).sum();
            prop_assert_eq!((set, cut.cut, cut.ratio), all[set as usize - 1]);
            prop_assert!(cuts.sweep.ratio <= cut.ratio);
        }
    }

    #[test]
    fn the_cheeger_chain_holds(n in 2u32..9, seed: u64, is_literal: bool) {
        let graph = random(n, 3 * n as usize, seed);
        let rho = |i: usize| if is_literal { graph.loads()[i] } else { 1.0 };
        let best = least(subsets(&graph, |i, j| rho(i) * rho(j), |i| rho(i) * graph.loads()[i]).iter().map(|set| set.2));
        let mut options = SpectrumOptions::default();
        options.laplacian = if is_literal { Laplacian::Literal } else { Laplacian::Compensated };
        let bounds = analysis::spectrum(&graph, &options).unwrap().cheeger.unwrap();
        let chain = [bounds.lower, best, bounds.sweep, bounds.upper];
        prop_assert!(chain.is_sorted_by(|a, b| *a <= b + 1e-9), "{chain:?}");
    }
}

#[test]
fn heavy_traffic_means_near() {
    let graph = weighted(&[(0, 1, 10.0), (1, 2, 10.0), (0, 2, 1.0)], &[1.0; 3]);
    let found = analysis::centrality(&graph, &CentralityOptions::default()).unwrap();
    assert_near(&found.betweenness, &[0.0, 1.0, 0.0], 1e-12);
    assert_near(&found.closeness, &[2.0 / 0.3, 2.0 / 0.2, 2.0 / 0.3], 1e-12);
}

#[test]
fn components_are_measured_apart() {
    let graph = weighted(&[(0, 1, 1.0), (1, 2, 1.0), (3, 4, 1.0), (4, 5, 0.0)], &[1.0; 6]);
    let found = analysis::centrality(&graph, &CentralityOptions::default()).unwrap();
    assert_near(&found.closeness, &[4.0 / 15.0, 0.4, 4.0 / 15.0, 0.2, 0.2, 0.0], 1e-12);
    assert_near(&found.eigenvector, &[0.5, 0.5f64.sqrt(), 0.5, 0.0, 0.0, 0.0], 1e-12);
    assert_eq!(analysis::cluster(&graph, &Default::default()).unwrap().labels, [0, 0, 0, 1, 1, 2]);
    let places = analysis::layout(&graph);
    assert!(places.iter().tuple_combinations().all(|(a, b)| a != b));
    assert!(places.as_flattened().iter().all(|along| (0.0..=1.0).contains(along)));
}

#[test]
fn samples_estimate_a_torus() {
    // Every vertex of this torus has distances that add up to 500, so it lies between (500 − 99) ÷ 2 pairs.
    let mut options = CentralityOptions::default();
    options.raw = true;
    let exact = analysis::centrality(&torus(10, 10), &options).unwrap();
    assert_near(&exact.betweenness, &[200.5; 100], 1e-9);
    options.samples = Some(60);
    let estimate = analysis::centrality(&torus(10, 10), &options).unwrap();
    assert_eq!((exact.samples, estimate.samples), (None, Some(60)));
    assert_near(&estimate.closeness, &[1.0 / 500.0; 100], 4e-4);
    assert_near(&[estimate.betweenness.iter().sum::<f64>() / 100.0], &[200.5], 1e-9);
}

#[test]
fn only_a_task_that_stands_out_is_a_hub() {
    assert_eq!(analysis::hubs(&torus(4, 4)), []);
    let star = TaskGraph::from_pairs(9, (1..9).map(|leaf| (0, leaf, 2.0))).unwrap();
    let hubs = analysis::hubs(&star).into_iter().map(|hub| (hub.task, hub.share, hub.partners)).collect_vec();
    assert_eq!(hubs, [(Vertex::Rank(0), 1.0, 8)]);
}

#[test]
fn pagerank_of_a_large_star_converges_to_its_closed_form() {
    let star = "star:30000".parse::<rhomap::graph::Pattern>().unwrap().graph().unwrap();
    let mut options = analysis::CentralityOptions::default();
    options.only = vec![analysis::Score::PageRank];
    let found = analysis::centrality(&star, &options).unwrap();
    assert!(found.converged);
    assert_near(&found.pagerank[..1], &[(0.85 + 0.15 / 30000.0) / 1.85], 1e-9);
}
