//! Routes and times against values worked out by hand.

use itertools::Itertools;
use rhomap::Options;
use rhomap::objective::{BottleneckKind, LinkKind, Prediction};

use crate::support::{assert_close, ideal_job, job, machine, nodes, output, predict, two_leaves};

fn names(time: &Prediction, kind: LinkKind) -> Vec<&str> {
    time.links.iter().filter(|link| link.kind == kind).map(|link| link.name.as_str()).sorted().collect()
}

#[test]
fn a_step_is_computing_then_latency_then_bytes() {
    let machine = machine(&nodes("n[1-2]", 1, "speed = 2\nnic_latency = '1 ms'"));
    let job = ideal_job("edges = [[0, 1, 4e9, 20]]\ntraffic_steps = 2\nsteps = 1e3\ntime_per_load = '500 ms'");
    let time = predict(&job, &machine, &[0, 1]);
    assert_close(time.compute_seconds, 0.25);
    assert_close(time.step_seconds, 0.25 + 10.0 * 0.002 + 2.0);
    assert_close(time.total_seconds, 2270.0);
    assert_eq!(time.bottleneck.to_string(), "bandwidth at NIC n1 -> switch");
    assert_eq!(names(&time, LinkKind::Nic), ["NIC n1 -> switch", "NIC switch -> n2"]);
    assert_eq!(time.slots.iter().map(|slot| (slot.slot, slot.seconds)).collect_vec(), [(0, 0.25), (1, 0.25)]);
}

#[test]
fn many_small_messages_are_bound_by_latency() {
    let machine = machine(&nodes("n[1-2]", 1, "nic_latency = '1 us'"));
    let time = predict(&job("edges = [[0, 1, 8000, 1000]]"), &machine, &[0, 1]);
    assert_eq!(time.bottleneck.kind, BottleneckKind::Latency);
    assert_close(time.step_seconds, 1000.0 * 2e-6 * 2.01467 + 8e-6 / 0.812084);
}

#[test]
fn placements_of_one_cut_can_differ_twofold() {
    let (job, machine) = (ideal_job("pattern = 'stencil:8x8,periodic,bytes=1e6'"), two_leaves(16, "1 GB/s"));
    let tiled = |hosts: [u32; 4]| {
        let slot = |rank: u32| 16 * hosts[(rank / 32 * 2 + rank % 8 / 4) as usize] + rank / 8 % 4 * 4 + rank % 4;
        predict(&job, &machine, &(0..64).map(slot).collect_vec())
    };
    assert_close(tiled([0, 1, 2, 3]).step_seconds, 0.016);
    let crossed = tiled([0, 2, 3, 1]);
    assert_close(crossed.step_seconds, 0.032);
    assert!(crossed.bottleneck.name.starts_with("uplink"), "{}", crossed.bottleneck);
    assert_close(crossed.links[0].utilisation, 1.0);
}

#[test]
fn early_tasks_communicate_while_late_ones_compute() {
    let machine = machine(&nodes("n[1-2]", 2, ""));
    let step = |early_bytes: f64| {
        let text = format!("edges = [[0, 2, {early_bytes}], [1, 3, 1e9]]\nloads = [1, 5, 1, 1]\ntime_per_load = '1 s'");
        predict(&ideal_job(&text), &machine, &[0, 1, 2, 3])
    };
    assert_close(step(3e9).step_seconds, 6.0);
    assert_eq!(step(3e9).bottleneck.to_string(), "compute at core 1 of n1");
    assert_close(step(9e9).step_seconds, 11.0);
}

#[test]
fn tasks_on_one_core_take_turns() {
    let job = ideal_job("loads = [1, 2, 4]\ntasks = 3\ntime_per_load = '1 s'");
    let time = predict(&job, &machine(&nodes("n1", 2, "")), &[1, 0, 1]);
    assert_eq!(time.slots.iter().map(|slot| slot.seconds).collect_vec(), [2.0, 5.0]);
}

#[test]
fn the_rounds_of_an_all_reduce_add_up() {
    let edges = (0..16).cartesian_product([1, 2, 4, 8]).map(|(rank, bit)| format!("[{rank}, {}, 0, 1]", rank ^ bit));
    let (text, ranks) = (format!("edges = [{}]", edges.format(",")), (0..16).collect_vec());
    let machine = machine(&nodes("n[1-16]", 1, "nic_latency = '0.5 s'"));
    assert_close(predict(&ideal_job(&text), &machine, &ranks).step_seconds, 4.0);
    assert_close(predict(&ideal_job(&format!("exchange = 'together'\n{text}")), &machine, &ranks).step_seconds, 1.0);
}

#[test]
fn a_tree_of_uneven_depth_is_climbed_to_the_common_switch() {
    let machine = machine(&(nodes("a", 1, "switch = 'top/mid/low'") + &nodes("b", 1, "switch = 'top/side'")));
    let time = predict(&ideal_job("edges = [[1, 0, 5]]"), &machine, &[0, 1]);
    assert_eq!(
        names(&time, LinkKind::Uplink),
        ["uplink top -> top/mid", "uplink top/mid -> top/mid/low", "uplink top/side -> top"]
    );
}

#[test]
fn grids_route_along_x_first_and_the_shorter_way() {
    let route = |kind: &str| {
        let machine = machine(&format!("[network]\n{kind} = [5, 3]\n{}", nodes("n[1-15]", 1, "")));
        names(&predict(&ideal_job("edges = [[0, 1, 5]]"), &machine, &[1, 9]), LinkKind::Link).join(", ")
    };
    assert_eq!(route("torus"), "link (0,0) -> (4,0), link (1,0) -> (0,0), link (4,0) -> (4,1)");
    assert_eq!(route("mesh"), "link (1,0) -> (2,0), link (2,0) -> (3,0), link (3,0) -> (4,0), link (4,0) -> (4,1)");
}

#[test]
fn routes_are_as_long_as_the_machines_distances() {
    let dragonfly = "[network.dragonfly]\ngroups = 4\nrouters_per_group = 6\nglobal_hops = 1";
    for network in ["[network]\ntorus = [4, 1, 3, 2]", "[network]\nmesh = [6, 4]", dragonfly] {
        let machine = machine(&format!("[cost]\nhop = 1\n{network}\n{}", nodes("n[1-24]", 1, "")));
        let report = rhomap::plan(&job("pattern = 'alltoall:24'"), &machine, &Options::default()).unwrap().report;
        let links = report.time.unwrap().links.into_iter().filter(|link| link.kind == LinkKind::Link);
        assert_close(links.map(|link| link.bytes).sum(), report.cost);
    }
}

#[test]
fn equal_paths_share_the_traffic_whatever_the_costs() {
    let links =
        ["l", "r"].into_iter().cartesian_product(["s1", "s2"]).map(|(a, b)| format!("{{ ends = ['{a}', '{b}'] }}"));
    let network = format!("[network]\nlinks = [{}]\n", links.format(","));
    for costs in ["", "[cost]\nhop = 0\n"] {
        let hosts = nodes("a[1-2]", 1, "router = 'l'") + &nodes("b[1-2]", 1, "router = 'r'");
        let time =
            predict(&job("pattern = 'alltoall:4'"), &machine(&format!("{costs}{network}{hosts}")), &[0, 1, 2, 3]);
        let bytes = time.links.iter().filter(|link| link.kind == LinkKind::Link).map(|link| link.bytes).collect_vec();
        assert_eq!(bytes, [2.0; 8]);
    }
}

#[test]
fn traffic_inside_a_host_takes_its_memory() {
    let job = ideal_job("edges = [[0, 1, 1e9], [1, 0, 1e9]]");
    assert_close(predict(&job, &machine(&nodes("n", 8, "memory_bandwidth = '4 GB/s'")), &[0, 1]).step_seconds, 0.5);
    assert_close(predict(&job, &machine(&nodes("n", 8, "")), &[0, 1]).step_seconds, 0.1);
}

#[test]
fn without_bandwidths_or_a_route_there_is_no_prediction() {
    let (job, options) = (job("pattern = 'ring:2'"), Options::default());
    let plain = machine("[[nodes]]\nhosts = 'n'\nsockets = 1\ncores_per_socket = 2");
    assert_eq!(rhomap::plan(&job, &plain, &options).unwrap().report.time, None);
    let islands = machine(&(nodes("a", 2, "switch = 'x/left'") + &nodes("b", 2, "switch = 'y/right'")));
    assert_eq!(rhomap::evaluate(&job, &islands, vec![0, 2].into(), &options).unwrap().report.time, None);
}

#[test]
fn the_command_reports_the_time() {
    let plan = ["plan", "--pattern", "ring:8", "--machine", "topologies/mixed-tree.toml", "--time-per-load", "9 ms"];
    assert!(output(&plan).contains("5 ms computing"));
    let json: serde_json::Value = serde_json::from_str(&output(&[&plan[..], &["--format", "json"]].concat())).unwrap();
    assert_eq!(json["time"]["bottleneck"]["kind"], "compute");
}
