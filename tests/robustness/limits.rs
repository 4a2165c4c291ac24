//! Input past a limit is refused with little memory: the program has too little to build what the input claims.

use assert_cmd::Command;

const MEMORY_KIB: usize = 64 << 10;
const NODES: &str = "[[nodes]]\nhosts = 'n[1-2]'\ncores_per_socket = 4\n";

/// Runs `words` on a file named `input.EXTENSION`, beside a small job and machine.
#[track_caller]
fn assert_refused(words: &str, extension: &str, content: &str, complaint: &str) {
    let folder = tempfile::tempdir().unwrap();
    let name = format!("input.{extension}");
    for (name, content) in [("m.toml", NODES), ("t.csv", "0,1\n"), (&name, content)] {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let script = format!("ulimit -d {MEMORY_KIB} && exec \"$0\" --threads 1 {words} {name}");
    let mut command = Command::new("sh");
    let output = command.args(["-c", &script, env!("CARGO_BIN_EXE_rhomap")]).current_dir(&folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(complaint), "{content:.200}: {said:.500}");
}

#[test]
fn jobs() {
    let market = "%%MatrixMarket matrix coordinate real general\n";
    let pinned = "[[constraints]]\nhosts = 'n[1-2000000]'\n".repeat(50);
    for (extension, content, complaint) in [
        ("graph", "1000000000000 5\n", "limit"),
        ("graph", "60000000 5\n2\n1\n", "promises 60000000"),
        ("grf", "0\n60000000 2000000000\n0 000\n1 1\n", "60000000"),
        ("mtx", &format!("{market}60000000 60000000 1000000000\n1 2 3\n"), "promises 1000000000"),
        ("csv", "0,1000000000000,1\n", "limit"),
        ("prof", "# POINT TO POINT\nE\t0\t60000000\t5 bytes\t1 msgs sent\n", "60000001 ranks"),
        ("gml", &format!("graph {}", "[ a ".repeat(100_000)), "input.gml"),
        ("toml", "pattern = 'alltoall:1000000'", "limit"),
        ("toml", &format!("edges = {}", "[".repeat(100_000)), "input.toml:1"),
        ("toml", &format!("pattern = 'ring:4'\n{pinned}"), "limit"),
    ] {
        assert_refused("plan --machine m.toml", extension, content, complaint);
    }
}

#[test]
fn machines() {
    let each = |line: fn(u32) -> String| (0..600).map(line).collect::<String>();
    let entity = format!("<!DOCTYPE t [<!ENTITY a '{}'>]><topology a='{}'/>", "a".repeat(50_000), "&a;".repeat(50_000));
    let tree = "- topology: t\n  tree:\n    switches:\n";
    let torus = "{name: t, dims: {x: 100, y: 100, z: 100}}";
    for (extension, content) in [
        ("toml", NODES.replace("1-2", "1-999999999999")),
        ("toml", NODES.replace("1-2", "1-2000000").repeat(2)),
        ("toml", NODES.replace("1-2", "1-2000000").replace('4', "64")),
        ("toml", each(|host| format!("[[nodes]]\nhosts = 'h{host}'\ncores_per_socket = {}\n", 65536 - host))),
        ("toml", format!("{NODES}reserved_cores = '0-999999999999'")),
        ("tgt", "tleaf 5 2000000 1 1 1 1 1 1 1 1 1".into()),
        ("xml", entity),
        ("conf", "SwitchName=a Nodes=a[1-2000000]\nSwitchName=b Nodes=b[1-2000000]".into()),
        ("conf", "NodeName=a[1-2000000] CPUs=1\nNodeName=b[1-2000000] CPUs=1".into()),
        ("conf", "NodeName=a[1-1000] CPUs=4 CPUSpecList=0-2000000".into()),
        ("yaml", tree.to_owned() + &each(|leaf| format!("    - {{switch: s{leaf}, nodes: 'n{leaf}x[1-2000000]'}}\n"))),
        ("yaml", format!("{tree}    - &s {{switch: {}}}\n{}", "s".repeat(50_000), "    - *s\n".repeat(5000))),
        ("yaml", format!("- topology: t\n  torus3d: {{toruses: [{torus}, {torus}]}}")),
        ("hosts", each(|host| format!("h{host} slots={}\n", 65536 - host))),
    ] {
        assert_refused("machine", extension, &content, "limit");
    }
    assert_refused("machine --hosts 'n[1-2000000]'", "toml", NODES, "include n[3-");
}

#[test]
fn placements() {
    for (content, complaint) in [
        ("rank 0=n1 slot=0-999999999999", "limit"),
        ("rank 1000000000000=n1 slot=0", "rank 0 is missing"),
        (&format!("{{\"version\": 1, \"other\": {}", "[".repeat(100_000)), "input.plan:1"),
    ] {
        assert_refused("eval t.csv --machine m.toml --placement", "plan", content, complaint);
    }
}

#[test]
fn studies() {
    let curve = format!("[[jobs]]\npattern = 'ring:4'\nsizes = [{}]", "60000000,".repeat(64));
    assert_refused("capacity", "toml", &curve, "limit");
}
