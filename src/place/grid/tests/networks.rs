//! Grids on tori, meshes and hypercubes, where a hop costs 1 and nothing else costs anything.

use proptest::prelude::*;

use super::{by_kind, placed, plain, shuffled, stencil};
use crate::machine::{Costs, Host, HostShape, Network, Wire};
use crate::place::Problem;
use crate::{Machine, Options};

fn network(dims: &[u32], wraps: bool, cores: u32) -> Machine {
    let host =
        |router| Host { attachment: router, ..Host::new(format!("h{router}"), HostShape::uniform(1, cores, 1.0)) };
    let costs = Costs { core: 0.0, cache: 0.0, numa: 0.0, socket: 0.0, hop: 1.0, ..Costs::default() };
    let network = Network::Grid { dims: dims.into(), wraps, wire: Wire::default() };
    Machine::new((0..dims.iter().product()).map(host).collect(), network, costs).unwrap()
}

#[test]
fn every_edge_is_one_hop_when_the_grid_fits() {
    let cases: [(&[i32], &[u32], bool); 18] = [
        (&[-8, -8, -8], &[8, 8, 8], true),
        (&[-6, -4, -5], &[5, 6, 4], true),
        (&[-16, -6], &[4, 6, 4], true),
        (&[-8, -8], &[4, 4, 4], true),
        (&[-64], &[4, 4, 4], true),
        (&[-15, -7], &[3, 7, 5], true),
        (&[-45], &[3, 5, 3], true),
        (&[2; 6], &[4, 4, 4], true),
        (&[-4, -4, -4], &[2; 6], true),
        (&[-16, -8], &[2; 7], true),
        (&[7, 13], &[2; 7], false),
        (&[5, 3, 7], &[8, 8, 8], true),
        (&[-6, 5], &[8, 8, 8], true),
        (&[-10], &[7, 7], false),
        (&[-12, 5], &[3, 5, 4], false),
        (&[-4, -4], &[3, 3, 3, 3], false),
        (&[20, 3], &[3, 5, 5], false),
        (&[6, 9], &[9, 6], false),
    ];
    for (axes, dims, wraps) in cases {
        let graph = plain(axes);
        assert_eq!(placed(&graph, &network(dims, wraps, 1)), (graph.pair_count() as f64, true), "{axes:?} on {dims:?}");
    }
}

#[test]
fn rings_fold_onto_a_mesh_in_steps_of_two() {
    let (graph, mesh, options) = (plain(&[-7, -6]), network(&[6, 7], false, 1), Options::default());
    let slots = super::super::place(&Problem::new(&graph, &mesh, &options).unwrap()).unwrap().slots;
    assert!(graph.pairs().all(|(a, b, _)| mesh.distance(slots[a as usize], slots[b as usize]) <= 2.0));
    assert_eq!(placed(&graph, &mesh), (6.0 * 12.0 + 7.0 * 10.0, false));
}

#[test]
fn a_grid_finds_the_free_part_of_a_torus() {
    let torus = network(&[8, 8], true, 1);
    let with_free = |is_free: fn(u32, u32) -> bool| {
        let hosts = torus
            .hosts()
            .iter()
            .map(|host| Host { drained: !is_free(host.attachment % 8, host.attachment / 8), ..host.clone() });
        Machine::new(hosts.collect(), torus.network().clone(), torus.costs().clone()).unwrap()
    };
    assert_eq!(placed(&plain(&[3, 5]), &with_free(|x, y| !(2..7).contains(&x) && (2..7).contains(&y))), (22.0, true));
    assert_eq!(placed(&plain(&[5, 5]), &with_free(|x, y| (x, y) != (1, 1) && (x, y) != (3, 2))), (40.0, true));
}

#[test]
fn routers_take_boxes() {
    // Cubes of 8, whether on 8 cores or on one: 4 cuts of 64 pairs across each axis.
    assert_eq!(placed(&plain(&[-8; 3]), &network(&[4, 4, 4], true, 8)), (768.0, true));
    assert_eq!(placed(&plain(&[-8; 3]), &network(&[4, 4, 4], true, 1)), (768.0, true));
    // Boxes of 3 × 3, and smaller ones at two borders.
    assert_eq!(placed(&plain(&[11, 11]), &network(&[4, 4], false, 9)).0, 66.0);
}

#[test]
fn the_heavy_axis_gets_the_short_steps() {
    let weight = |step: &[i32]| by_kind(&[1.0])(step) * if step[0] == 0 { 1.0 } else { 100.0 };
    let graph = shuffled(&stencil(&[3, 5], weight), 1);
    assert_eq!(placed(&graph, &network(&[15], false, 1)).0, 10.0 * 100.0 + 12.0 * 3.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_placement_is_valid_and_compact_only_at_one_hop(
        axes in prop::collection::vec(prop_oneof![2..12, -11..-2], 1..4),
        dims in prop::collection::vec(1..8u32, 1..5),
        wraps: bool,
        cores in 1..4u32,
    ) {
        let (graph, machine, options) = (plain(&axes), network(&dims, wraps, cores), Options::default());
        let problem = Problem::new(&graph, &machine, &options).unwrap();
        if let Some(start) = super::super::place(&problem) {
            prop_assert!(problem.admits(&start.slots));
            let hops = |(a, b, _): (u32, u32, f64)| machine.distance(start.slots[a as usize], start.slots[b as usize]);
            prop_assert!(!start.compact || graph.pairs().all(|pair| hops(pair) <= 1.0));
        }
    }
}
