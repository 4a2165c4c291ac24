//! No damaged file makes a reader panic, or slips through as a graph that breaks its own rules.
//!
//! `RHOMAP_MUTATIONS` sets the number of damaged copies of each sample.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::TaskGraph;
use rhomap::formats::{Source, placement};
use rhomap::graph::Pattern;
use rhomap::machine::{Host, HostShape, Machine};

use crate::graph_files::SAMPLES;
use crate::support::read;

const WORDS: &str =
    "\n|\n\n|\r| |\t|,|;|\"|#|%|[|]|-|.|0|1|3|x|é|\u{a0}|\0|nan|-0|1e999|99999999999999999999|4294967296|11|,,";

fn for_each_mutant(sample: &str, mut try_it: impl FnMut(&[u8])) {
    let count = std::env::var("RHOMAP_MUTATIONS").map_or(400, |count| count.parse().unwrap());
    let (mut random, words) = (Xoshiro256PlusPlus::seed_from_u64(7), WORDS.split('|').collect::<Vec<_>>());
    for _ in 0..count {
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..random.random_range(1..5) {
            let start = random.random_range(0..=bytes.len());
            let end = bytes.len().min(start + [0, 1, 1, 3, 12, 100].choose(&mut random).unwrap());
            let inserted = match random.random_range(0..5) {
                0 => Vec::new(),
                1 => bytes[start..end].repeat(2),
                2 => vec![random.random()],
                _ => words.choose(&mut random).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(start..end, inserted);
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| try_it(&bytes)));
        assert!(outcome.is_ok(), "on {}", bytes.escape_ascii());
    }
}

fn check(graph: &TaskGraph) {
    assert!(graph.loads().iter().all(|&load| load.is_finite() && load >= 0.0));
    for task in 0..graph.task_count().min(1000) {
        assert!(graph.row(task).0.is_sorted_by(|a, b| a < b));
        for (other, weight) in graph.neighbours(task) {
            assert!(other as usize != task && weight.is_finite() && weight >= 0.0);
            assert!(graph.neighbours(other as usize).any(|back| back == (task as u32, weight)));
        }
    }
}

#[test]
fn task_readers_survive() {
    for (name, sample) in SAMPLES.into_iter().chain([("g.graph", "4 2\n2\n3 1\n2\n\n"), ("g.mat", "2\n0 1\n1 0\n")]) {
        for_each_mutant(sample, |bytes| {
            [name, "unnamed"].into_iter().filter_map(|name| read(name, bytes).ok()).for_each(|graph| check(&graph));
        });
    }
}

#[test]
fn patterns_survive() {
    for_each_mutant("stencil:3x2x2,periodic,corners,bytes=8/2", |bytes| {
        let pattern = String::from_utf8_lossy(bytes).parse::<Pattern>();
        pattern
            .iter()
            .filter(|pattern| pattern.task_count() < 1000)
            .for_each(|pattern| check(&pattern.graph().unwrap()));
    });
}

#[test]
fn placement_readers_survive() {
    let graph = TaskGraph::from_pairs(3, []).unwrap();
    let machine = Machine::flat(vec![Host::new("a", HostShape::uniform(1, 4, 1.0))]).unwrap();
    for sample in ["3\n0\n1\n", "3\n1 3\n2 0\n3 1\n", "task,host,slot\n0,a,3\n1,a,0\n2,a,1\n"] {
        for_each_mutant(sample, |bytes| {
            if let Ok(placement) = placement::parse(&Source::new("p", bytes), &graph, &machine) {
                assert!(placement.slots.len() == 3 && placement.slots.iter().all(|&slot| slot < 4));
            }
        });
    }
}
