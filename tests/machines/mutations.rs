//! No damaged file makes a reader panic. `RHOMAP_MUTATIONS` sets the rounds for each sample, for a longer search.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::formats::machine::{ReadOptions, write_json};

use crate::{fixture, load_with};

const WORDS: [&str; 24] = [
    "0",
    "1",
    "3",
    "-1",
    "4294967295",
    "18446744073709551615",
    "1e300",
    "nan",
    "0.0",
    "[]",
    "[0]",
    "''",
    "[",
    "]",
    "=",
    ",",
    "\n",
    " ",
    "\"",
    "é",
    "n[1-3]",
    "true",
    "0xf...f",
    "\\",
];

fn samples() -> Vec<(&'static str, String)> {
    let files = ["version-1.toml", "node-x-v1.xml", "hybrid.xml", "topology.conf", "topology.yaml", "show-nodes.txt"];
    let networks = [
        "torus = [2, 3]\nhosts_per_router = 2\nbandwidth = '1 GB/s'",
        "dragonfly = { groups = 3, routers_per_group = 2, global_links = 2, global_hops = 2 }",
        "links = [{ ends = ['n1', 'n2'], hops = 2 }, { ends = ['n2', 'x'], latency = '1 us' }]",
        "distances = [[0, 2], [2, 0]]",
        "slurm = 'topology.conf'",
    ];
    let nodes = "[[nodes]]\nhosts = 'n[1-2]'\nsockets = 2\ncores_per_socket = 2\nnic_bandwidth = '1 GB/s'\n";
    let others = [
        ("m.tgt", "tleaf 3 2 10 3 5 2 1"),
        ("m.tgt", "torusXD 2 3 4"),
        ("m.tgt", "cmpltw 2 1 5"),
        ("hosts", "a slots=2\nb:3\nc\nc.d\n"),
        ("m.conf", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n3\nBlockName=c Nodes=n4\nBlockSizes=2,4"),
        ("m.conf", "NodeName=DEFAULT Sockets=2 CoreSpecCount=1\nNodeName=a[1-2] CPUs=8 ThreadsPerCore=2 Gres=gpu:2"),
        ("m.yaml", "- topology: t\n  torus3d: {toruses: [{name: p, dims: {x: 2, y: 2, z: 1}, nodes: 'n[1-4]'}]}"),
        ("m.yaml", "- topology: t\n  ring: {rings: [{ring: a, nodes: 'n[1-3]'}, {ring: b, nodes: n4}]}"),
    ];
    let files = files.map(|name| (name, fixture(name)));
    let networks = networks.map(|network| ("m.toml", format!("[network]\n{network}\n{nodes}")));
    files.into_iter().chain(networks).chain(others.map(|(name, text)| (name, text.into()))).collect()
}

fn mutate(text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'.';
    let pieces = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    let mut pieces: Vec<&str> = pieces.map(|piece| str::from_utf8(piece).unwrap()).collect();
    for _ in 0..random.random_range(1..4) {
        // Most damage breaks the syntax; another number reaches what lies behind it.
        let numbers: Vec<usize> = (0..pieces.len()).filter(|&at| pieces[at].parse::<f64>().is_ok()).collect();
        let (at, other) = (random.random_range(0..pieces.len()), random.random_range(0..pieces.len()));
        match random.random_range(0..8) {
            0 => pieces[at] = "",
            1 => pieces[at] = pieces[other],
            2 => pieces[at] = WORDS.choose(random).unwrap(),
            3 => pieces[at.min(other)..at.max(other)].fill(""),
            _ => pieces[*numbers.choose(random).unwrap_or(&at)] = WORDS[..9].choose(random).unwrap(),
        }
    }
    pieces.concat()
}

#[test]
fn damaged_files_are_read_or_refused() {
    let rounds = std::env::var("RHOMAP_MUTATIONS").map_or(150, |rounds| rounds.parse().unwrap());
    let (mut random, mut accepted, samples) = (Xoshiro256PlusPlus::seed_from_u64(1), 0, samples());
    for (name, sample) in &samples {
        load_with(name, sample.as_str(), &ReadOptions::default()).unwrap();
        for _ in 0..rounds {
            let text = mutate(sample, &mut random);
            let outcome = std::panic::catch_unwind(|| {
                let machine = load_with(name, text.as_str(), &ReadOptions::default()).ok()?.machine;
                assert!(!machine.distance(0, machine.slot_count() as u32 - 1).is_nan());
                Some((rhomap::report::machine(&machine), write_json(&machine).unwrap()))
            });
            accepted += usize::from(outcome.unwrap_or_else(|_| panic!("{name}:\n{text}")).is_some());
        }
    }
    assert!(accepted > rounds * samples.len() / 20, "only {accepted} got past the syntax");
}
