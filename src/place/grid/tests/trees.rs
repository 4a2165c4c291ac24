//! Boxes and coordinate splitting on trees of switches.

use itertools::Itertools;
use proptest::prelude::*;

use super::{by_kind, placed, plain, shuffled, stencil};
use crate::Machine;
use crate::machine::{Costs, Host, HostShape, Network, Switch, Wire};

/// Hosts as `(leaf switch, sockets, cores per socket, speed)`, at costs of 1, 4, 20 and 50.
fn tree(hosts: impl IntoIterator<Item = (u32, u32, u32, f64)>) -> Machine {
    let hosts = hosts.into_iter().enumerate().map(|(index, (switch, sockets, cores, speed))| Host {
        attachment: switch + 1,
        ..Host::new(format!("h{index}"), HostShape::uniform(sockets, cores, speed))
    });
    let hosts = hosts.collect_vec();
    let switch =
        |index| Switch { name: format!("s{index}"), parent: (index > 0).then_some(0), uplink: Wire::default() };
    let switches = (0..=hosts.iter().map(|host| host.attachment).max().unwrap()).map(switch).collect();
    Machine::new(hosts, Network::Switches(switches), Costs::default()).unwrap()
}

fn even(switches: u32, hosts: u32, sockets: u32, cores: u32) -> Machine {
    tree((0..switches * hosts).map(|host| (host / hosts, sockets, cores, 1.0)))
}

#[test]
fn nested_boxes_reach_the_best_known_costs() {
    let corners = shuffled(&stencil(&[-16; 3], by_kind(&[16.0, 4.0, 1.0])), 1);
    assert_eq!(placed(&corners, &even(8, 8, 2, 32)), (3_925_952.0, true));
    assert_eq!(placed(&plain(&[-32; 3]), &even(16, 16, 2, 64)), (745_472.0, true));
}

#[test]
fn light_axes_are_cut_and_rings_are_kept_whole() {
    let uneven =
        shuffled(&stencil(&[8, 8], |step| f64::from(step[0] * (1 - step[1].abs()) * 100 + step[1] * (1 - step[0]))), 1);
    assert_eq!(placed(&uneven, &even(1, 8, 1, 8)).0, 56.0 * 100.0 + 56.0 * 20.0);
    // Cutting the path of 6 severs 8 pairs, and cutting the ring of 8 would sever 12.
    assert_eq!(placed(&plain(&[-8, 6]), &even(1, 2, 1, 24)).0, 80.0 + 8.0 * 20.0);
}

#[test]
fn a_hypercube_is_cut_into_subcubes() {
    assert_eq!(placed(&plain(&[2; 8]), &even(2, 4, 2, 16)), (128.0 * (4.0 + 4.0 + 2.0 * 20.0 + 50.0), true));
}

#[test]
fn the_rows_of_a_transpose_stay_together() {
    let pairs = (0..96).tuple_combinations().filter(|(a, b)| a / 12 == b / 12 || a % 12 == b % 12);
    let pencils = shuffled(&pairs.map(|(a, b)| (a, b, 1.0)).collect(), 1);
    assert_eq!(placed(&pencils, &even(1, 8, 1, 12)).0, 8.0 * 66.0 + 12.0 * 28.0 * 20.0);
}

#[test]
fn spare_cores_are_left_where_that_makes_cubes() {
    assert_eq!(placed(&plain(&[10; 3]), &even(3, 8, 1, 128)), (2400.0 + 300.0 * 20.0, true));
}

#[test]
fn many_tasks_on_a_core_form_a_box() {
    // Boxes of 8 × 8 on cores and 16 × 16 on hosts.
    assert_eq!(placed(&plain(&[32, 32]), &even(1, 4, 1, 4)), (128.0 + 64.0 * 20.0, true));
}

#[test]
fn counts_that_do_not_divide_beat_slabs() {
    let (cost, compact) = placed(&plain(&[10; 3]), &even(1, 5, 1, 200));
    // Five slabs cut 400 pairs. Two columns beside three cut 100 + 40 + 120, and 20 more in their steps.
    assert!(cost <= 2700.0 + 280.0 * 19.0 && !compact, "{cost}");
}

#[test]
fn uneven_loads_are_split_by_load() {
    let graph = plain(&[60, 60]).with_loads((0..3600).map(|task| f64::from(1 + task % 3)).collect()).unwrap();
    let (cost, _) = placed(&graph, &tree([(0, 1, 1, 1.0), (0, 1, 1, 1.0), (0, 1, 1, 2.0)]));
    assert!(cost <= 20.0 * 94.0, "{cost}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_grid_is_placed_validly_on_any_tree(
        axes in prop::collection::vec(prop_oneof![2..9, -8..-2], 1..4),
        hosts in prop::collection::vec((0..3u32, 1..3u32, 1..12u32, prop_oneof![Just(1.0), Just(1.7)]), 1..9),
    ) {
        placed(&plain(&axes), &tree(hosts));
    }
}
