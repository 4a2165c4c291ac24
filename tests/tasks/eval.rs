//! Scoring placements from anywhere.

use crate::support::{Folder, TWO_HOSTS, assert_has};

const EVAL: &str = "eval t.csv --machine m.toml --placement p";

fn path_of_four() -> Folder {
    Folder::with(&[("t.csv", "0,1,5\n1,2,1\n2,3,7\n3,3,0\n"), ("m.toml", TWO_HOSTS)])
}

#[test]
fn every_kind_of_placement_gets_the_same_score() {
    let folder = path_of_four();
    for placement in [
        "3\n0\n1\n2\n",
        "4\n2\t1\n0\t3\n1\t0\n3\t2\n",
        "4\n1 3\n2 0\n3 1\n4 2\n",
        "host,slot,task\nn2,2,3\nn2,3,0\nn1,0,1\nn1,1,2\n",
        "cpus,task,slot\n1 3,0,3\n0 2,1,0\n1 3,2,1\n0 2,3,2\n",
        "Rank;Host;Core\n0;N2;1\n1;n1;0\n2;n1;1\n3;n2;0\n",
        "3 0 1 2\n",
        "rank 0=n2 slot=1\nrank 1=n1 slot=0\nrank 2=n1 slot=1\nrank 3=n2 slot=0\n",
    ] {
        folder.write("p", placement);
        assert_eq!(folder.json(EVAL)["cost"], 5.0 * 20.0 + 1.0 + 7.0 * 20.0, "{placement}");
        assert_eq!(folder.run(&format!("{EVAL} --format map"), 0).0, "3\n0\n1\n2\n");
    }
}

#[test]
fn our_own_output_gets_the_plans_report() {
    let folder = path_of_four();
    for traffic in ["0,2,5\n2,1,1\n1,3,7\n", "=a,c,5\nc,\"b, 2\",1\n\"b, 2\",-d,7\n"] {
        folder.write("t.csv", traffic);
        for format in ["map", "json", "csv", "rankfile"] {
            folder.run(&format!("plan t.csv --machine m.toml --format {format} --output p"), 0);
            assert_eq!(folder.json(EVAL)["levels"], folder.json("plan t.csv --machine m.toml")["levels"]);
        }
    }
}

#[test]
fn a_breach_is_scored_and_named() {
    let folder = path_of_four();
    folder.write("p", "0\n0\n1\n2\n");
    assert_has(&folder.run(EVAL, 0).0, "BREACH    2 tasks share a core");
    assert_eq!(folder.json(EVAL)["cost"], 1.0 + 7.0 * 20.0);
}

#[test]
fn a_placement_of_another_job_or_machine_is_refused() {
    let folder = path_of_four();
    for (placement, expected) in [
        ("0\n1\n2\n", "p: 3 slots were given for 4 tasks"),
        ("0\n1\n2\n4\n", "p:4: slot 4 is not among"),
        ("0\n1\n-1\n2\n", "p:3: column 1: \"-1\""),
        ("4\n0 0\n1 1\n1 2\n3 3\n", "p:4: task \"1\" already has a slot"),
        ("4\n0 0\n1 1\n3 3\n", "task \"2\" has no slot"),
        ("task,slot\n1,0\n2,1\n3,2\n4,3\n", "p:5: \"4\" is not among the job's 4 tasks, which are ranks from 0"),
        ("rank,node\n0,0\n1,0\n2,1\n3,1\n", "p:1: expected one slot a line"),
        ("task,slot,host\n0,0,n2\n", "p:2: slot 0 is core 0 of \"n1\", which is not what this row says"),
    ] {
        folder.write("p", placement);
        assert_has(&folder.run(EVAL, 2).1, expected);
    }
}
