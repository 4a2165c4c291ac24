//! Similarity graphs, their tables, and the classes found in them.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::analysis::{self, ClusterOptions, Features, Neighbourhood, Similarity, SimilarityOptions};
use rhomap::formats::Source;
use rhomap::formats::vertex_table::{read_features, read_labels, read_potential};

use crate::graphs::{assert_near, from_one};

#[test]
fn neighbourhoods_match_a_scan_of_all_pairs() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let points = (0..120).map(|_| [(); 3].map(|()| random.random::<f64>())).collect_vec();
    let features = Features::new(points.as_flattened().into(), 3, None).unwrap();
    let square =
        |a: u32, b: u32| (0..3).map(|axis| (points[a as usize][axis] - points[b as usize][axis]).powi(2)).sum::<f64>();
    let is_near = |a, b| (0..120).filter(|&other| square(a, other) < square(a, b)).count() <= 4;
    let mut options = SimilarityOptions::default();
    (options.neighbours, options.sigma, options.epsilon) = (4, Some(0.5), Some(0.2));
    for graph in [Neighbourhood::Nearest, Neighbourhood::Epsilon, Neighbourhood::Full] {
        options.graph = Some(graph);
        let expected = (0..120).tuple_combinations().filter_map(|(a, b)| match graph {
            Neighbourhood::Epsilon => (square(a, b) < 0.04).then_some((a, b, 1.0)),
            Neighbourhood::Nearest if !is_near(a, b) && !is_near(b, a) => None,
            _ => Some((a, b, (-2.0 * square(a, b)).exp())),
        });
        assert_eq!(
            analysis::similarity_graph(&features, &options).unwrap().pairs().collect_vec(),
            expected.collect_vec()
        );
    }
}

#[test]
fn the_cosine_ignores_length_and_opposites() {
    let features = Features::new(vec![1.0, 0.0, 3.0, 4.0, -2.0, 0.0], 2, None).unwrap();
    let mut options = SimilarityOptions::default();
    (options.similarity, options.scaled) = (Similarity::Cosine, Some(false));
    let pairs = analysis::similarity_graph(&features, &options).unwrap().pairs().collect_vec();
    assert_near(&pairs.iter().map(|pair| pair.2).collect_vec(), &[0.6], 1e-12);
}

#[test]
fn node_classes_are_found_without_being_counted() {
    let source = Source::read("configs/node-benchmarks.csv".as_ref()).unwrap();
    let (features, classes) = read_features(&source, Some("class")).unwrap();
    let (mut similarity, mut options) = (SimilarityOptions::default(), ClusterOptions::default());
    options.labels = classes;
    for graph in [Neighbourhood::Nearest, Neighbourhood::Full] {
        similarity.graph = Some(graph);
        let found = analysis::cluster(&analysis::similarity_graph(&features, &similarity).unwrap(), &options).unwrap();
        assert_eq!((found.k, found.ari), (4, Some(1.0)));
    }
}

#[test]
fn equal_rows_form_one_class() {
    let features =
        Features::new((0..90).map(|row| if row < 3 { 7.0 } else { f64::from(row % 2) }).collect(), 1, None).unwrap();
    let graph = analysis::similarity_graph(&features, &SimilarityOptions::default()).unwrap();
    assert_eq!(analysis::cluster(&graph, &ClusterOptions::default()).unwrap().sizes, [3, 44, 43]);
}

#[test]
fn a_full_graph_past_the_limit_is_refused() {
    let mut options = SimilarityOptions::default();
    options.graph = Some(Neighbourhood::Full);
    let error = analysis::similarity_graph(&Features::new(vec![1.0; 9000], 1, None).unwrap(), &options).unwrap_err();
    assert!(error.to_string().contains("limit"));
}

#[test]
fn a_tiny_class_among_thousands_is_not_lost_to_sampling() {
    let ring = |first: u32, size: u32| {
        (0..size).flat_map(move |i| [1, 37].map(|step| (first + i, first + (i + step) % size, 1.0)))
    };
    let pairs = ring(0, 2000).chain(ring(2000, 2000)).chain(ring(4000, 3)).chain([(0, 2000, 1e-3), (5, 4000, 1e-5)]);
    let mut options = ClusterOptions::default();
    options.k = Some(3);
    let found = analysis::cluster(&rhomap::TaskGraph::from_pairs(4003, pairs).unwrap(), &options).unwrap();
    assert_eq!(found.sizes, [2000, 2000, 3]);
}

#[test]
fn the_rand_index_has_its_published_values() {
    let index = |known: &[u8], found: &[u8]| analysis::adjusted_rand_index(known, found).unwrap();
    let found =
        [index(&[0, 0, 1, 1], &[1, 1, 0, 0]), index(&[0, 0, 1, 2], &[0, 0, 1, 1]), index(&[0, 0, 1, 1], &[0, 1, 0, 1])];
    assert_near(&found, &[1.0, 4.0 / 7.0, -0.5], 1e-12);
}

#[test]
fn tables_are_read_in_order_or_by_vertex() {
    let (graph, file) = (from_one(3, &[(1, 2)]), |text: &str| Source::new("table.csv", text));
    assert_eq!(read_potential(&file("-1\n2.5\n0\n"), &graph).unwrap(), [-1.0, 2.5, 0.0]);
    assert_eq!(read_labels(&file("Rank;Class\r\n2;b\r\n0;a\r\n1;A\r\n"), &graph).unwrap(), ["a", "a", "b"]);
    assert_eq!(read_labels(&file("0,a\n1,b\n"), &graph).unwrap_err().to_string(), "table.csv: task \"2\" has no label");
    let features = |text| format!("{:?}", read_features(&file(text), None).unwrap().0);
    assert_eq!(features("Unnamed: 0,host,x\n0,a,1\n1,b,5\n,Total,6\n"), features("host,x\na,1\nb,5\n"));
    assert!(read_features(&file("host,flops,use\na,1,95%\nb,3,40%\n"), None).is_err());
    assert!(read_features(&file("host,flops,speed\na,1,2 GB/s\nb,3,4 GB/s\n"), None).is_err());
    let gap = read_features(&file("host,flops,bytes\na,1,2\nb,n/a,3\nc,2,2\n"), None).unwrap_err();
    assert!(gap.to_string().starts_with("table.csv:3: column 2"), "{gap}");
}
