//! What a study finds, against values worked out by hand and against a sweep that skips nothing.

use itertools::Itertools;
use rhomap::limits::Constraint;
use rhomap::planning::capacity;
use rhomap::planning::study::{Candidate, LossKind, Status, StudyReport};
use rhomap::{Objective, Options, Preset};

use crate::support::{assert_close, study};

/// Eight ranks in a ring, each computing for 1 s and sending 1 GB to both neighbours.
pub const RING: &str = "
[[jobs]]
name = 'ring'
pattern = 'ring:8,bytes=1e9'
protocol = 'ideal'
time_per_load = '1 s'
steps = 10
";
pub const NODES: &str = "
[[nodes]]
name = 'small'
count = [1, 2, 3]
sockets = 1
cores_per_socket = 4
memory_bandwidth = '1000 TB/s'
price = 100
power = '50 W'
";
pub const NETWORK: &str = "
[[networks]]
name = 'net'
bandwidth = '1 GB/s'
price_per_host = 10
price_per_switch = 7
power_per_switch = '5 W'
";

fn fast() -> Options {
    let mut options = Options::default();
    options.preset = Preset::Fast;
    options
}

fn run(text: &str) -> StudyReport {
    capacity(&study(text).unwrap(), &fast()).unwrap()
}

fn seconds(candidate: &Candidate) -> f64 {
    candidate.outcome.seconds.unwrap()
}

#[test]
fn a_small_study_matches_the_hand_calculation() {
    let report = run(&format!("deadline = '1 min'{RING}runs = 2{NODES}{NETWORK}"));
    let [one, two, three] = &report.candidates[..] else { panic!("{report:?}") };
    assert_eq!(one.outcome.status, Status::Infeasible);
    assert!(one.outcome.reason.as_ref().unwrap().starts_with("ring: 8 ranks need a core each, and there are 4"));
    assert_eq!((two.name.as_str(), two.price, two.power, two.cores), ("2 small, net", 227.0, 105.0, 8));
    assert_close(seconds(two), 20.0 * (1.0 + 2.0));
    assert_close(two.outcome.utilisation.unwrap(), 1.0 / 3.0);
    assert_close(three.outcome.utilisation.unwrap(), 8.0 / 12.0 / 3.0);
    assert!(two.outcome.bottleneck.as_ref().unwrap().name.starts_with("NIC"));
    assert_eq!((report.pareto, report.cheapest), (vec![1], Some(1)));
}

#[test]
fn deadlines_and_limits_rule_candidates_out() {
    let late = run(&format!("{RING}deadline = '29 s'{NODES}{NETWORK}"));
    assert_eq!((late.cheapest, late.examined), (None, Some(1)));
    for (limit, reason) in [("budget = 300", "budget"), ("max_power = '0.15 kW'", "power")] {
        let dear = run(&format!("{limit}{RING}{NODES}{NETWORK}")).candidates.pop().unwrap();
        assert!(dear.outcome.reason.unwrap().contains(reason));
    }
    let shared = run(&format!("{RING}oversubscribe = true{NODES}{NETWORK}"));
    assert!((20.0..20.01).contains(&seconds(&shared.candidates[0])));
}

#[test]
fn uplinks_are_priced_and_timed() {
    let report = run(&format!(
        "{RING}{NODES}{NETWORK}hosts_per_switch = 1\nuplinks = [1, 2]\nuplink_bandwidth = '250 MB/s'\nprice_per_uplink = 1"
    ));
    let front = report.pareto.iter().map(|&index| &report.candidates[index]);
    let front = front.map(|candidate| (candidate.name.as_str(), candidate.price, seconds(candidate).round()));
    assert_eq!(front.collect_vec(), [("2 small, net x1", 243.0, 90.0), ("2 small, net x2", 245.0, 50.0)]);
}

fn wide_study(pattern: &str) -> String {
    let node = |name, cores, speed, price| {
        format!(
            "[[nodes]]\nname = '{name}'\ncount = {{ from = 0, to = 6, step = 2 }}\nsockets = 2\ncores_per_socket = {cores}\nspeed = {speed}\nprice = {price}\n"
        )
    };
    let nodes = node("slow", 4, 1, 10) + &node("quick", 3, 3, 14);
    let networks = "[[networks]]\nname = 'tree'\nbandwidth = '1 GB/s'\nhosts_per_switch = [2, 4]\nprice_per_switch = 2\n\
                    [[networks]]\nname = 'torus'\nbandwidth = '8 GB/s'\ntorus = [3, 3]\nprice_per_switch = 1";
    format!("deadline = '60 ms'\n[[jobs]]\npattern = '{pattern}'\ntime_per_load = '0.1 s'\n{nodes}{networks}")
}

#[test]
fn skipping_changes_neither_the_front_nor_the_choice() {
    for pattern in ["stencil:4x3x2,bytes=1e6", "alltoall:20,bytes=3e6"] {
        let (skipping, whole) = (run(&wide_study(pattern)), run(&format!("skip = false\n{}", wide_study(pattern))));
        let has = |report: &StudyReport, status| report.candidates.iter().any(|it| it.outcome.status == status);
        assert!(has(&skipping, Status::Skipped) && !has(&whole, Status::Skipped) && has(&whole, Status::Infeasible));
        let chosen = |report: &StudyReport| {
            report.pareto.iter().chain(&report.cheapest).map(|&index| report.candidates[index].clone()).collect_vec()
        };
        assert_eq!(chosen(&skipping), chosen(&whole));

        let timed = whole.candidates.iter().filter(|it| it.outcome.seconds.is_some()).collect_vec();
        for candidate in &timed {
            assert!(candidate.floor_seconds.unwrap() <= seconds(candidate), "{candidate:?}");
            let point = |it: &Candidate| (it.price, seconds(it));
            let as_good =
                timed.iter().filter(|other| other.price <= candidate.price && seconds(other) <= seconds(candidate));
            assert!(!candidate.pareto || as_good.clone().all(|other| point(other) == point(candidate)));
            assert!(as_good.clone().any(|other| other.pareto));
        }
    }
}

#[test]
fn threads_change_nothing_and_a_stop_skips_the_rest() {
    let (study, mut options) = (study(&wide_study("stencil:6x4,bytes=1e6")).unwrap(), fast());
    let alone = capacity(&study, &options).unwrap();
    options.threads = 3;
    assert_eq!(capacity(&study, &options).unwrap(), alone);
    assert_eq!(serde_json::from_str::<StudyReport>(&serde_json::to_string(&alone).unwrap()).unwrap(), alone);
    options.stop.cancel();
    assert!(capacity(&study, &options).unwrap().pareto.is_empty());
}

#[test]
fn the_time_objective_is_never_slower() {
    let (study, mut options) = (study(&format!("{RING}{NODES}{NETWORK}hosts_per_switch = 2")).unwrap(), fast());
    let by_cost = capacity(&study, &options).unwrap();
    options.objective = Objective::Time;
    assert!(seconds(&capacity(&study, &options).unwrap().candidates[2]) <= seconds(&by_cost.candidates[2]));
}

#[test]
fn each_host_and_switch_is_lost_in_turn() {
    let losses = |network: &str| {
        let report = run(&format!("{RING}{}{NETWORK}{network}", NODES.replace("[1, 2, 3]", "3")));
        report.losses.into_iter().map(|loss| (loss.kind, loss.name, loss.slowdown)).collect_vec()
    };
    let tree = losses("hosts_per_switch = 2\nuplink_bandwidth = '400 MB/s'");
    let (host, switch) = (LossKind::Host, LossKind::Switch);
    let expected = [
        (switch, "leaf1", None),
        (switch, "leaf2", Some(1.0)),
        (switch, "spine", Some(1.0)),
        (host, "small-1", Some(2.0)),
        (host, "small-2", Some(2.0)),
        (host, "small-3", Some(1.0)),
    ];
    assert_eq!(tree, expected.map(|(kind, name, slowdown)| (kind, name.into(), slowdown)));
    let ring = losses("torus = [4]");
    assert!(ring.len() == 4 + 3 && ring.iter().all(|loss| loss.2.is_some()), "{ring:?}");
}

#[test]
fn interchangeable_parts_share_an_outcome_under_their_own_names() {
    let nodes = NODES.replace("[1, 2, 3]", "6").replace("'small'", "'very small'");
    let report = run(&format!("{}{nodes}{NETWORK}hosts_per_switch = 2", RING.replace("ring:8", "ring:16")));
    assert_eq!(report.losses.len(), 4 + 6);
    for loss in report.losses.iter().filter(|loss| loss.name != "spine") {
        let place = &loss.outcome.bottleneck.as_ref().unwrap().name;
        assert!(!place.contains(&loss.name), "{place} has gone with {}", loss.name);
        let words = place.split(['-', ' ']).filter_map(|word| word.trim_start_matches("leaf").parse::<u32>().ok());
        let numbers = words.collect_vec();
        let is_wired = |[host, leaf]: [u32; 2]| host.div_ceil(2) == leaf;
        assert!(!place.starts_with("NIC") || is_wired([numbers[0], numbers[1]]) || is_wired([numbers[1], numbers[0]]));
    }
    assert!(report.losses[4..].iter().map(|loss| loss.slowdown.unwrap()).all_equal());
    let torus = run(&format!("{RING}{nodes}{NETWORK}torus = [3, 2]")).losses;
    let places = torus.iter().map(|loss| (&loss.outcome.bottleneck.as_ref().unwrap().name, &loss.name));
    assert!(places.clone().all(|(place, lost)| !place.contains(lost)), "{torus:?}");
    assert_eq!(places.take(6).map(|(place, _)| place).unique().count(), 6);
}

#[test]
fn scaling_divides_or_repeats_the_work() {
    let curve = |scaling: &str| {
        let job = "[[jobs]]\npattern = 'ring:8,bytes=0'\ntime_per_load = '1 s'\nsizes = [16, 4]";
        let points = run(&format!("{job}\nscaling = '{scaling}'{NODES}{NETWORK}")).scaling.remove(0).points.into_iter();
        points
            .map(|it| (it.ranks, it.hosts, it.outcome.seconds.unwrap(), it.speedup.unwrap(), it.efficiency.unwrap()))
            .collect_vec()
    };
    assert_eq!(curve("strong"), [(4, 1, 2.0, 1.0, 1.0), (16, 4, 0.5, 4.0, 1.0)]);
    assert_eq!(curve("weak"), [(4, 1, 1.0, 1.0, 1.0), (16, 4, 1.0, 4.0, 1.0)]);
    let traced =
        run(&format!("{RING}sizes = ['lammps-rcb-240.csv']{NODES}{NETWORK}")).scaling.remove(0).points.remove(0);
    assert_eq!((traced.ranks, traced.hosts), (240, 60));
    assert_close(traced.outcome.jobs[0].compute_seconds, 8.0 / 240.0);
}

#[test]
fn constraints_decide_what_fits() {
    let mut study = study(&format!("{RING}sizes = [16]{NODES}memory = '3 GB'{NETWORK}")).unwrap();
    let job = &mut study.jobs[0];
    for job in job.sizes.iter_mut().chain([&mut job.job]) {
        job.constraints.push(Constraint { memory: Some(1_000_000_000), ..Constraint::default() });
    }
    let report = capacity(&study, &fast()).unwrap();
    assert!(report.candidates[1].outcome.reason.as_ref().unwrap().contains("memory"), "{report:?}");
    assert_eq!((report.cheapest, report.scaling[0].points[0].hosts), (Some(2), 6));
    assert_eq!(report.scaling[0].points[0].outcome.status, Status::Predicted);
}
