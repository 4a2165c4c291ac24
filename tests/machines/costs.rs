use rhomap::machine::Costs;

use crate::read;

fn costs(head: &str, node_keys: &str) -> Costs {
    read("m.toml", &format!("{head}\n[[nodes]]\nhosts = 'n[1-2]'\ncores_per_socket = 2\n{node_keys}")).costs().clone()
}

#[test]
fn missing_costs_stay_in_order_with_given_ones() {
    let inside = |it: &Costs| [it.core, it.cache, it.numa, it.socket, it.node];
    for value in [0.001, 0.6, 1.0, 4.0, 15.0, 20.0, 5000.0] {
        for key in ["core", "cache", "numa", "socket", "node", "switch", "router", "hop"] {
            let given = format!("[cost]\n{key} = {value}");
            let (tree, torus) = (costs(&given, ""), costs(&format!("{given}\n[network]\ntorus = [2]"), ""));
            for chain in [
                [&inside(&tree)[..], &[0, 1, 2].map(|at| tree.at_switch(at))],
                [&inside(&torus), &[torus.router, torus.hop]],
            ] {
                assert!(chain.concat().is_sorted_by(|a, b| a < b), "{given}: {chain:?}");
            }
        }
    }
    assert!(costs("[network]\ndistances = [[0, 1], [1, 0]]", "").router < 1.0);
}

#[test]
fn defaults_that_are_in_order_stay() {
    assert_eq!(costs("", ""), Costs::default());
    assert_eq!(costs("[cost]\nnode = 6", ""), Costs { node: 6.0, ..Costs::default() });
}

#[test]
fn costs_follow_from_wires_only_if_none_is_given() {
    let node = "memory_bandwidth = '200 GB/s'\nnic_bandwidth = '100 Gbit/s'";
    // A NIC is 16 times as slow as memory, and is crossed twice; an uplink or link is 4 times as slow.
    let network = "[network]\nbandwidth = '400 Gbit/s'";
    assert_eq!(costs(network, &format!("{node}\nswitch = 'top/leaf'")).switch, [36.0, 44.0]);
    let torus = costs(&format!("{network}\ntorus = [2]"), node);
    assert_eq!((torus.router, torus.hop), (36.0, 40.0));
    assert!(costs("", &format!("{node}\nnic_latency = '2 us'")).switch[0] > 36.0);
    assert_eq!(costs("[cost]\nsocket = 1", node), Costs::default());
}
