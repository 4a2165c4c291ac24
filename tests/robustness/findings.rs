//! One small case of each kind of fault that the fuzzer has found.

use std::path::Path;

use rhomap::formats::{Source, hostlist, machine, placement, plan, tasks};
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

#[test]
fn blanks_around_the_host_name_in_xml_are_dropped() {
    let xml = include_str!("../machines/files/hybrid.xml").replace("laptop", "laptop ");
    let loaded = machine::parse(&Source::new("host.xml", xml), Path::new(""), &Default::default()).unwrap();
    assert_eq!(loaded.machine.hosts()[0].name, "laptop");
}

/// Every earlier finish used to get a search of its own, which took seconds.
#[test]
fn a_group_that_overloads_its_host_is_planned() {
    let text = "pattern = 'stencil:7x4x4'\n[[constraints]]\ntogether = 'host'";
    let job = tasks::parse(&Source::new("job.toml", text), &Default::default()).unwrap();
    let hosts = ["a", "b", "c", "d", "e", "f"].map(|name| Host::new(name, HostShape::uniform(1, 2, 1.0)));
    let machine = Machine::flat(hosts.into()).unwrap();
    let plan = rhomap::plan(&job, &machine, &Default::default()).unwrap();
    assert_eq!((plan.placement.hosts(&machine).count(), plan.report.breaches.len()), (1, 0));
}

#[test]
fn a_byte_order_mark_does_not_hide_in_a_host_name() {
    assert!(hostlist::expand("a,\u{feff}b").unwrap_err().to_string().contains("feff"));
}

/// Two hosts have memory for four tasks each, so the third must take the other 104 on its four cores.
#[test]
fn hosts_that_are_short_of_memory_delay_the_finish() {
    let text = "pattern = 'stencil:7x4x4'\nmemory_per_task = '16 GiB'";
    let job = tasks::parse(&Source::new("job.toml", text), &Default::default()).unwrap();
    let hosts = [("a", Some(64 << 30)), ("b", Some(70 << 30)), ("c", None)].map(|(name, memory)| {
        let mut shape = HostShape::uniform(1, 4, 1.0);
        shape.memory = memory;
        Host::new(name, shape)
    });
    let plan = rhomap::plan(&job, &Machine::flat(hosts.into()).unwrap(), &Default::default()).unwrap();
    assert_eq!((plan.report.balance.finish, plan.report.breaches.len()), (26.0, 0));
}
