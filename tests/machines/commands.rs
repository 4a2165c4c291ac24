use serde_json::{Value, json};

use crate::{repository, rhomap, stdout_of};

#[test]
fn machine_draws_the_tree_and_writes_json() {
    let folder = tempfile::tempdir().unwrap();
    let show = |more: &[&str]| {
        stdout_of(rhomap(folder.path()).arg("machine").arg(repository("topologies/mixed-tree.toml")).args(more))
    };
    let drawing = show(&[]);
    let leaf: Vec<&str> = drawing.lines().find(|line| line.contains("leaf2")).unwrap().split_whitespace().collect();
    assert_eq!(leaf, ["├─", "leaf2", "96", "124.8", "0.3171"]);
    let part: Value =
        serde_json::from_str(&show(&["--format", "json", "--hosts", "new1,mid[1-2]", "--exclude", "mid1"])).unwrap();
    assert_eq!((&part["hosts"], &part["slots"]), (&json!(["mid2", "new1"]), &json!(72)));
}

#[cfg(not(feature = "hwloc"))]
mod probe {
    use std::process::Stdio;

    use crate::{fixture, names, read, repository, rhomap, stand_in, stdout_of};

    fn with_lstopo() -> tempfile::TempDir {
        let bin = tempfile::tempdir().unwrap();
        stand_in(bin.path(), "lstopo", &format!("cat '{}'/\"$XML\"", repository("tests/machines/files").display()));
        bin
    }

    #[test]
    fn writes_all_that_the_xml_says() {
        let bin = with_lstopo();
        for xml in ["node-x.xml", "hybrid.xml"] {
            let probed = read("m.toml", &stdout_of(rhomap(bin.path()).arg("probe").env("XML", xml)));
            assert_eq!(probed.hosts()[0].shape, read("m.xml", &fixture(xml)).hosts()[0].shape);
        }
    }

    fn gather(xmls: [&str; 3]) -> Vec<std::process::Output> {
        let bin = with_lstopo();
        // What a killed launch left behind.
        let stale = bin.path().join(".rhomap-probe-7");
        std::fs::create_dir(&stale).unwrap();
        std::fs::write(stale.join("ticket"), "1-").unwrap();
        std::fs::write(stale.join("1-1"), "stale").unwrap();
        let ranks = [2, 1, 0].map(|rank: usize| {
            let mut command = rhomap(bin.path());
            command.envs([
                ("SLURM_JOB_ID", "7"),
                ("SLURM_STEP_NUM_TASKS", "3"),
                ("SLURM_LOCALID", "0"),
                ("XML", xmls[rank]),
            ]);
            command.env("SLURM_PROCID", rank.to_string()).env("SLURMD_NODENAME", format!("n{rank}"));
            command.arg("probe").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        });
        let outputs = ranks.into_iter().rev().map(|rank| rank.wait_with_output().unwrap()).collect();
        assert_eq!(bin.path().read_dir().unwrap().count(), 1);
        outputs
    }

    #[test]
    fn the_first_rank_writes_all_hosts() {
        let outputs = gather(["node-x.xml", "node-x.xml", "hybrid.xml"]);
        let machine = read("m.toml", str::from_utf8(&outputs[0].stdout).unwrap());
        assert_eq!((names(&machine), machine.slot_count()), (vec!["n0", "n1", "n2"], 20));
        assert!(outputs[1..].iter().all(|output| output.status.success() && output.stdout.is_empty()));
    }

    #[test]
    fn one_failing_host_fails_the_file() {
        let first = &gather(["node-x.xml", "absent.xml", "node-x.xml"])[0];
        assert_eq!((first.status.code(), first.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&first.stderr).contains("rank 1: lstopo failed"));
    }
}
