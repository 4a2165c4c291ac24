use rhomap::spectral::{host_weights, machine_graph};

use crate::{read, repository};

#[test]
fn a_path_of_hosts_has_the_potential_worked_out_by_hand() {
    let host = |cores| format!("[[nodes]]\nhosts = 'n{cores}'\ncores_per_socket = {cores}\n");
    let machine = read("m.toml", &format!("[cost]\nhop = 1\n[network]\nmesh = [3]\n{}", [1, 2, 3].map(host).concat()));
    let expected = [(1.0, 1.0), (2.0, 0.0), (3.0, -1.0 / 3.0)];
    for (weight, (capacity, potential)) in host_weights(&machine).unwrap().iter().zip(expected) {
        assert_eq!((weight.capacity, weight.rho), (capacity, capacity / 6.0));
        assert!((weight.potential - potential).abs() < 1e-12);
    }
}

#[test]
fn rho_is_the_ground_state_on_each_example() {
    for name in ["tree", "torus", "dragonfly"] {
        let machine =
            read("m.toml", &std::fs::read_to_string(repository(&format!("topologies/mixed-{name}.toml"))).unwrap());
        let (graph, weights) = (machine_graph(&machine).unwrap(), host_weights(&machine).unwrap());
        assert!((weights.iter().map(|weight| weight.rho).sum::<f64>() - 1.0).abs() < 1e-12);
        assert!(weights.iter().any(|weight| weight.potential != 0.0));
        for (host, weight) in machine.hosts().iter().zip(weights) {
            let vertex =
                graph.names().unwrap().iter().position(|name| *name == host.name).unwrap_or(host.attachment as usize);
            let rho = graph.loads();
            let laplacian: f64 =
                graph.neighbours(vertex).map(|(other, link)| link * (rho[vertex] - rho[other as usize])).sum();
            assert!((laplacian + weight.potential * rho[vertex]).abs() < 1e-12, "{name}: {}", host.name);
        }
    }
}
