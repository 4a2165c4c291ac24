use rhomap::formats::machine::ReadOptions;

use crate::{assert_refused, fixture, host_distances, load, load_with, names, read, slot_counts};

#[test]
fn spines_above_the_same_leaves_are_one_switch() {
    let machine = read("topology.conf", &fixture("topology.conf"));
    assert_eq!(names(&machine), ["n1", "n2", "n3", "n4", "big08", "big09"]);
    assert_eq!(host_distances(&machine), [20.0, 50.0, 50.0, 100.0, 100.0]);
}

#[test]
fn spines_that_overlap_join_all_their_leaves() {
    let leaves = "SwitchName=l1 Nodes=a\nSwitchName=l2 Nodes=b\nSwitchName=l3 Nodes=c\nSwitchName=apart Nodes=d\n";
    let machine = read("t.conf", &format!("{leaves}SwitchName=s1 Switches=l[1-2]\nSwitchName=s2 Switches=l[3,2]"));
    assert_eq!(host_distances(&machine), [50.0, 50.0, f64::INFINITY]);
}

#[test]
fn scontrol_lists_nodes_under_upper_switches_too() {
    let shown = "SwitchName=l1 Level=0 LinkSpeed=100 Nodes=n[1-2]\nSwitchName=l2 Level=0 LinkSpeed=1 Nodes=n3\n\
                 SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-3] Switches=l[1-2]\n";
    assert_eq!(host_distances(&read("shown", shown)), [20.0, 50.0]);
}

#[test]
fn what_slurm_calls_fatal_is_refused() {
    let cases = [
        ("SwitchName=b Nodes=n2 Switches=a", "t.conf:2: switch \"b\" has both"),
        ("SwitchName=b Switches=c", "t.conf:2: switch \"b\" has the unknown switch \"c\""),
        ("SwitchName=a Nodes=n2", "t.conf:2: switch \"a\" is defined twice"),
        ("SwitchName=b Switches=a,c\nSwitchName=c Switches=b", "is in a cycle"),
        ("SwitchName=b Node=n2", "t.conf:2: \"Node\" is none of"),
        ("SwichName=b Nodes=n2", "t.conf:2: \"SwichName\" is none of"),
        ("SwitchName=b Nodes=n[2-3] n4", "t.conf:2: \"n4\""),
        ("SwitchName=b Nodes=n2, n3", "t.conf:2: \"n3\""),
    ];
    for (lines, complaint) in cases {
        assert_refused("t.conf", &format!("SwitchName=a Nodes=n1\n{lines}"), complaint);
    }
}

#[test]
fn a_host_on_two_leaves_takes_the_first() {
    let loaded = load("t.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[2-3]\nSwitchName=top Switches=a,b");
    assert_eq!(host_distances(&loaded.machine), [20.0, 50.0]);
    assert!(loaded.notes.iter().any(|note| note.starts_with("n2: on several")));
}

#[test]
fn blocks_nest_by_their_sizes() {
    let blocks = "BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n[3-4]\nBlockName=b3 Nodes=n[5-6]\nBlockSizes=2,4\n";
    let yaml = fixture("topology.yaml").replace("cluster_default: true", "cluster_default: false");
    for machine in [read("t.conf", blocks), read("t.yaml", &yaml)] {
        assert_eq!(host_distances(&machine), [20.0, 50.0, 50.0, 100.0, 100.0]);
    }
}

#[test]
fn yaml_gives_the_default_topology() {
    assert_eq!(host_distances(&read("t.yaml", &fixture("topology.yaml"))), [20.0, 20.0, 50.0, 50.0, 50.0]);
    assert_refused("t.yaml", &"[".repeat(1_000_000), "nested past the limit");
    let rings = "- topology: t\n  ring:\n    rings:\n    - {ring: a, nodes: 'n[1-4]'}\n    - {ring: b, nodes: n5}";
    assert_eq!(host_distances(&read("t.yaml", rings)), [20.0, 40.0, 20.0, f64::INFINITY]);
    let regions = "[{anchor: {x: 0, y: 0, z: 0}, dims: {x: 1, y: 1, z: 1}, nodes: a}, \
                   {anchor: {x: 2, y: 1, z: 0}, dims: {x: 2, y: 1, z: 1}, nodes: 'b,c'}]";
    let torus = format!(
        "- topology: t\n  torus3d: {{toruses: [{{name: pod, dims: {{x: 4, y: 2, z: 1}}, regions: {regions}}}]}}"
    );
    assert_eq!(host_distances(&read("t.yaml", &torus)), [60.0, 40.0]);
}

#[test]
fn only_a_machine_files_own_hosts_are_taken_from_the_topology() {
    let text =
        |hosts| format!("[network]\nslurm = 'topology.conf'\n[[nodes]]\nhosts = '{hosts}'\ncores_per_socket = 4");
    let machine = read("m.toml", &text("n3,n1"));
    assert_eq!((names(&machine), host_distances(&machine)), (vec!["n3", "n1"], vec![50.0]));
    assert_refused("m.toml", &text("n[4-6]"), "m.toml: Slurm's topology has no place for n[5-6]");
    let mut options = ReadOptions::default();
    options.exclude = Some("n[5-6]".into());
    assert_eq!(names(&load_with("m.toml", text("n[4-6]"), &options).unwrap().machine), ["n4"]);
}

#[test]
fn shown_nodes_keep_their_counts_and_states() {
    let shown = fixture("show-nodes.txt");
    let on_one_line = shown.replace("\n   ", " ");
    for machine in [
        read("nodes.txt", &shown),
        read("nodes.txt", &on_one_line),
        read("m.toml", "[[nodes]]\nslurm = 'show-nodes.txt'"),
    ] {
        let [first, second] = machine.hosts() else { panic!() };
        assert_eq!((slot_counts(&machine), first.drained, second.drained), (vec![8, 2], false, true));
        assert_eq!((first.shape.memory, second.shape.memory, first.shape.devices.len()), (Some(2 << 30), None, 2));
        assert_eq!((&first.reserved_cores[..], first.features.join("+")), (&[7][..], "ib+avx2".into()));
        assert!(first.shape.assumed_cpus);
    }
}

#[test]
fn what_other_jobs_hold_can_be_left_out() {
    let shown =
        fixture("show-nodes.txt").replacen("CPUAlloc=0", "CPUAlloc=5", 1).replacen("AllocMem=0", "AllocMem=512", 1);
    let shown = shown.replace("AllocTRES=", "AllocTRES=cpu=5,mem=512M,gres/gpu=1").replace("+DRAIN", "+RESERVED");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("nodes");
    std::fs::write(&path, &shown).unwrap();
    for (name, text) in [("nodes", shown), ("m.toml", format!("[[nodes]]\nslurm = {path:?}\nspeed = 2"))] {
        let left = |only_free| {
            let mut options = ReadOptions::default();
            options.only_free = only_free;
            let machine = load_with(name, text.as_str(), &options).unwrap().machine;
            let [first, second] = machine.hosts() else { panic!() };
            (first.reserved_cores.len(), first.shape.memory, first.shape.devices.len(), second.drained)
        };
        assert_eq!([left(false), left(true)], [(1, Some(2048 << 20), 2, false), (4, Some(1536 << 20), 1, true)]);
    }
}

#[test]
fn slurm_conf_has_defaults_and_hostlists() {
    let conf = "ClusterName=c\nNodeName=DEFAULT Sockets=2 ThreadsPerCore=2\nNodeName=a[1-2] CPUs=16\n\
                NodeName=b Sockets=1 CoresPerSocket=3\nPartitionName=p Nodes=ALL";
    assert_eq!(slot_counts(&read("slurm.conf", conf)), [8, 8, 3]);
}

#[test]
fn down_nodes_are_drained() {
    let machine = read("slurm.conf", "NodeName=a[1-3] CPUs=2\nDownNodes=a2 State=DOWN Reason=\"fan\"");
    assert_eq!(machine.hosts().iter().map(|host| host.drained).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn mistyped_records_are_refused() {
    for (text, complaint) in [
        ("NodeName=a Socket=2 CoresPerSocket=8", ":1: \"Socket\" is none of Slurm's keys"),
        ("NodeName=a, b CPUs=8", ":1: \"b\" is no Key=value"),
        ("NodeName=a,CPUs=8", ":1: NodeName is \"a,CPUs=8\"; put a blank before each key"),
        ("NodeName=a CPUs=8 cpus=4", ":1: CPUs is given twice"),
        ("SwitchName=s Nodes=a Nodes=b", ":1: Nodes is given twice"),
        ("SwitchName s Nodes a\nSwitchName=t Nodes=b", ":1: this line has no Key=value"),
        (&fixture("show-nodes.txt").replace("\n   ", "\n"), ":2: CPUAlloc belongs to a node"),
    ] {
        assert_refused("slurm.conf", text, complaint);
    }
}
