use crate::{assert_refused, load, names, read, slot_counts};

#[test]
fn all_launchers_files_say_the_same() {
    let files = [
        "# Open MPI\nb slots=3 max_slots=8\r\n\nroot@a slots = 1\n",
        "b:2 binding=user:0,1\na\nb:1 ifhn=b-ib\n",
        "b\nb.cluster.example\na\nb\n",
        "b\nb\nb\na\n",
        "b SLOTS=2.0\ra\tslots= 1\rB slots =1\n",
    ];
    for file in files {
        let machine = read("1234.server", file);
        assert_eq!((names(&machine), slot_counts(&machine)), (vec!["b", "a"], vec![3, 1]));
        assert_eq!(machine.hosts()[0].max_tasks, Some(3));
    }
}

#[test]
fn hosts_in_different_domains_stay_apart() {
    let loaded = load("hosts", "n1.east\nn1.west\n10.0.0.1\n10.0.0.2\n");
    assert_eq!(slot_counts(&loaded.machine), [1; 4]);
    assert!(loaded.notes[1].contains("no count is given"));
}

#[test]
fn in_a_machine_file_it_grants_part_of_each_host() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hosts");
    std::fs::write(&path, "a slots=3\nb\n").unwrap();
    let machine = read("m.toml", &format!("[[nodes]]\nhostfile = {path:?}\nhwloc = 'node-x.xml'"));
    assert_eq!(slot_counts(&machine), [8, 8]);
    assert_eq!([0, 1].map(|host| machine.hosts()[host].max_tasks), [Some(3), None]);
}

#[test]
fn other_text_is_no_host_file() {
    assert_refused("hosts", "a slots=2\nb slots=many", "hosts:2: the count \"many\"");
    assert_refused("hosts", "a 4", "hosts:1: \"4\" does not belong");
    assert_refused("traffic.csv", "source,target,bytes", "is not a host name");
    assert_refused("hosts", "$(reboot)", "is not a host name");
    assert_refused("hosts", "\nHostname\na\nb\n", "hosts:2: \"Hostname\" could be a heading or a host");
    assert_refused("hosts", "a:2 slots=4", "hosts:1: a is given two counts");
    assert_refused("plan.map", "0\n1\n", "plan.map:1: \"0\" is not a host name");
    assert_refused("hosts", "", "no hosts");
}
