//! The HTML pages: their figures and users' text. `browser.py` checks their looks and size.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use rhomap::machine::{Host, HostShape};
use rhomap::report::html::{MAX_COMPARED, comparison_page, layout_svg, plan_page};
use rhomap::{Job, Machine, Options, Plan, TaskGraph};

fn machine(names: impl IntoIterator<Item = String>, cores: u32) -> Machine {
    Machine::flat(names.into_iter().map(|name| Host::new(name, HostShape::uniform(1, cores, 1.0))).collect()).unwrap()
}

fn scored(job: &Job, machine: &Machine, slots: Vec<u32>) -> Plan {
    rhomap::evaluate(job, machine, slots.into(), &Options::default()).unwrap()
}

fn page(job: &Job, machine: &Machine, slots: Vec<u32>) -> String {
    plan_page(job, machine, &scored(job, machine, slots), &Options::default()).unwrap()
}

/// Two heavy pairs, which block order parts.
fn crossed() -> TaskGraph {
    TaskGraph::from_pairs(4, [(0, 2, 100.0), (1, 3, 100.0), (0, 1, 1.0)]).unwrap()
}

/// The squares of each shade in each traffic matrix.
fn matrices(page: &str) -> Vec<Vec<(String, String)>> {
    let drawings = page.split("<svg").filter(|svg| svg.contains("aria-label=\"Traffic between"));
    let squares = |svg: &str| {
        let text = format!("<svg{}</svg>", svg.split("</svg>").next().unwrap());
        let svg = roxmltree::Document::parse(&text).unwrap();
        svg.descendants()
            .filter_map(|path| Some((path.attribute("class")?.into(), path.attribute("d")?.into())))
            .collect()
    };
    drawings.map(squares).collect()
}

#[test]
fn a_page_shows_the_traffic_before_and_after() {
    let page = page(&crossed().into(), &machine(["a", "b"].map(String::from), 2), vec![0, 2, 1, 3]);
    // 200 × 1 + 1 × 20, against 200 × 20 + 1 × 1.
    assert!(page.contains("<strong>220</strong>") && page.contains("which costs 4,001") && page.contains("−94.5%"));
    let (near, far) = ("M1 0h1M0 1h1M3 2h1M2 3h1", "M2 0h1M3 1h1M0 2h1M1 3h1");
    let heaviest: Vec<_> = matrices(&page).into_iter().map(|mut shades| shades.pop().unwrap()).collect();
    assert_eq!(heaviest, [near, far, near].map(|squares| ("s7".into(), squares.into())));
    assert!(page.contains("NIC a → switch"), "links are routed even without bandwidths");
}

#[test]
fn names_stay_text() {
    let name = |index: usize| format!("</title><script>\"&{index}");
    let (graph, machine) = (crossed().with_names((0..4).map(name).collect()).unwrap(), machine((0..2).map(name), 2));
    let drawing = layout_svg(&graph, &[[0.5; 2]; 4], &[0; 4]);
    let drawing = roxmltree::Document::parse(&drawing).unwrap();
    assert!(drawing.descendants().any(|node| node.text() == Some(&format!("{}, group 0", name(3)))));
    let job = Job::from(graph);
    let plan = scored(&job, &machine, vec![0, 1, 2, 3]);
    let page = comparison_page(&job, &machine, &[(&name(7), &plan), (&name(8), &plan)], &Options::default()).unwrap();
    assert!(!page.contains("<script") && page.contains("&lt;/title&gt;&lt;script&gt;&quot;&amp;8"));
}

#[test]
fn jobs_without_traffic_or_load_have_pages() {
    let machine = machine(["a".into()], 2);
    for (tasks, load) in [(1, 1.0), (2, 0.0), (5, 1.0)] {
        let graph = TaskGraph::from_pairs(tasks, []).unwrap().with_loads(vec![load; tasks]).unwrap();
        let page = page(&graph.into(), &machine, (0..tasks as u32).map(|task| task % 2).collect());
        assert!(page.contains("No traffic is routed") && !page.contains("NaN"), "{tasks} tasks");
    }
}

#[test]
fn a_comparison_has_a_limit() {
    let (job, machine) = (Job::from(crossed()), machine(["a".into()], 4));
    let plan = scored(&job, &machine, vec![0, 1, 2, 3]);
    let compare = |count| comparison_page(&job, &machine, &vec![("plan", &plan); count], &Options::default());
    assert_eq!(matrices(&compare(MAX_COMPARED).unwrap()).len(), MAX_COMPARED + 2);
    assert!(compare(MAX_COMPARED + 1).is_err() && compare(0).is_err());
}

#[test]
fn eval_compares_placements_as_a_table_or_a_page() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("job.csv", "source,target,bytes\n0,2,100\n1,3,100\n0,1,1\n"),
        ("machine.toml", "[[nodes]]\nhosts = \"n[1-2]\"\nsockets = 1\ncores_per_socket = 2\n"),
        ("good.map", "0\n2\n1\n3\n"),
        ("shared.map", "0\n0\n2\n3\n"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let eval = |more: &[&str]| {
        let arguments = "eval job.csv --machine machine.toml --placement good.map --placement shared.map".split(' ');
        cargo_bin_cmd!("rhomap").current_dir(&folder).args(arguments).args(more).assert()
    };
    let table = String::from_utf8(eval(&[]).success().get_output().stdout.clone()).unwrap();
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().take(3).collect()).collect();
    assert_eq!(rows[1..], [["good.map", "220", "1.000x"], ["shared.map", "4,000", "18.182x"]]);
    eval(&["--output", "both.html"]).success();
    let page = fs::read_to_string(folder.path().join("both.html")).unwrap();
    assert!(matrices(&page).len() == 4 && page.contains("cost 4,000, breaks the limits"));
    eval(&["--format", "rankfile"]).code(2);
}
