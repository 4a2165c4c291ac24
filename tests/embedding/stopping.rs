//! A search that is cancelled or out of time returns a valid plan.

use itertools::Itertools;
use rhomap::limits::{Constraint, Scope};
use rhomap::planning::{self, Migration, Previous};
use rhomap::{Job, Options, Plan, Preset, Stop};

use crate::{cluster, job, options};

fn stopped_options() -> [Options; 3] {
    let cancelled = Stop::default();
    cancelled.cancel();
    [cancelled, Stop::default().after(0.0).unwrap(), Stop::default().after(0.005).unwrap()]
        .map(|stop| options(|options| (options.preset, options.stop) = (Preset::Strong, stop)))
}

/// Counted here, and not taken from the report.
#[track_caller]
fn assert_valid(job: &Job, plan: &Plan, slots: usize) {
    let tasks = job.graph.task_count();
    let counts = (0..tasks).flat_map(|task| plan.placement.slots_of(task)).counts();
    let most = (1.03 * tasks.div_ceil(slots) as f64) as usize;
    assert!(counts.iter().all(|(&slot, &count)| (slot as usize) < slots && count <= most), "{counts:?}");
    assert_eq!(plan.report.breaches, [""; 0]);
}

#[test]
fn a_stopped_plan_is_valid_and_no_worse_than_the_launcher() {
    for job in [job(50), job(64), job(640)] {
        for options in stopped_options() {
            let plan = rhomap::plan(&job, &cluster(), &options).unwrap();
            assert_valid(&job, &plan, 64);
            assert!(plan.report.cost <= plan.report.block.cost.min(plan.report.cyclic.cost));
        }
    }
}

#[test]
fn a_stopped_search_keeps_the_constraints() {
    let (mut job, machine) = (job(20), cluster());
    job.constraints.push(Constraint { tasks: Some((0..6).collect()), apart: Some(Scope::Host), ..Default::default() });
    job.constraints.push(Constraint { tasks: Some(vec![7, 8]), cpus: Some(3), ..Default::default() });
    let running = rhomap::plan(&job, &machine, &options(|_| ())).unwrap();
    let smaller = machine.part(1..8).unwrap();
    let previous = Previous::new(&running, &machine, &smaller);
    for options in stopped_options() {
        for (machine, plan) in [
            (&machine, rhomap::plan(&job, &machine, &options).unwrap()),
            (&machine, planning::select(&job, &machine, &options).unwrap().plan),
            (&smaller, planning::replan(&job, &smaller, &previous, &Migration::default(), &options).unwrap().plan),
        ] {
            assert_valid(&job, &plan, machine.slot_count());
            assert!(plan.placement.slots[..6].iter().map(|&slot| machine.host_of(slot)).all_unique());
            assert_eq!(plan.placement.slots_of(7).count(), 3);
        }
    }
}

/// Uncancelled, this search would far outlast the rest.
#[test]
fn another_thread_can_cancel() {
    let (job, machine) = (job(6400), cluster());
    let options = options(|options| options.preset = Preset::Strong);
    let plan = std::thread::scope(|scope| {
        let search = scope.spawn(|| rhomap::plan(&job, &machine, &options));
        std::thread::sleep(std::time::Duration::from_millis(50));
        options.stop.cancel();
        search.join().unwrap()
    });
    assert_valid(&job, &plan.unwrap(), 64);
}

#[test]
fn a_deadline_must_not_be_negative() {
    assert!(Stop::default().after(-1.0).is_err() && Stop::default().after(f64::NAN).is_err());
    assert!(!Stop::default().after(f64::INFINITY).unwrap().is_due());
}
