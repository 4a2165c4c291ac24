//! METIS, Scotch, Matrix Market, dense matrices, GML and Open MPI profiles.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::formats::tasks::read_profiles;
use rhomap::graph::Measure;
use rhomap::with_threads;

use crate::support::{Folder, assert_has, pairs, read, refused};

const PATH: [(u32, u32, f64); 2] = [(0, 1, 5.0), (1, 2, 7.0)];

/// One graph in every format, each with the extension that names it.
pub const SAMPLES: [(&str, &str); 12] = [
    ("g.graph", "% a path\n3 2 011\n1 2 5\n1 1 5 3 7\n1 2 7\n"),
    ("g.grf", "0\n3 4\n0 010\n1 5 1\n2 5 0 7 2\n1 7 1\n"),
    ("g.grf", "0\n3 4 1 111\n10 1 1 5 20\n20 1 2 7 30\n5 10\n30 1 1 7 20\n"),
    ("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 3\n2 1 5\n3 2 7e0\n3 3 9\n"),
    ("g.mtx", "%%MatrixMarket matrix coordinate integer general\n3 3 3\n1 2 2\n2 1 3\n2 3 7\n"),
    ("g.mtx", "%%MatrixMarket matrix array real symmetric\n3 3\n0\n5\n0\n0\n7\n0\n"),
    ("g.csv", "source,target,bytes,messages\n0,1,2,1\n1,0,3,1\n1,2,7,1\n"),
    ("g.csv", "From;To;Weight\n\"a;\"\"x\";b;5,0\nb;c;7\n"),
    ("g.mat", ",a,b,c\na,9,2,0\nb,3,0,7\nc,0,0,0\n"),
    (
        "g.gml",
        "Creator \"x\"\ngraph [ node [ id 4 ] node [ id 9 g [ x 1 ] ] edge [ source 4 target 9 value 5 ]\nedge [ source 9 target 2 weight 7 ] node [ id 2 ] ]",
    ),
    (
        "g.prof",
        "# POINT TO POINT\nE\t0\t1\t5 bytes\t1 msgs sent\t1,0\n# POINT TO POINT\nI\t1\t2\t7 bytes\t1 msgs sent\n# POINT TO POINT\n",
    ),
    ("g.toml", "tasks = ['a', 'b', 'c']\nloads = [1, 1, 1.0]\nedges = [['a', 'b', 5], [2, 1, 7.0, 3]]\n"),
];

#[test]
fn every_format_gives_the_same_graph_however_it_was_saved() {
    for (name, content) in SAMPLES {
        let saved = [
            content.into(),
            content.trim_end().into(),
            format!("\u{feff}{content}"),
            format!("\n{content}\n\n"),
            content.replace('\n', "\r\n"),
            content.replace('\n', "\r"),
            content.replace('\n', " \n\n"),
        ];
        for content in saved {
            assert_eq!(pairs(name, &content), PATH, "{content:?}");
            assert_eq!(pairs("standard input", &content), PATH, "{content:?}");
        }
    }
}

#[test]
fn metis_takes_every_fmt() {
    for (fmt, lead, load) in [("0", "", 1.0), ("10", "4 ", 4.0), ("100", "9 ", 1.0), ("110 2", "9 4 8 ", 4.0)] {
        let graph = read("g.graph", format!("3 2 {fmt}\n{lead}2\n% c\n{lead}3 1\n{lead}2\n")).unwrap();
        assert_eq!(graph.pairs().collect_vec(), [(0, 1, 1.0), (1, 2, 1.0)]);
        assert_eq!(graph.loads(), [load; 3]);
    }
    assert_eq!(pairs("g.graph", "3 2 111 2\n9 4 8 2 5\n9 4 8 3 7 1 5\n9 4 8 2 7\n"), PATH);
}

#[test]
fn a_blank_metis_line_is_a_task_without_neighbours() {
    for content in ["4 1\n3\n\n1\n\n", "4 1\n3\n\n1\n", "4 1\n3\n \n1\n\n\n\n"] {
        let graph = read("g.graph", content).unwrap();
        assert_eq!((graph.task_count(), graph.pairs().collect_vec()), (4, vec![(0, 2, 1.0)]));
    }
    assert_eq!(read("g.graph", "1 0\n").unwrap().task_count(), 1);
    refused("g.graph", "2 1\n\n2\n1\n", "g.graph:4: this line is past the header's 2 vertices (a blank line");
}

#[test]
fn metis_loops_are_dropped_and_repeats_add_up() {
    assert_eq!(pairs("g.graph", "3 2 1\n1 4 2 2 2 3\n1 5 3 7\n2 7\n"), PATH);
}

#[test]
fn faults_are_named_with_their_line() {
    for (name, content, expected) in [
        ("g.graph", "4 2\n2\n3\n4\n1\n", ":2: vertex 1 lists 2, but the edge from 2 back to 1 is missing"),
        ("g.graph", "2 1 1\n% c\n2 5\n1 6\n", ":3: the edge from vertex 1 to 2 weighs 5, but the one back weighs 6"),
        ("g.graph", "2 1 1\n2 -5\n1 -5\n", ":2: an edge's weight is -5.0"),
        ("g.graph", "2 1 1\n2 5\n1 NaN\n", ":3: an edge's weight is NaN"),
        ("g.graph", "2 1 1\n2 5\n1\n", ":3: an edge's weight is missing"),
        ("g.graph", "2 1\n1\n0\n", ":3: neighbour 0 is not among"),
        ("g.graph", "2 5\n2\n1\n", ":1: the header promises 5 edges"),
        ("g.graph", "50000000 0\n\n", ":1: the header promises 50000000 vertices"),
        ("g.graph", "1000000000000 0\n", ":1: 1000000000000 tasks are past the limit"),
        ("g", "9 5\n2\n1 3\n2 4\n", "(the content was taken for the format csv)"),
        ("g.graph", "", ":1: the header's vertex count is missing"),
        ("g.grf", "0\n2 1\n0 000\n1 1\n0\n", ":4: vertex 0 lists 1"),
        ("g.grf", "0\n60000000 0\n0 000\n", ":2: the file is too short"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 1\n", ":3: index 3 is outside"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", ":2: this line promises 2"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "each pair once"),
        ("g.mtx", "%%MatrixMarket matrix coordinate complex general\n", ":1: expected"),
        ("g.mat", "0 1 2\n1 0 2\n", "2 rows of 3 columns"),
        ("g.mat", "0 1\n-1 0\n", ":2: column 1 is -1.0"),
        ("g.mat", ",a,b\nc,0,1\na,1,0\n", ":2: this row is \"c\", but no column is"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1,500\n", "could be 1500 or 1.5"),
        ("g.mat", ",a,b,c\na,0,1,1\nb,1,0,1\n", "2 rows of 3 columns"),
        ("g.grf", "0\n3 2\n0 000\n1 1\n1 0\n", ":2: the header promises 3 vertices, but 2 follow"),
        ("g.prof", "# POINT TO POINT\nE,0,1,5 bytes,1 msgs sent\n", ":2: no line of a profile starts with"),
        ("g.gml", "graph [ node [ id 1 ] ]\nnode [ id 2 ] ]", ":2: this node follows the `]` that ends the graph"),
        ("g.gml", "graph [ node [ id 1\nid 2 ] ]", ":2: `id` is given twice"),
        ("g.gml", "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]", ":3: no node has the id \"2\""),
        ("g.gml", &format!("graph [ {}", "a [ ".repeat(100_000)), "ends before a `]`"),
    ] {
        refused(name, content, expected);
    }
}

#[test]
fn a_matrix_is_told_from_an_edge_list() {
    for content in
        ["3\n0 5 0\n0 0 7\n0 0 0\n", ",0,1,2\n0,0,5,0\n1,0,0,7\n2,0,0,0\n", "rank,0,1,2\n0,0,5,0\n1,0,0,7\n2,0,0,0\n"]
    {
        assert_eq!(pairs("g.csv", content), PATH);
        assert_eq!(read("g.csv", content).unwrap().names(), None);
    }
    assert_eq!(pairs("g.csv", "0,5,0,0,0\n0,0,7,0,0\n0,0,0,0,0\n0,0,0,0,0\n0,0,0,0,0\n"), PATH);
    assert_eq!(pairs("g.mat", "0,1,2\n0,5,0\n0,0,7\n0,0,0\n"), PATH);
    assert_eq!(pairs("g.csv", ",a,b,c,Total\na,0,5,0,5\nb,0,0,7,7\nc,0,0,0,0\nTotal,0,5,7,12\n"), PATH);
    assert_eq!(pairs("g.csv", ",C,A,B\na,0,0,5\nb,7,0,0\nc,0,0,0\n"), PATH);
    assert_eq!(pairs("g.mat", ",a,b,sum\na,0,5,0\nb,0,0,7\nsum,0,0,0\n"), PATH);
    refused("g.csv", "9,5,1\n5,9,2\n1,2,9\n", "could be a matrix or an edge list");
    assert_eq!(read("g.mat", "a b\n0 1\n1 0\n").unwrap().names().unwrap(), ["a", "b"]);
    refused("g.csv", "0,5,1\n5,0,2\n1,2,0\n", "could be a matrix or an edge list");
}

#[test]
fn gml_keeps_ids_attributes_and_direction() {
    let nodes = "node [ id 7 groundTruth 1 load 2 ] node [ id 3 label \"a b\" ] edge [ source 3 target 7 ]";
    let graph = read("g.gml", format!("graph [ directed 1 {nodes} ]")).unwrap();
    assert_eq!(graph.names().unwrap(), ["7", "3"]);
    assert_eq!(graph.loads(), [2.0, 1.0]);
    assert_eq!(graph.attribute("groundtruth").unwrap(), ["1", ""]);
    assert_eq!(graph.attribute("label").unwrap(), ["", "a b"]);
    assert_eq!(graph.flows().unwrap()[0].source, 1);
    assert_eq!(read("g.gml", format!("graph [ {nodes} ]")).unwrap().flows(), None);
}

#[test]
fn profiles_count_each_message_once_and_need_every_rank() {
    let first = "# POINT TO POINT\nE\t0\t1\t10 bytes\t2 msgs sent\t1,1\nI\t0\t1\t5 bytes\t1 msgs sent\n\
                 # OSC\nS\t0\t1\t100 bytes\t1 msgs sent\nR\t0\t1\t7 bytes\t1 msgs sent\n\
                 # COLLECTIVES\nC\t0\t1\t5 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1,2\n";
    let folder = Folder::with(&[("prof.0.prof", first), ("prof.1.prof", "# POINT TO POINT\n"), ("notes.txt", "")]);
    let read = || read_profiles(&folder.path(""), Measure::Bytes);
    assert_has(&read().unwrap_err().to_string(), "the profile of rank 2 is missing");

    folder.write("prof.2.prof", "# POINT TO POINT\n");
    let graph = read().unwrap();
    let flows = graph.flows().unwrap().iter().map(|flow| (flow.source, flow.target, flow.bytes, flow.messages));
    assert_eq!((graph.task_count(), flows.collect_vec()), (3, vec![(0, 1, 115.0, 4.0), (1, 0, 7.0, 1.0)]));

    folder.write("prof.1.prof", first);
    assert_has(&read().unwrap_err().to_string(), "prof.1.prof:2: this is rank 0, in the file of rank 1");
    folder.write("prof.1.prof", "# POINT TO POINT\nE\t1\t0\t10 bytes\t2 msgs sent\t1,");
    assert_has(&read().unwrap_err().to_string(), "prof.1.prof is cut short");
    folder.write("prof.1.prof", "# POINT TO POINT\n");
    folder.write("prof.3.prof", "# POINT TO POINT\n");
    assert_has(&read().unwrap_err().to_string(), "a run with 3 ranks");
    folder.write("older.0.prof", first);
    assert_has(&read().unwrap_err().to_string(), "not of one run");
}

/// Large enough to be cut into several pieces and bands, with numbers of every length.
#[test]
fn large_files_are_read_exactly_on_any_number_of_threads() {
    const TASKS: u32 = 9000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut sums, mut csv) = (BTreeMap::new(), String::new());
    let mut rows = vec![String::new(); TASKS as usize];
    for _ in 0..40_000 {
        let (a, b) = (random.random_range(0..TASKS), random.random_range(0..TASKS));
        let weight = random.random::<u64>() >> random.random_range(0..64);
        if a != b && !sums.contains_key(&(a.min(b), a.max(b))) {
            sums.insert((a.min(b), a.max(b)), weight as f64);
            csv += &format!("{a},{b},{weight}\n{}", if a % 50 == 0 { "\n" } else { "" });
            rows[a as usize] += &format!("{} {weight} ", b + 1);
            rows[b as usize] += &format!("{} {weight} ", a + 1);
        }
    }
    let expected = sums.iter().map(|(&(a, b), &weight)| (a, b, weight)).collect_vec();
    let metis = format!("{TASKS} {} 1\n{}\n", sums.len(), rows.join("\n% a comment\n"));
    let vertex = |row: &String| {
        let arcs = row.split_whitespace().tuples().map(|(other, weight)| format!(" {weight} {other}")).collect_vec();
        format!("{}{}\n", arcs.len(), arcs.concat())
    };
    let scotch = format!("0\n{TASKS} {}\n1 010\n{}", 2 * sums.len(), rows.iter().map(vertex).join(""));
    let nodes = (0..TASKS).map(|task| format!("node [ id {} ]\n", 3 * task)).join("");
    let edge = |(&(a, b), weight)| format!("edge [ source {} target {} weight {weight} ]\n", 3 * a, 3 * b);
    let gml = format!("graph [\n{}{nodes}]\n", sums.iter().map(edge).join(""));
    // In these two, the lines at which threads start lie inside a vertex or a text.
    let (broken_scotch, broken_gml) = (scotch.replace(' ', "\n"), gml.replace(" ]\n", " note \"\nedge [ ]\" ] "));
    let files = [("g.graph", &metis), ("g.csv", &csv), ("g.grf", &scotch), ("g.gml", &gml)];
    let files = files.into_iter().chain([("g.grf", &broken_scotch), ("g.gml", &broken_gml)]);
    for (threads, (name, content)) in [1, 3].into_iter().cartesian_product(files) {
        assert!(with_threads(threads, || Ok(pairs(name, content))).unwrap() == expected, "{name} on {threads}");
    }
    let named =
        csv.lines().filter(|row| !row.is_empty()).map(|row| format!("t{}", row.replacen(',', ",t", 1))).collect_vec();
    let graph = with_threads(3, || read("g.csv", named.join("\n"))).unwrap();
    assert!(graph.names().unwrap().iter().eq(named.iter().flat_map(|row| row.split(',').take(2)).unique()));
    let rank = |task: u32| graph.name(task as usize)[1..].parse::<u32>().unwrap();
    let by_rank = graph.pairs().map(|(a, b, weight)| ((rank(a).min(rank(b)), rank(a).max(rank(b))), weight));
    assert!(by_rank.collect::<BTreeMap<_, _>>() == sums);
    refused("g.csv", &format!("{csv}1,2,x\n"), &format!("g.csv:{}:", csv.lines().count() + 1));
}
