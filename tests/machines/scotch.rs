use std::fmt::Write;
use std::process::Command;

use crate::{assert_refused, read, stdout_of};

#[test]
fn terminals_are_slots() {
    let from_first =
        |target, slots: &[u32]| slots.iter().map(|&slot| read("m.tgt", target).distance(0, slot)).collect::<Vec<_>>();
    assert_eq!(from_first("tleaf 3 2 10 3 5 2 1", &[1, 2, 5, 6]), [1.0, 6.0, 6.0, 16.0]);
    assert_eq!(from_first("hcub 3", &[1, 6, 7]), [1.0, 2.0, 3.0]);
    assert_eq!(from_first("meshXD 3 4 3 2", &[3, 4, 23]), [3.0, 1.0, 6.0]);
    assert_eq!(from_first("TORUS3D\n4 3 2\n", &[3, 4, 23]), [1.0, 1.0, 3.0]);
    let weighted = read("m.tgt", "cmpltw 3 1 5 2");
    assert_eq!(([0, 1, 2].map(|slot| weighted.slot(slot).speed), weighted.distance(0, 2)), ([1.0, 5.0, 2.0], 1.0));
}

#[test]
fn broken_and_huge_targets_are_refused() {
    assert_refused("m.tgt", "tleaf 2\n4 10\n", "the file ends where a level's fan-out belongs");
    assert_refused("m.tgt", "mesh2D 4\n4 4", "m.tgt:2: \"4\" follows the end");
    assert_refused("m.tgt", "varcmplt", "is none of the targets");
    for target in ["cmplt 1000000000000", "hcub 60", "torus3D 100000 100000 100000", "tleaf 2 1000000 1 1000000 1"] {
        assert_refused("m.tgt", target, "limit");
    }
}

/// `meshXD` is left out: Scotch 7.0.3 wraps its axes round, against its own manual.
#[test]
#[ignore = "needs gmtst"]
fn costs_equal_those_of_gmtst() {
    let targets = [
        "cmplt 7",
        "cmpltw 4 1 5 2 3",
        "tleaf 1 5 3",
        "tleaf 4 2 30 3 10 2 3 4 1",
        "hcub 5",
        "mesh2D 5 3",
        "mesh3D 4 3 2",
        "torus2D 5 4",
        "torus3D 5 2 4",
        "torusXD 4 5 3 2 4",
    ];
    let folder = tempfile::tempdir().unwrap();
    for target in targets {
        // A complete graph with uneven weights, on every terminal: gmtst renumbers them if any is idle.
        let machine = read("m.tgt", target);
        let count = machine.slot_count() as u32;
        let (mut graph, mut map, mut cost) =
            (format!("0\n{count} {}\n0 010\n", count * (count - 1)), format!("{count}\n"), 0.0);
        for a in 0..count {
            write!(graph, "\n{}", count - 1).unwrap();
            writeln!(map, "{a} {a}").unwrap();
            for b in (0..count).filter(|&b| b != a) {
                let weight = 1 + (a * b + 3 * a.max(b)) % 17;
                write!(graph, " {weight} {b}").unwrap();
                cost += f64::from(weight) * machine.distance(a, b) / 2.0;
            }
        }
        for (name, text) in [("g.grf", graph.as_str()), ("m.tgt", target), ("p.map", &map)] {
            std::fs::write(folder.path().join(name), format!("{text}\n")).unwrap();
        }
        let report = stdout_of(Command::new("gmtst").args(["g.grf", "m.tgt", "p.map"]).current_dir(&folder));
        let expansion = report.lines().find(|line| line.contains("CommExpan")).unwrap();
        assert!(expansion.ends_with(&format!("({cost})")), "{target}: {expansion}, but {cost} here");
    }
}
