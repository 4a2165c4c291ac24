use rhomap::formats::machine::ReadOptions;
use rhomap::machine::{DeviceKind, Network, Wire};
use rhomap::{Error, Job, Options, TaskGraph};

use crate::{assert_refused, fixture, host_distances, load, load_with, names, read, slot_counts};

const NODES: &str = "[[nodes]]\nhosts = 'n[1-2]'\ncores_per_socket = 2\n";

#[test]
fn the_stored_version_1_file_keeps_its_meaning() {
    let machine = read("m.toml", &fixture("version-1.toml"));
    assert_eq!(names(&machine), ["old08", "old09", "old10", "laptop", "p1", "p2"]);
    assert_eq!(slot_counts(&machine), [16, 16, 16, 4, 2, 2]);
    assert_eq!([1, 2, 4, 8].map(|slot| machine.distance(0, slot)), [0.2, 0.5, 1.0, 4.0]);
    assert_eq!(host_distances(&machine), [20.0, 20.0, 50.0, 90.0, 90.0]);
    assert_eq!(
        machine.hosts().iter().map(|host| host.capacity()).collect::<Vec<_>>(),
        [16.0, 16.0, 16.0, 6.0, 5.0, 5.0]
    );

    let [old, drained, _, laptop, listed, _] = machine.hosts() else { unreachable!() };
    assert_eq!((old.drained, drained.drained, old.max_tasks), (false, true, Some(12)));
    assert_eq!((&old.reserved_cores[..], &old.features[..]), (&[0, 8][..], &["avx2".to_owned()][..]));
    assert_eq!((old.shape.memory, &old.shape.numa_memory[..]), (Some(64 << 30), &[16 << 30; 4][..]));
    assert_eq!(old.shape.devices.iter().map(|gpu| &gpu.numa[..]).collect::<Vec<_>>(), [[0, 1], [2, 3]]);
    assert_eq!(
        (old.nic, old.memory_wire.bandwidth),
        (Wire { bandwidth: Some(12.5e9), latency: Some(1.5e-6) }, Some(200e9))
    );
    assert_eq!([old, laptop, listed].map(|host| host.shape.assumed_cpus), [true, false, false]);
    assert_eq!((&listed.shape.slots[0].cpus[..], listed.shape.memory), (&[1, 3][..], Some(8_000_000_000)));
    let devices = listed.shape.devices.iter().map(|it| (it.kind, it.index, it.numa[0])).collect::<Vec<_>>();
    assert_eq!(devices, [(DeviceKind::Gpu, 3, 1), (DeviceKind::Nic, 0, 0)]);

    let Network::Switches(switches) = machine.network() else { unreachable!() };
    let uplink = |name| switches.iter().find(|switch| switch.name == name).unwrap().uplink.bandwidth.unwrap();
    assert_eq!(["core/east/leaf1", "core/east/leaf2", "core/east"].map(uplink), [25e9, 12.5e9, 100e9]);
}

#[test]
fn mistakes_are_refused_with_their_line() {
    let cases = [
        ("sokets = 2", "m.toml:4: unknown field `sokets`"),
        ("sockets = 2.0", "m.toml:4: invalid type: floating point `2.0`, expected a whole number"),
        ("drained = 'n1;n2'", "has ';' in a name; separate names with commas"),
        ("[[nodes]]\nhosts = 'N2'\ncores_per_socket = 1", "the hosts \"n2\" and \"N2\" differ only in letter case"),
        ("switch = 'top/a'\n[[nodes]]\nhosts = 'x'\ncores_per_socket = 1\nswitch = 'Top/b'", "\"top\" and \"Top\""),
        ("switch = 't/a'\n[network]\nuplinks = [{ switch = 't/a' },\n{ switch = 't/a' }]", "m.toml:7: the uplink of"),
        ("speed = 0", "m.toml:4: speed is 0"),
        ("speed = nan", "m.toml:4: speed is NaN"),
        ("speed = [1, 2]", "m.toml:4: speed must be one number"),
        ("memory = 64", "m.toml:4: memory is \"64\", which has no unit"),
        ("nic_latency = '1 GB'", "m.toml:4: nic_latency is \"1 GB\", which has a wrong"),
        ("numa_memory = ['1 GB', '1 GB']", "m.toml:4: numa_memory has 2 sizes for 1"),
        ("reserved_cores = [2]", "m.toml:4: reserved_cores has core 2"),
        ("drained = 'n3'", "m.toml:4: the hosts to drain include n3"),
        ("gpus = [{ numa = 1 }]", "m.toml:4: a device is next to NUMA node 1"),
        ("numa_per_socket = 3", "m.toml:1: a socket's 2 cores do not divide"),
        ("sockets = 4000000000", "m.toml:1: sockets × cores × threads must be"),
        ("hwloc = 'node-x.xml'", "m.toml:1: hwloc and counts"),
        ("router = 1", "m.toml:4: router needs a torus"),
        ("switch = 'a//b'", "m.toml:4: switch must be a path"),
        ("[cost]\nnode = -1", "m.toml:5: cost.node is -1"),
        ("[network]\nbandwidth = 100", "m.toml:5: network.bandwidth is \"100\", which has no unit"),
        ("[network]\nslurm = 'absent.conf'", "m.toml:5: "),
        ("[network]\ntorus = [2]\nmesh = [2]", "network.torus and network.mesh cannot both be given"),
        ("switch = 'a'\n[[nodes]]\nhosts = 'x'\ncores_per_socket = 1", "m.toml:5: these nodes have no switch"),
        ("[[nodes]]\nhosts = 'n2'\ncores_per_socket = 1", "m.toml:5: host \"n2\" is listed twice"),
        ("[[nodes]]\nhosts = 'x[1-999999999999]'\ncores_per_socket = 1", "m.toml:5: hostlist"),
        ("[[nodes]]\nhosts = 'x[1-1000]'\ncores_per_socket = 60000", "m.toml:4: the machine is past the limit"),
    ];
    for (lines, complaint) in cases {
        assert_refused("m.toml", &format!("{NODES}{lines}"), complaint);
    }
    assert_refused("m.toml", &format!("version = 2\n{NODES}"), "m.toml:1: this is a version 2 file");
}

#[test]
fn paths_may_be_missing_or_replaced() {
    let nodes = format!("[[nodes]]\nhosts = 'n3'\ncores_per_socket = 1\nswitch = 'spine/leaf1'\n{NODES}");
    let loaded = load("m.toml", &nodes);
    assert_eq!((host_distances(&loaded.machine), loaded.machine.distance(1, 3)), (vec![50.0, 50.0], 20.0));
    assert!(loaded.notes[0].starts_with("n[1-2]: no switch is given"));
    let loaded = load("m.toml", &format!("{nodes}[network]\nmesh = [3]"));
    assert_eq!(host_distances(&loaded.machine), [20.0, 40.0]);
    assert!(loaded.notes[0].contains("takes the place"));
}

#[test]
fn a_part_keeps_its_distances() {
    let text = fixture("version-1.toml");
    let mut options = ReadOptions::default();
    (options.hosts, options.exclude) = (Some("old[08-09],p[1-2]".into()), Some("old09".into()));
    let part = load_with("m.toml", text.as_str(), &options).unwrap().machine;
    assert_eq!((names(&part), host_distances(&part)), (vec!["old08", "p1", "p2"], vec![90.0, 90.0]));
    assert_eq!(host_distances(&read("m.toml", &text).part([4, 5, 0]).unwrap()), [20.0, 90.0]);
    assert_eq!(host_distances(&read("m.tgt", "torus2D 8 1").part([1, 4, 7]).unwrap()), [3.0, 2.0]);

    options.exclude = Some("old9".into());
    assert!(load_with("m.toml", text, &options).unwrap_err().to_string().contains("to exclude include old9"));
}

#[test]
fn hardware_threads_become_slots_that_share_their_core() {
    let mut options = ReadOptions::default();
    options.threads_per_core = Some(0);
    let machine = load_with("m.xml", fixture("node-x.xml"), &options).unwrap().machine;
    assert_eq!((machine.slot_count(), machine.hosts()[0].capacity()), (16, 8.0));
    assert_eq!((machine.slot(3).core, &machine.slot(3).cpus[..]), (1, &[10][..]));
    assert_eq!([1, 2, 8].map(|slot| machine.distance(0, slot)), [0.25, 1.0, 4.0]);
}

fn ring(tasks: u32) -> Job {
    TaskGraph::from_pairs(tasks as usize, (0..tasks).map(|task| (task, (task + 1) % tasks, 1.0))).unwrap().into()
}

fn hosts_of_cores(hosts: &[(&str, u32, &str)]) -> rhomap::Machine {
    let table = |(name, cores, switch): &_| {
        format!("[[nodes]]\nhosts = '{name}'\ncores_per_socket = {cores}\nswitch = '{switch}'\n")
    };
    read("m.toml", &hosts.iter().map(table).collect::<String>())
}

#[test]
fn each_host_keeps_its_own_shape() {
    let machine = hosts_of_cores(&[("a", 2, "s"), ("b", 4, "s"), ("c", 2, "s")]);
    let slots = rhomap::plan(&ring(8), &machine, &Options::default()).unwrap().placement.slots;
    assert_eq!([0, 1, 2].map(|host| slots.iter().filter(|&&slot| machine.host_of(slot) == host).count()), [2, 4, 2]);
}

#[test]
fn switches_with_no_common_parent_are_islands() {
    let machine = hosts_of_cores(&[("a", 2, "left"), ("b[1-2]", 2, "right")]);
    let slots = rhomap::plan(&ring(3), &machine, &Options::default()).unwrap().placement.slots;
    assert!(slots.iter().all(|&slot| machine.host_of(slot) > 0));
    let Err(Error::Infeasible(why)) = rhomap::plan(&ring(5), &machine, &Options::default()) else { panic!() };
    assert!(why.contains("left") && why.contains("right"), "{why}");
}
