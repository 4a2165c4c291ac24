use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use rhomap::machine::{DeviceKind, Slot};
use rhomap::{Machine, Options, TaskGraph};

use crate::{assert_refused, fixture, load, names, read, repository, stdout_of};

fn slots(machine: &Machine) -> &[Slot] {
    &machine.hosts()[0].shape.slots
}

fn node_x_allowing(mask: &str) -> String {
    fixture("node-x.xml").replacen("allowed_cpuset=\"0x0000ffff\"", &format!("allowed_cpuset=\"{mask}\""), 1)
}

fn hybrid(keys: &str) -> String {
    format!("[[nodes]]\nhosts = 'h'\nhwloc = 'hybrid.xml'\n{keys}")
}

#[test]
fn logical_and_os_numbers_stay_apart_in_versions_1_and_2() {
    for file in ["node-x.xml", "node-x-v1.xml"] {
        let loaded = load("m.xml", &fixture(file));
        let cpus = slots(&loaded.machine).iter().map(|slot| &slot.cpus[..]).collect_vec();
        assert_eq!(cpus, [[0, 8], [2, 10], [4, 12], [6, 14], [1, 9], [3, 11], [5, 13], [7, 15]]);
        assert_eq!(
            *loaded.machine.slot(4),
            Slot { core: 4, cpus: vec![1, 9], speed: 1.0, cache: 1, numa: 1, socket: 1 }
        );
        let shape = &loaded.machine.hosts()[0].shape;
        assert_eq!(
            (shape.memory, &shape.numa_memory[..], shape.assumed_cpus),
            (Some(16 << 30), &[8 << 30; 2][..], false)
        );
        assert!(loaded.notes.is_empty());
    }
}

#[test]
fn cores_count_over_the_allowed_cpus() {
    let loaded = load("m.xml", &node_x_allowing("0x0000fafa"));
    assert_eq!(loaded.machine.slot_count(), 6);
    assert_eq!((loaded.machine.slot(0).core, &loaded.machine.slot(0).cpus[..]), (0, &[4, 12][..]));
    assert!(loaded.notes[0].contains("same restriction"));
    assert_eq!(read("m.xml", &node_x_allowing("0xf...f,,0x00000001")).slot(0).cpus, [0]);
    assert_refused("m.xml", &node_x_allowing("0x0"), "no CPU that may be used");
}

#[test]
fn heavy_tasks_go_to_the_fast_cores() {
    let machine = read("m.toml", &hybrid("speed = [1, 2]"));
    let graph =
        TaskGraph::from_pairs(4, [(0, 1, 1.0), (2, 3, 1.0)]).unwrap().with_loads(vec![1.0, 2.0, 1.0, 2.0]).unwrap();
    let plan = rhomap::plan(&graph.into(), &machine, &Options::default()).unwrap();
    assert_eq!(plan.placement.slots.iter().map(|&slot| machine.slot(slot).cpus.len()).collect_vec(), [1, 2, 1, 2]);
    assert_eq!(plan.report.balance.finish, 1.0);
}

#[test]
fn kinds_of_core_without_speeds_are_estimated_aloud() {
    let speeds = |name, text: &str| {
        let loaded = load(name, text);
        (
            slots(&loaded.machine).iter().map(|slot| slot.speed).collect_vec(),
            loaded.notes.concat().contains("estimated"),
        )
    };
    assert_eq!(speeds("m.xml", &fixture("hybrid.xml")), (vec![1.6, 1.6, 1.0, 1.0], true));
    assert_eq!(speeds("m.xml", &fixture("hybrid.xml").replace("CoreType", "Other")), (vec![1.5, 1.5, 1.0, 1.0], true));
    assert_eq!(speeds("m.toml", &hybrid("speed = 2")), (vec![3.2, 3.2, 2.0, 2.0], true));
    assert_eq!(speeds("m.toml", &hybrid("speed = [1, 1]")), (vec![1.0; 4], false));
    assert_refused("m.toml", &hybrid("speed = [1, 2, 3]"), "speed lists 3 kinds of core, but the XML has 2");
    assert_refused("m.toml", &hybrid("speed = [2, 1]"), "slowest first");
}

#[test]
fn a_management_chip_is_no_gpu() {
    let machine = read("m.xml", &fixture("hybrid.xml"));
    let devices = machine.hosts()[0].shape.devices.iter().map(|it| (it.kind, it.name.as_str())).collect_vec();
    assert_eq!(devices, [(DeviceKind::Gpu, "0000:17:00.0"), (DeviceKind::Nic, "mlx5_0")]);
    assert_eq!(names(&machine), ["laptop"]);
}

#[test]
fn other_xml_is_refused() {
    assert_refused("m.xml", "<html/>", "not lstopo's XML");
    assert_refused(
        "m.xml",
        &fixture("hybrid.xml").replace("os_index=\"5\"", "os_index=\"4\""),
        "m.xml:10: each PU needs",
    );
    assert_refused("m.xml", &("<a>".repeat(50_000) + &"</a>".repeat(50_000)), "nested past the limit");
}

#[test]
#[ignore = "needs lstopo and ../shared"]
fn real_hosts_agree_with_lstopo() {
    let folder = tempfile::tempdir().unwrap();
    let mut checked = 0;
    for entry in repository("../shared/data/hwloc").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let machine = read("m.xml", &std::fs::read_to_string(&path).unwrap());
        assert_as_hwloc_has_it(&machine, &path);
        // The same host once more, as lstopo writes it in versions 1 and 2.
        for flags in ["v1", "0"] {
            let older = folder.path().join("older.xml");
            stdout_of(
                Command::new("lstopo-no-graphics")
                    .arg("-i")
                    .arg(&path)
                    .args(["-f", "--export-xml-flags", flags])
                    .arg(&older),
            );
            let again = read("m.xml", &std::fs::read_to_string(&older).unwrap());
            let outline =
                |machine| slots(machine).iter().map(|it| (it.cpus.clone(), it.cache, it.numa, it.socket)).collect_vec();
            assert_eq!(outline(&again), outline(&machine), "{path:?} with flags {flags}");
        }
        checked += 1;
    }
    assert!(checked >= 18);
}

/// The CPUs of each core in logical order, and of each package, NUMA node and L3 cache.
fn assert_as_hwloc_has_it(machine: &Machine, xml: &Path) {
    let sets = |kind| {
        let mut lstopo = Command::new("lstopo-no-graphics");
        // It fails where the host has no such level.
        let listing = String::from_utf8(
            lstopo
                .arg("-i")
                .arg(xml)
                .args(["--only", kind, "--cpuset-only", "--taskset", "--of", "console"])
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap();
        let cpus = |line: &str| {
            let digits = line.trim().trim_start_matches("0x").chars().rev().map(|digit| digit.to_digit(16).unwrap());
            (0..)
                .zip(digits.flat_map(|digit| [1, 2, 4, 8].map(|bit| digit & bit != 0)))
                .filter(|it| it.1)
                .map(|it| it.0)
                .collect_vec()
        };
        listing.lines().map(cpus).filter(|cpus: &Vec<u32>| !cpus.is_empty()).dedup().collect_vec()
    };
    assert_eq!(slots(machine).iter().map(|slot| slot.cpus.clone()).collect_vec(), sets("core"), "{xml:?}");
    type Key = fn(&Slot) -> u32;
    for (kind, key) in [("package", (|it| it.socket) as Key), ("numa", |it| it.numa), ("l3", |it| it.cache)] {
        let groups = slots(machine).iter().into_group_map_by(|slot| key(slot)).into_values();
        let ours =
            groups.map(|group| group.iter().flat_map(|slot| slot.cpus.clone()).sorted().collect_vec()).collect_vec();
        let theirs = sets(kind);
        assert!(
            theirs.iter().all(|set| ours.contains(set)) && (kind != "numa" || !theirs.is_empty()),
            "{xml:?}: {kind}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_gpus_sit_next_to_their_numa_nodes() {
    let gpus = |file: &str| {
        let machine = read("m.xml", &std::fs::read_to_string(repository("../shared/data/hwloc").join(file)).unwrap());
        let devices = machine.hosts()[0].shape.devices.iter().filter(|device| device.kind == DeviceKind::Gpu);
        devices.map(|gpu| (gpu.index, gpu.numa.clone())).collect_vec()
    };
    assert_eq!(gpus("power8gpudistances.xml"), (0..4).map(|gpu| (gpu, vec![gpu / 2])).collect_vec());
    assert_eq!(gpus("nvidiaDGX2.xml"), (0..16).map(|gpu| (gpu, vec![gpu / 8])).collect_vec());
}
