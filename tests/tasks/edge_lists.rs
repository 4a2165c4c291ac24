//! Edge lists as people save them.

use rhomap::formats::Source;
use rhomap::formats::tasks::{Format, ReadOptions, parse, write_edge_list};
use rhomap::graph::Measure;

use crate::support::{assert_has, pairs, read, refused};

#[test]
fn layouts_give_the_clean_result() {
    for content in [
        "0,1,2.5\n1,2,1500\n",
        "0 1 2.5\n  1   2\t1.5e3\n",
        "0\t1\t2.5\t\n1\t2\t1500\t\n",
        "0;1;2,5\n1;2;1.500\n",
        "0 1 2,5\n1 2 1500,0\n",
        "0|1|2.5\n1|2|+1500\n",
        "0, 1, 2.5\n1.0, 2.0, \"1,500\"\n",
        "\"source\",\"target\",\"bytes\"\n\"0\",\"1\",\"2.5\"\n\"1\",\"2\",\"1 500\"\n",
        "Traffic of run 7, March\n\nSRC,DST,Weight\n0,1,2.5\n,,\n1,2,1500\n",
        "Traffic,,\nsource,target,bytes\n0,1,2.5\nsource,target,bytes\n1,2,1500\n",
        "sep=;\nbytes;Target rank;Source rank\n2,5;1;0\n1500;2;1\n",
        ",src_rank,dstRank,note,Bytes sent\n0,0,1,\"two\nlines\",2.5\n1,1,2,,1500\n",
        "# made by numpy\n# bytes source target\n2.5e+00 0.0e+00 1.0e+00\n1.5e+03 1.0e+00 2.0e+00\n",
        "i,j,w\n0,1,2.5\n1,2,1500\n2,2,9\n",
        "von,nach,menge\nrank a,rank b,2.5\nrank b,rank c,1500\n",
        "node1,node2,2.5\nnode2,node3,1500\n",
        "source,target,0\na,b,2.5\nb,c,1500\n",
        ",0,1,2\n0,0,1,2.5\n1,1,2,1500\n2,2,2,0\n3,2,2,0\n",
        "Unnamed: 0,i,j,weight\n0,0,1,2.5\n1,1,2,1500\n",
        "bytes,rank,peer\n2.5,0,1\n1500,1,2\n",
        "2027,run 7\nranks,3\ntarget,bytes,source\n1,2.5,0\n2,1500,1\n",
        "Traffic, March\nBy rank, in bytes\n0;1;2,5\n1;2;1500,0\n",
        "# bytes source target\n# ----\n2.5 0 1\n1500 1 2\n",
        "| source | target | bytes |\n|---|---|--:|\n| 0 | 1 | 2.5 |\n| 1 | 2 | 1500 |\n",
        "source,target,bytes\n0,1,2.5\n1,2,1500\nTotal,,1502.5\n",
        "source,target,bytes\na,b,2.5\nb,sum,1500\nTotal,,1502.5\n",
        "weights,sources,targets\n2.5,0,1\n1500,1,2\n",
        "MB,i,j\n2.5,0,1\n1500,1,2\n",
        "from,to,bytes\na,b,2.5\n\u{feff}from,to,bytes\n\u{feff}b,c,1500\n",
        "# old Mac\r0,1,2.5\r1,2,1500\n",
    ] {
        assert_eq!(pairs("t.csv", content), [(0, 1, 2.5), (1, 2, 1500.0)], "{content:?}");
    }
}

#[test]
fn names_are_numbered_as_they_appear_and_ranks_keep_their_numbers() {
    for content in ["source,target\nz,y\ny,x\n", "z y\ny x\n", "Halo, March\nfrom,to\nz,y\ny,x\n"] {
        let graph = read("t.txt", content).unwrap();
        assert_eq!((graph.names().unwrap().join(""), graph.pair_count()), ("zyx".into(), 2));
    }
    assert_eq!(read("t.csv", "task1,task2\ntask3,task4\n").unwrap().task_count(), 4);
    let graph = read("t.csv", "source,target,bytes\n5,2,1\n").unwrap();
    assert_eq!((graph.task_count(), graph.names()), (6, None));

    let mut options = ReadOptions::default();
    options.format = Some(Format::Names);
    let job = parse(&Source::new("t", "root,1000,1\n1000,007,1\n"), &options).unwrap();
    assert_eq!(job.graph.names().unwrap(), ["root", "1000", "007"]);
}

#[test]
fn doubtful_rows_are_refused() {
    for (rows, expected) in [
        ("0,1,5\n1,2,-1\n", ":3: column 3 is -1.0"),
        ("0,1,NaN\n", ":2: column 3 is NaN"),
        ("0,1,inf\n", ":2: column 3 is inf"),
        ("0,1,5\n1,2\n1,3,5\n", ":3: column 3: a number is missing"),
        ("0,1,5\n1,2,3,500\n1,3,5\n", ":3: this row has 4 cells"),
        ("0,1,3,500\n1,2,3,500\n1,3,5,100\n", ":2: this row has 4 cells"),
        ("0,1,lots\n", ":2: column 3: \"lots\" is not a number"),
        ("0,1,\"1,234\"\n", "could be 1234 or 1.234"),
        ("0,1,5\n1,2x,5\n", ":3: \"2x\" mixes ranks with names"),
        ("O,1,5\n1,2,5\n", ":2: \"O\" mixes ranks with names"),
        ("a,b,5\nb,2,5\n", ":3: \"2\" mixes ranks with names"),
        ("0,1,5\n#N/A,2,5\n", ":3: \"#N/A\" mixes ranks with names"),
        ("0,-1,5\n", ":2: column 2: \"-1\" is not a whole number"),
        ("0,999999999999,5\n", ":2: rank 999999999999 is past the limit"),
        ("'1','0',5\n", ":2: \"'1'\" is a rank in brackets or single quotes"),
        ("a,b,5\nc,,5\n", ":3: column 2: a task is missing"),
        ("a,#b,5\n#b,c,5\n", ":2: a row that starts with the task \"#b\" would be taken for a comment"),
        ("0,1,5\nEnd of run\n1,2,5\n", ":3: \"End of run\" is not a row of traffic"),
        ("a,b,5\n\"c,d,5\n", ":3: a quote is never closed"),
        ("", "no traffic"),
    ] {
        refused("t.csv", &format!("source,target,bytes\n{rows}"), expected);
    }
    refused("t.csv", &",".repeat(300_000), ":1: this row is past the limit of 262144 cells");
    refused("t.csv", "a,b,n/a\nb,c,5\nc,d,5\n", ":1: this row names the task \"b\", but has no number");
    refused("t.csv", "a,b\nb,c,5\nc,d,5\n", ":1: this row names the task \"b\", but has no number");
    refused("t.csv", "source,bytes\n0,1200\n", "needs a source and a target");
    refused("t.csv", "0,1,x\n1,2,5\n2,3,5\n3,4,5\n", ":1: column 3");
    refused("t.csv", "0,1\n1,2,5\n2,3,5\n3,4,5\n", ":1: column 3");
    refused("t.csv", "source,target,bytes sent,bytes received\n0,1,5,5\n", "could be the bytes");
    refused("t.csv", "src_host,src_core,dst,bytes\n0,1,5,5\n", ":1: both \"src_host\" and \"src_core\"");
    refused("t.csv", "source,target,msgs,time\n0,1,5,5\n", ":1: no column is named bytes or weight, but \"time\"");
    refused("t.csv", "source target bytes\n1 0 1 5\n2 1 2 5\n3 2 3 5\n", ":2: this row has 4 cells");
    refused("t.csv", ",1,5\n1,2,5\n2,3,5\n3,4,5\n", ":1: this row could be a header or traffic");
    refused("t.edges", "4 3\n0 1\n1 2\n2 3\n", ":1: this could be traffic, or the numbers of tasks and edges");
    refused("t.edges", "4 4 3\n1 2 5\n2 3 5\n3 4 5\n", ":1: this could be traffic");
    refused("t.tsv", &format!("{}0\t1\t1.250.000\n", "0\t1\t1.500\n".repeat(40)), ":41: column 3");
}

#[test]
fn the_weight_is_bytes_or_messages() {
    let mut options = ReadOptions::default();
    options.weight = Some(Measure::Messages);
    let by_messages = |content: &str| parse(&Source::new("t.csv", content), &options);
    assert_eq!(by_messages("0,1,50,2\n1,0,50,1\n").unwrap().graph.row(0).1, [3.0]);
    assert_has(&by_messages("0,1,50\n").unwrap_err().to_string(), "no message counts");
    assert_eq!(read("t.csv", "from,to,msgs\n0,1,4\n").unwrap().measure(), Measure::Messages);
}

#[test]
fn what_is_written_reads_back() {
    for content in ["0,1,0.1,3\n1,0,1e30,2\n7,7,0,0\n", "from,to,bytes\n\"#a,\"\"b\",c d,5\nidle,idle,0\n"] {
        let graph = read("t.csv", content).unwrap();
        assert_eq!(read("t.csv", write_edge_list(&graph)).unwrap(), graph);
    }
}
