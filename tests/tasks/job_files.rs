//! Job files, and loads from outside the traffic.

use rhomap::formats::tasks::{ReadOptions, read};
use rhomap::graph::Measure;
use rhomap::{Result, TaskGraph};

use crate::support::{Folder, assert_has, refused};

fn with_loads(traffic: &str, loads: &str) -> Result<TaskGraph> {
    let folder = Folder::with(&[("traffic", traffic), ("loads.csv", loads)]);
    let mut options = ReadOptions::default();
    options.loads = Some(folder.path("loads.csv"));
    read(&folder.path("traffic"), &options).map(|job| job.graph)
}

#[test]
fn loads_come_in_order_or_by_task() {
    for loads in [
        "2\n0.5\n3\n",
        "Load\n2\n0.5\n3",
        "2 0.5 3\n",
        "2,3\n0,2\n1,0.5\n",
        "Work;Rank\n2;0\n0,5;1\n3;2\n",
        ",0\n0,2\n1,0.5\n2,3\n",
        ",proc,load\n0,2,3\n1,0,2\n2,1,0.5\n",
        "Host,MPI rank,Compute time (s)\na,2,3\na,0,2\nb,1,0.5\nTotal,,5.5\n",
        "load,note\n2,\n0.5,checked\n3,\n",
    ] {
        for traffic in ["0,1,5\n1,2,5\n", "0,1,5\n"] {
            assert_eq!(with_loads(traffic, loads).unwrap().loads(), [2.0, 0.5, 3.0], "{loads:?}");
        }
    }
    let graph = with_loads("a,b,5\n", "rank,name,load\n1,b,0.5\n2,idle,3\n0,a,2\n,Total,5.5\n").unwrap();
    assert_eq!((graph.names().unwrap().join(" "), graph.loads()), ("a b idle".into(), &[2.0, 0.5, 3.0][..]));
}

#[test]
fn loads_must_fit_the_job() {
    for (traffic, loads, expected) in [
        ("0,2,5\n", "1\n2\n", "loads.csv: 2 loads were given for 3 tasks"),
        ("2 1\n2\n1\n", "1\n2\n3\n", "3 loads were given for 2 tasks"),
        ("0,1,5\n", "rank\n0\n1\n", "expected one load a line"),
        ("0,1,5\n", "rank,load\n0,\n1,\n", "loads.csv:2: column 2: a number is missing"),
        ("0,1,5\n", "1\n-2\n", "loads.csv:2: column 1 is -2.0"),
        ("0,1,5\n", "0,1\n0,2\n", "loads.csv:2: task \"0\" already has a load"),
        ("0,1,5\n", "1,1\n2,2\n", "task \"0\" has no load"),
        ("0,1,5\n", "task,load,load\n0,1,2\n1,1,2\n", "loads.csv:1: both"),
        ("0,2,5\n", "3\n5\n7\n1\n", "the first could be their count"),
        ("0,2,5\n", "5\n7\n1\n13\n", "the last could be their total"),
        ("a,b,5\n", "a,1\nB,2\n", "task \"b\" has no load"),
    ] {
        assert_has(&with_loads(traffic, loads).unwrap_err().to_string(), expected);
    }
}

#[test]
fn paths_are_relative_to_the_job_file_and_options_go_first() {
    let job = "traffic = 'data/t.csv'\nloads = 'data/loads'\nweight = 'messages'\ntasks = 3\n";
    let folder = Folder::with(&[("in/job.toml", job), ("in/data/t.csv", "0,1,50,2\n"), ("in/data/loads", "1\n2\n3\n")]);
    let mut options = ReadOptions::default();
    let graph = read(&folder.path("in/job.toml"), &options).unwrap().graph;
    assert_eq!((graph.loads(), graph.row(0).1), (&[1.0, 2.0, 3.0][..], &[2.0][..]));
    options.weight = Some(Measure::Bytes);
    assert_eq!(read(&folder.path("in/job.toml"), &options).unwrap().graph.row(0).1, [50.0]);

    folder.write("loop.toml", "traffic = 'loop.toml'");
    assert_has(&read(&folder.path("loop.toml"), &options).unwrap_err().to_string(), "cannot be the traffic");
}

#[test]
fn a_table_of_loads_changes_only_the_tasks_that_it_names() {
    let graph = crate::support::read("j.toml", "pattern = 'ring:3'\nloads = { 1 = 2.5 }").unwrap();
    assert_eq!(graph.loads(), [1.0, 2.5, 1.0]);
}

#[test]
fn quoted_ranks_keep_their_numbers() {
    assert_eq!(crate::support::pairs("j.toml", "edges = [['2', '0', 5], [1, '2', 7]]"), [(0, 2, 5.0), (1, 2, 7.0)]);
}

#[test]
fn faults_are_named_with_their_line() {
    for (content, expected) in [
        ("pattern = 'ring:4'\nweigth = 'bytes'", "j.toml:2: unknown field `weigth`"),
        ("\npattern = 'rings:4'", "j.toml:2: cannot read \"rings\""),
        ("edges = [\n[0, 1, 5],\n[1, 2, nan],\n]", "j.toml:3: the traffic is NaN"),
        ("tasks = ['a']\nedges = [['a', 'b']]", "j.toml:2: \"b\" is not among the tasks"),
        ("edges = [['a', 0]]", "j.toml:1: 0 is not among the tasks"),
        ("pattern = 'ring:2'\nloads = [1, -1]", "j.toml:2: a load is -1.0"),
        ("pattern = 'ring:2'\nloads = { 2 = 1 }", "j.toml:2: \"2\" is not among the tasks"),
        ("pattern = 'ring:2'\ntasks = 3", "said to have 3 tasks"),
        ("tasks = 1000000000000", "past the limit"),
        ("pattern = 'ring:2'\nedges = []", "needs one of"),
    ] {
        refused("j.toml", content, expected);
    }
}
