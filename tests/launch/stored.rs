//! JSON and CSV plans.

use rhomap::formats::launcher::Launcher;
use rhomap::formats::plan::{StoredPlan, read_placement, read_previous, read_report, write_csv, write_json};
use rhomap::formats::{Source, placement};
use rhomap::{Machine, Placement, TaskGraph, evaluate};
use serde_json::{Value, json};

use crate::support::*;

const VERSION_1: &str = include_str!("fixtures/plan-v1.json");

fn as_json(graph: &TaskGraph, machine: &Machine, placement: Placement) -> Source {
    let plan = evaluate(&graph.clone().into(), machine, placement, &Default::default()).unwrap();
    let source = Source::new("plan", write_json(graph, machine, &plan).unwrap());
    assert_eq!(read_report(&source), Some(plan.report));
    source
}

#[test]
fn the_contracts_fields_are_written() {
    let source = as_json(&ring(2), &alike(&["a", "b"], &node_x()), vec![12, 0].into());
    let plan: Value = serde_json::from_slice(source.bytes()).unwrap();
    assert_eq!(plan["version"], 1);
    assert_eq!(plan["placement"][0], json!({"task": 0, "slot": 12, "host": "b", "core": 4, "cpus": [1, 9]}));
    let last = plan["levels"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["cut"], &last["cost"]), (&json!(2.0), &plan["cost"]));
    assert_eq!((&plan["hosts"][1]["capacity"], &plan["hosts"][1]["rho"]), (&json!(8.0), &json!(0.5)));
}

#[test]
fn a_plan_is_read_back_whole() {
    for shape in [node_x(), node_x().with_thread_slots(2)] {
        let (machine, mut placed) = (alike(&["a", "b \"c\""], &shape), wide(&[&[11, 9, 10], &[1], &[2, 5]]));
        placed.gpus = vec![vec![1], vec![], vec![0, 2]];
        let source = as_json(&ring(3), &machine, placed.clone());
        assert_eq!(StoredPlan::read(&source).unwrap(), stored(&machine, placed.clone()));
        assert_eq!(read_placement(&source, &ring(3), &machine).unwrap(), placed);
    }
}

#[test]
fn tasks_hosts_and_cores_are_found_by_name() {
    let named = |names: [&str; 3]| ring(3).with_names(names.map(String::from).into()).unwrap();
    let source = as_json(&named(["x", "y", "z"]), &alike(&["a", "b", "c"], &node_x()), vec![1, 10, 23].into());
    let reordered = alike(&["c", "b", "a"], &node_x());
    assert_eq!(read_placement(&source, &named(["z", "x", "y"]), &reordered).unwrap().slots, [7, 17, 10]);

    let shrunk = alike(&["b", "c"], &shape(&[&[0], &[1], &[2]]));
    let former = read_previous(&source, &named(["new", "y", "z"]), &shrunk).unwrap().tasks;
    let former: Vec<_> = former.into_iter().map(|former| former.map(|it| (it.host, it.core, it.slots))).collect();
    assert_eq!(former, [None, Some(("b".into(), 2, vec![2])), Some(("c".into(), 7, vec![]))]);
    assert_refused(read_placement(&source, &named(["x", "y", "z"]), &shrunk), "task x is on host \"a\"");
}

#[test]
fn a_version_1_plan_still_opens() {
    let source = Source::new("plan", VERSION_1);
    let plan = StoredPlan::read(&source).unwrap();
    let rankfile = written(Launcher::OpenMpi4, &plan).unwrap().0;
    assert_eq!(rankfile, "rank 0=n2 slot=4\nrank 1=n1 slot=0\nrank 2=n2 slot=0\n");
    assert_eq!(read_placement(&source, &ring(3), &alike(&["n1", "n2"], &node_x())).unwrap().slots, [12, 0, 8]);
    assert_eq!(read_report(&source).unwrap().cost, 44.0);
}

#[test]
fn faults_in_a_plan_are_named() {
    for (old, new, reason) in [
        ("\"version\": 1", "\"version\": 2", "plan:2: the plan has format version 2"),
        ("\"placement\"", "\"places\"", "missing field `placement`"),
        ("\"task\":1", "\"task\":0", "task 0 is placed twice"),
        ("\"task\":1", "\"task\":7", "task 1 is missing"),
        ("\"core\":4", "\"core\":-4", "invalid value: integer `-4`"),
        ("[1,9]", "[]", "task 0 has no `cpus`"),
        ("[1,9]", "[4000000000]", "past the limit"),
        ("[1,9]", "[1,9],\"cores\":[5,4]", "its `cores` begin with 5"),
        ("{", "rank 0", "written with --format json"),
    ] {
        assert_refused(StoredPlan::read(&Source::new("plan", VERSION_1.replacen(old, new, 1))), reason);
    }
    let deep = format!("{{\"version\":1,\"placement\":[{{\"task\":{}", "[".repeat(100_000));
    assert_refused(StoredPlan::read(&Source::new("plan", deep)), "plan:1: ");
}

#[test]
fn an_edit_of_assumed_cpus_is_not_ignored() {
    let edited = VERSION_1.replace("\"assumed_cpus\":false", "\"assumed_cpus\":true");
    let plan = StoredPlan::read(&Source::new("plan", edited)).unwrap();
    assert_refused(written(Launcher::OpenMpi4, &plan), "the `cpus` of rank 0 differ from those of its `core`");
}

#[test]
fn csv_cells_stay_text_and_are_read_back() {
    let graph = ring(3).with_names(["=1+1", "a,\"b\"", "plain"].map(String::from).into()).unwrap();
    let machine = alike(&["@a"], &node_x());
    let csv = write_csv(&graph, &machine, &vec![4, 0, 1].into());
    let expected = "task,slot,host,core,cpus\n'=1+1,4,'@a,4,1 9\n\"a,\"\"b\"\"\",0,'@a,0,0 8\nplain,1,'@a,1,2 10\n";
    assert_eq!(str::from_utf8(&csv).unwrap(), expected);
    assert_eq!(placement::parse(&Source::new("csv", csv), &graph, &machine).unwrap().slots, [4, 0, 1]);
}
