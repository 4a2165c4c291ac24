//! The four commands, as a user runs them.

use serde_json::{Value, json};

const TRIANGLES: &str = "source,target,bytes\na,b,1\nb,c,1\na,c,1\nc,d,1\nd,e,1\ne,f,1\nd,f,1\n";

fn run(arguments: &str, input: &str) -> (Option<i32>, String, String) {
    let output =
        assert_cmd::cargo::cargo_bin_cmd!("rhomap").args(arguments.split(' ')).write_stdin(input).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn json_of(arguments: &str, input: &str) -> Value {
    let (status, output, errors) = run(&format!("{arguments} --format json"), input);
    assert_eq!(status, Some(0), "{errors}");
    serde_json::from_str(&output).unwrap()
}

#[test]
fn each_command_writes_json_a_table_and_a_picture() {
    let spectrum = json_of("spectrum -", "3 2 010\n1 2\n2 1 3\n3 2\n");
    assert_eq!((&spectrum["rho"], &spectrum["potential"][0]), (&json!([1.0, 2.0, 3.0]), &json!(1.0)));
    assert!((spectrum["eigenvalues"][1].as_f64().unwrap() - 1.451416).abs() < 1e-6);
    assert!((spectrum["fiedler"][0].as_f64().unwrap() - 0.747514).abs() < 1e-6);
    assert_eq!(json_of("cut - --source f --target a", TRIANGLES)["st"]["side"], json!(["d", "e", "f"]));
    assert_eq!(json_of("cluster - -k 2 --laplacian symmetric", TRIANGLES)["labels"], json!([0, 0, 0, 1, 1, 1]));
    assert_eq!(json_of("centrality - --raw", TRIANGLES)["betweenness"][0], json!(0.0));
    for (command, cell) in [("spectrum", "0.438447"), ("cut", "a,b,c"), ("cluster", "d,e,f"), ("centrality", "0.7143")]
    {
        assert!(run(&format!("{command} -"), TRIANGLES).1.contains(cell), "{command}");
        let picture = run(&format!("{command} - --format svg"), TRIANGLES).1;
        assert_eq!(roxmltree::Document::parse(&picture).unwrap().root_element().tag_name().name(), "svg");
    }
}

#[test]
fn a_machine_has_a_spectrum() {
    let spectrum = json_of("spectrum --machine -", "torus2D 8 8\n");
    let values: Vec<f64> = serde_json::from_value(spectrum["eigenvalues"].clone()).unwrap();
    assert!((values[4] / values[1] - 1.0).abs() < 1e-9 && (values[5] / values[1] - 2.0).abs() < 1e-9, "{values:?}");
}

#[test]
fn features_are_clustered() {
    assert_eq!(json_of("cluster --features configs/node-benchmarks.csv --labels class", "")["ari"], json!(1.0));
}

#[test]
fn a_disconnected_graph_is_explained() {
    for command in ["spectrum", "cut", "cluster", "centrality"] {
        let (status, _, notes) = run(&format!("{command} -"), "source,target,bytes\n0,1,1\n2,3,1\n");
        assert!(status == Some(0) && notes.contains("2 components"), "{command}: {notes}");
    }
}

#[test]
fn bad_requests_name_their_cause() {
    let requests = [
        ("cluster - -k 7", "from 1 to 6"),
        ("cut - -s a -t z", "no vertex \"z\""),
        ("centrality - --damping 1", "damping"),
    ];
    for (arguments, cause) in requests {
        let (status, _, error) = run(arguments, TRIANGLES);
        assert!(status == Some(2) && error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn a_plan_names_its_floor_and_hubs() {
    let (_, _, summary) = run("plan --pattern star:8 --machine -", "tleaf 2 2 10 4 1\n");
    assert!(summary.contains("is optimal") && summary.contains("0 (100.0%)"), "{summary}");
}
