//! One machine, loaded once, serves many threads.

use std::thread;

use rhomap::formats::machine::subset;

use crate::{cluster, job, options};

#[test]
fn threads_that_share_a_machine_get_the_plans_that_they_would_alone() {
    let machine = cluster();
    let plan = |tasks, threads| rhomap::plan(&job(tasks), &machine, &options(|it| it.threads = threads)).unwrap();
    let cases = [(20, 1), (64, 1), (64, 2), (200, 1), (200, 3)];
    let together = thread::scope(|scope| {
        cases.map(|(tasks, threads)| scope.spawn(move || plan(tasks, threads))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(together, cases.map(|(tasks, _)| plan(tasks, 1)));
}

#[test]
fn busy_slots_take_no_task() {
    let (machine, busy) = (cluster(), (0..64).step_by(2).collect::<Vec<u32>>());
    let free = machine.without_slots(&busy).unwrap();
    let mut slots = rhomap::plan(&job(32), &free, &options(|_| ())).unwrap().placement.slots;
    slots.sort_unstable();
    assert!(slots.into_iter().eq((1..64).step_by(2)));
    assert!(machine.without_slots(&[64]).is_err());
}

#[test]
fn a_subset_keeps_its_distances() {
    let machine = cluster();
    let part = subset(&machine, Some("a[3-4],b1"), Some("a3")).unwrap();
    assert!(part.hosts().iter().map(|host| &host.name).eq(["a4", "b1"]));
    assert_eq!(part.distance(0, 8), machine.distance(24, 32));
    assert!(subset(&machine, Some("c1"), None).is_err());
}
