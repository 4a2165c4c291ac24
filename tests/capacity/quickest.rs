//! The time objective: against brute force, against the cheapest plan, and within the rules.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rhomap::{Job, Machine, Objective, Options, Plan, Preset};

use crate::support::{assert_close, ideal_job, job, machine, nodes, predict, two_leaves};

fn for_time(preset: Preset) -> Options {
    let mut options = Options::default();
    (options.objective, options.preset) = (Objective::Time, preset);
    options
}

fn step(plan: &Plan) -> f64 {
    plan.report.time.as_ref().unwrap().step_seconds
}

fn random_job(tasks: u32, seed: u64) -> Job {
    let mut random = SplitMix64::seed_from_u64(seed);
    let edges =
        (0..3 * tasks).map(|_| [tasks, tasks, 1_000_000].map(|bound| random.random_range(0..bound))).collect_vec();
    let loads = (0..tasks).map(|_| random.random_range(1..4)).collect_vec();
    job(&format!("tasks = {tasks}\nedges = {edges:?}\nloads = {loads:?}\ntime_per_load = '{} ms'", seed % 3))
}

fn mixed_machine(network: &str, cores: u32) -> Machine {
    let hosts = nodes("slow[1-2]", cores, "nic_latency = '5 us'") + &nodes("fast[1-2]", cores, "speed = 2");
    machine(&format!("[network]\nbandwidth = '500 MB/s'\n{network}\n{hosts}"))
}

#[test]
fn small_jobs_come_close_to_the_best_of_all_placements() {
    let machine = machine(&(nodes("a[1-2]", 2, "") + &nodes("b", 2, "speed = 2")));
    for seed in 0..6 {
        let job = random_job(5, seed);
        let allowed = |slots: &Vec<u32>| {
            let report =
                rhomap::evaluate(&job, &machine, slots.clone().into(), &for_time(Preset::Fast)).unwrap().report;
            report.breaches.is_empty().then(|| report.time.unwrap().step_seconds)
        };
        let best = (0..6).permutations(5).filter_map(|slots| allowed(&slots)).fold(f64::INFINITY, f64::min);
        let found = step(&rhomap::plan(&job, &machine, &for_time(Preset::Default)).unwrap());
        assert!((best..=1.1 * best).contains(&found), "seed {seed}: {found} against {best}");
    }
}

#[test]
fn it_is_valid_and_never_slower_than_the_cheapest_plan() {
    for (seed, (network, tasks)) in (0..).zip(["", "torus = [2, 2]"].into_iter().cartesian_product([1, 9, 16, 50])) {
        let (job, machine, mut options) = (random_job(tasks, seed), mixed_machine(network, 4), for_time(Preset::Fast));
        let quickest = rhomap::plan(&job, &machine, &options).unwrap();
        assert_eq!(quickest.report.breaches, [""; 0]);
        options.threads = 3;
        assert_eq!(rhomap::plan(&job, &machine, &options).unwrap(), quickest);
        options.objective = Objective::Cost;
        assert!(step(&quickest) <= step(&rhomap::plan(&job, &machine, &options).unwrap()));
    }
}

#[test]
fn it_gives_up_balance_to_save_traffic_unless_that_is_capped() {
    let job = ideal_job("pattern = 'alltoall:4,bytes=1e9'\ntime_per_load = '10 ms'");
    let memory = "memory_bandwidth = '1 TB/s'";
    let machine = machine(&(nodes("fast[1-2]", 2, &format!("speed = 2\n{memory}")) + &nodes("slow", 4, memory)));
    let mut options = for_time(Preset::Default);
    let traded = rhomap::plan(&job, &machine, &options).unwrap();
    assert_close(step(&traded), 0.01 + 0.012);
    assert!(traded.report.breaches.is_empty() && traded.report.balance.limit == 1.0);
    options.max_imbalance = 0.5;
    assert_close(step(&rhomap::plan(&job, &machine, &options).unwrap()), 0.005 + 4.0);
}

#[test]
fn it_spreads_a_transpose_over_more_nics() {
    let (job, machine) = (ideal_job("pattern = 'alltoall:16,bytes=1e6'"), machine(&nodes("n[1-8]", 8, "")));
    assert_close(predict(&job, &machine, &(0..16).collect_vec()).step_seconds, 0.064);
    assert_close(step(&rhomap::plan(&job, &machine, &for_time(Preset::Fast)).unwrap()), 0.028);
}

#[test]
fn it_leaves_a_slow_nic_for_a_fast_one() {
    let slow = "[[nodes]]\nhosts = 'slow'\nsockets = 1\ncores_per_socket = 4\nnic_bandwidth = '1 MB/s'\n";
    let (job, machine) =
        (ideal_job("pattern = 'ring:8,bytes=1e6'"), machine(&(slow.to_owned() + &nodes("n[1-2]", 4, ""))));
    assert_close(step(&rhomap::plan(&job, &machine, &for_time(Preset::Fast)).unwrap()), 0.002);
}

#[test]
fn it_keeps_to_the_cores_that_are_granted() {
    let machine = machine(&(nodes("a", 8, "slots = 3\nreserved_cores = [0]") + &nodes("b[1-3]", 4, "drained = 'b2'")));
    let slots = rhomap::plan(&random_job(11, 1), &machine, &for_time(Preset::Default)).unwrap().placement.slots;
    assert_eq!(slots.iter().map(|&slot| machine.host_of(slot)).counts(), [(0, 3), (1, 4), (3, 4)].into());
    assert!(!slots.contains(&0) && slots.iter().all_unique());
}

#[test]
fn it_needs_bandwidths_and_can_be_stopped() {
    let (job, options) = (random_job(8, 1), for_time(Preset::Strong));
    let plain = machine("[[nodes]]\nhosts = 'n'\nsockets = 1\ncores_per_socket = 8");
    assert!(rhomap::plan(&job, &plain, &options).unwrap_err().to_string().contains("nic_bandwidth"));
    options.stop.cancel();
    assert!(rhomap::plan(&job, &two_leaves(2, "1 GB/s"), &options).unwrap().report.breaches.is_empty());
}

#[test]
fn it_keeps_constraints() {
    let text = "pattern = 'alltoall:6,bytes=1e6'\ntime_per_load = '1 ms'\n[[constraints]]\ncpus = 2\n\
                [[constraints]]\ntasks = [0, 1]\napart = 'host'\n[[constraints]]\ntasks = [2]\nhosts = ['slow2']";
    let machine = mixed_machine("", 8);
    let plan = rhomap::plan(&job(text), &machine, &for_time(Preset::Default)).unwrap();
    let hosts = plan.placement.slots.iter().map(|&slot| machine.host_of(slot)).collect_vec();
    assert!(hosts[0] != hosts[1] && hosts[2] == 1 && plan.report.breaches.is_empty(), "{plan:?}");
    assert_eq!((0..6).flat_map(|task| plan.placement.slots_of(task)).unique().count(), 12);
    assert!(step(&plan) <= step(&rhomap::plan(&job(text), &machine, &Options::default()).unwrap()));
}
