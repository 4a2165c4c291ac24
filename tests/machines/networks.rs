use std::collections::BTreeSet;

use rhomap::machine::{Dragonfly, Network, Wire};

use crate::{assert_refused, host_distances, read};

fn text(network: &str, hosts: &str) -> String {
    format!("[cost]\nhop = 10\nrouter = 7\n[network]\n{network}\n[[nodes]]\nhosts = '{hosts}'\ncores_per_socket = 1\n")
}

fn distances(network: &str, hosts: &str) -> Vec<f64> {
    host_distances(&read("m.toml", &text(network, hosts)))
}

#[test]
fn hosts_fill_a_grid_along_x_first() {
    assert_eq!(distances("mesh = [4, 2]", "n[1-6]"), [10.0, 20.0, 30.0, 10.0, 20.0]);
    assert_eq!(distances("torus = [4, 2]", "n[1-6]"), [10.0, 20.0, 10.0, 10.0, 20.0]);
    assert_eq!(distances("torus = [4]\nhosts_per_router = 2", "n[1-5]"), [7.0, 10.0, 10.0, 20.0]);
    assert_refused("m.toml", &text("torus = [2, 2]", "n[1-5]"), "host \"n5\" finds all 4 routers full");
    assert_refused("m.toml", &text("torus = [100000, 100000]", "n1"), "m.toml:5: a torus or mesh must have");
}

#[test]
fn a_table_can_name_its_router() {
    let at = |router| {
        text("mesh = [4, 3]", "a") + &format!("[[nodes]]\nhosts = 'b[1-2]'\ncores_per_socket = 1\nrouter = {router}")
    };
    assert_eq!(host_distances(&read("m.toml", &at("[3, 2]"))), [50.0, 50.0]);
    assert_eq!(host_distances(&read("m.toml", &at("5"))), [20.0, 20.0]);
    assert_refused("m.toml", &at("[4, 0]"), "no router is at [4, 0]");
}

#[test]
fn links_give_shortest_paths() {
    let links = "links = [{ ends = ['c', 'hub'] }, { ends = ['hub', 'a'] }, { ends = ['a', 'b'], hops = 5 }, { ends = ['b', 'c'] }]";
    assert_eq!(distances(links, "a,b,c"), [30.0, 20.0]);
    assert_refused("m.toml", &text(links, "a,d"), "host \"d\" is not named in the network");
    assert_refused("m.toml", &text(links, "x,y"), "host \"x\" is not named in the network");
}

#[test]
fn a_matrix_is_taken_as_it_is() {
    assert_eq!(distances("distances = [[0, 2.5, 9], [2.5, 0, 1], [9, 1, 0]]", "a,b,c"), [2.5, 9.0]);
    assert_refused("m.toml", &text("distances = [[0, 1], [2, 0]]", "a,b"), "m.toml:5: the distance from 1 to 0 is 2");
    assert_refused("m.toml", &text("distances = [[0, 1], [1]]", "a,b"), "must have 2 distances");
    assert_refused("m.toml", &text("distances = [[0, 1], [1, 0]]", "a"), "2 rows, but hosts for only 1");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("distances.csv");
    std::fs::write(&path, ",c,a,b\nc,0,9,1\na,9,0,4\nb,1,4,0\n").unwrap();
    assert_eq!(distances(&format!("distances = {path:?}"), "a,b,c"), [4.0, 9.0]);
}

#[test]
fn a_dragonfly_joins_every_two_groups_and_spreads_its_global_links() {
    let wire = Wire::default();
    let shape =
        Dragonfly { groups: 5, routers_per_group: 4, global_links: 1, global_hops: 1.0, local: wire, global: wire };
    let links = Network::dragonfly(&shape).unwrap().links().into_owned();
    let global: Vec<[u32; 2]> = links.iter().map(|link| link.ends).filter(|ends| ends[0] / 4 != ends[1] / 4).collect();
    assert_eq!((links.len(), global.len()), (5 * 6 + 10, 10));
    assert_eq!(global.iter().map(|ends| ends.map(|end| end / 4)).collect::<BTreeSet<_>>().len(), 10);
    assert_eq!(global.iter().flatten().collect::<BTreeSet<_>>().len(), 20);

    let found = distances("dragonfly = { groups = 5, routers_per_group = 4 }", "n[1-20]");
    assert_eq!(found[..3], [10.0; 3]);
    assert_eq!(found.into_iter().reduce(f64::max), Some(30.0));
}

#[test]
fn a_grid_has_one_link_for_each_two_neighbours() {
    for target in ["torus3D 4 2 3", "mesh3D 4 2 3", "torus2D 1 5"] {
        let machine = read("m.tgt", target);
        let slots = machine.slot_count() as u32;
        let pairs = (0..slots).flat_map(|a| (a..slots).map(move |b| [a, b]));
        let mut links: Vec<_> = machine
            .network()
            .links()
            .iter()
            .map(|it| [it.ends[0].min(it.ends[1]), it.ends[0].max(it.ends[1])])
            .collect();
        links.sort_unstable();
        assert_eq!(links, pairs.filter(|&[a, b]| machine.distance(a, b) == 1.0).collect::<Vec<_>>());
    }
}
