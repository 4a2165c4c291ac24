//! Reading a study, refusing a bad one, and writing its results.

use crate::study::{NETWORK, NODES, RING};
use crate::support::{command, output, study};

#[test]
fn a_fault_names_its_key_and_line() {
    let good = format!("deadline = '1 h'{RING}{NODES}{NETWORK}");
    let faults = [
        ("'1 h'", "3600", "study.toml:1: deadline is \"3600\", which has no unit"),
        ("'1 s'", "'1 GB'", "study.toml:6: time_per_load"),
        ("steps = 10", "steps = 0.5", "study.toml:7: steps is 0.5"),
        ("steps = 10", "stepz = 10", "study.toml:7: unknown field `stepz`"),
        ("steps = 10", "traffic = 'x.csv'", "either `traffic` or `pattern`"),
        ("'50 W'", "50", "study.toml:16: power"),
        ("'1000 TB/s'", "'1000'", "node type \"small\": memory_bandwidth"),
        ("sockets = 1", "socketz = 1", "unknown field `socketz`"),
        ("sockets = 1", "hosts = 'n[1-4]'", "cannot have the key hosts"),
        ("price = 100", "price = -1", "study.toml:15: price is -1"),
        ("price = 100", "", "has no price"),
        ("[1, 2, 3]", "{ from = 4, to = 2 }", "study.toml:11: count is an empty"),
        ("[1, 2, 3]", "{ from = 1, to = 2, step = 0 }", "step of 0"),
        ("[1, 2, 3]", "{ from = 1, to = 4000000000 }", "limit of 100000"),
        ("[1, 2, 3]", "4000000000", "past the limit"),
        ("[1, 2, 3]", "0", "no candidate has any nodes"),
        ("bandwidth = '1 GB/s'", "bandwidth = '1 us'", "study.toml:20: bandwidth"),
        ("bandwidth = '1 GB/s'", "", "needs a bandwidth"),
        ("price_per_host = 10", "hosts_per_switch = 0", "hosts_per_switch must be at least 1"),
        ("price_per_host = 10", "uplinks = 2", "has no uplinks"),
        ("price_per_host = 10", "torus = [0, 4]", "must have 1 to"),
        (NETWORK, "", "at least one network"),
        (NODES, &NODES.repeat(2), "more than one node type is named"),
    ];
    study(&good).unwrap();
    for (old, new, complaint) in faults {
        let error = study(&good.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains(complaint), "{new}: {error}");
    }
}

#[test]
fn names_stay_text_and_bad_input_leaves_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let [file, result] = ["study.toml", "result.csv"].map(|name| folder.path().join(name).display().to_string());
    let text = format!("{RING}sizes = [4]{NODES}{NETWORK}").replace("'net'", "\"@net\\u001b\"");
    std::fs::write(&file, text.replace("'ring'", "'=1+1'").replace("'small'", "'-a,\"b'")).unwrap();
    for format in ["csv", "losses-csv", "scaling-csv"] {
        let csv = output(&["capacity", &file, "--format", format]);
        let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
        assert!(!rows.is_empty() && rows.iter().flatten().all(|cell| !cell.starts_with(['=', '@', '-'])), "{csv}");
    }
    assert!(!output(&["capacity", &file]).contains('\u{1b}'));

    output(&["capacity", &file, "--output", &result]);
    std::fs::write(&file, "deadline = 5").unwrap();
    command(&["capacity", &file, "--output", &result]).code(2);
    assert!(std::fs::read_to_string(&result).unwrap().starts_with("candidate,"));
}

#[test]
fn the_example_has_every_kind_of_row() {
    let json: serde_json::Value =
        serde_json::from_str(&output(&["capacity", "configs/study.toml", "-f", "json"])).unwrap();
    for status in ["predicted", "skipped", "infeasible"] {
        assert!(json["candidates"].as_array().unwrap().iter().any(|candidate| candidate["status"] == status));
    }
    assert!(json["cheapest"].is_u64() && json["losses"][0].is_object() && json["scaling"][0].is_object());
}
