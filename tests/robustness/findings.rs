//! One small case of each kind of fault that the fuzzer has found.

use rhomap::formats::{Source, placement, plan};
use rhomap::machine::{Host, HostShape};
use rhomap::{Machine, Placement, TaskGraph};

#[test]
fn a_csv_plan_is_read_back_whatever_its_tasks_are_called() {
    let machine = Machine::flat(vec![Host::new("a", HostShape::uniform(1, 2, 1.0))]).unwrap();
    let placed = Placement::from(vec![1, 0]);
    for name in ["rank=1", "#1", "% done"] {
        let graph = TaskGraph::from_pairs(2, []).unwrap().with_names(vec![name.into(), "b".into()]).unwrap();
        let written = Source::new("plan.csv", plan::write_csv(&graph, &machine, &placed));
        assert_eq!(placement::parse(&written, &graph, &machine).unwrap(), placed, "{name}");
    }
}
