"""Checks the analysis commands on random graphs against NetworkX, SciPy and scikit-learn: cross_check.py RHOMAP."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from numpy.testing import assert_allclose
from scipy import linalg
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score


def rhomap(*arguments):
    return json.loads(subprocess.check_output([sys.argv[1], "-q", *map(str, arguments), "--format", "json"]))


def saved(name, values):
    np.savetxt(FOLDER / name, values, delimiter=",")
    return FOLDER / name


def as_gml(graph):
    nx.write_gml(graph, FOLDER / "graph.gml")
    return FOLDER / "graph.gml"


def random_graphs(random):
    shapes = [
        nx.gnm_random_graph(25, 60, seed=1),
        nx.gnm_random_graph(90, 110, seed=2),
        nx.barabasi_albert_graph(150, 2, seed=3),
        nx.random_geometric_graph(260, 0.12, seed=4),
        nx.grid_2d_graph(9, 11),
        nx.connected_caveman_graph(8, 9),
    ]
    # Powers of two give paths of exactly equal length.
    weights = [lambda: 10 ** random.uniform(0, 4), lambda: 2.0 ** random.integers(3), lambda: 1.0]
    for index, shape in enumerate(shapes + shapes[:3]):
        graph = nx.Graph()
        graph.add_nodes_from((vertex, {"load": random.uniform(1, 4)}) for vertex in range(len(shape)))
        for a, b in nx.convert_node_labels_to_integers(shape).edges:
            weight = float(weights[(index + index // 6) % 3]())
            graph.add_edge(a, b, weight=weight, length=1 / weight)
        yield graph


def check_spectra(graph, path, random):
    weights, rho = nx.to_numpy_array(graph), np.array([load for _, load in graph.nodes("load")])
    plain, symmetric = nx.laplacian_matrix(graph).toarray(), nx.normalized_laplacian_matrix(graph).toarray()
    potential = random.normal(size=len(graph))
    matrices = {
        ("--laplacian", "literal"): np.diag(weights @ rho / rho) - weights,
        ("--laplacian", "compensated"): plain / np.sqrt(np.outer(rho, rho)),
        ("--laplacian", "plain"): plain,
        ("--laplacian", "symmetric"): symmetric,
        ("--laplacian", "random-walk"): plain / np.maximum(weights.sum(axis=1), 1e-300)[:, None],
        ("--potential", saved("potential.txt", potential)): plain + np.diag(potential),
    }
    for arguments, matrix in matrices.items():
        found, noise = rhomap("spectrum", path, *arguments, "--count", 4), 1e-11 * abs(matrix).max()
        values, fiedler = found["eigenvalues"], np.array(found["fiedler"])
        assert found["converged"]
        assert_allclose(values, linalg.eigvalsh(symmetric if "random-walk" in arguments else matrix)[:4], 1e-8, noise)
        assert_allclose(matrix @ fiedler, values[1] * fiedler, atol=1e4 * noise)
        assert_allclose(found["potential"], matrix.sum(axis=1), atol=noise)


def check_cuts(graph, path):
    last = len(graph) - 1
    found = rhomap("cut", path, "--source", 0, "--target", last)
    assert_allclose(found["st"]["cut"], nx.minimum_cut_value(graph, 0, last, capacity="weight"))
    assert_allclose(found["minimum"]["cut"], nx.stoer_wagner(graph)[0] if nx.is_connected(graph) else 0)
    for method in ("sign", "median", "gap", "sweep", "minimum", "st"):
        assert_allclose(
            found[method]["cut"], nx.cut_size(graph, list(map(int, found[method]["side"])), weight="weight")
        )


def check_centralities(graph, path):
    found = rhomap("centrality", path)
    expected = {
        "degree": dict(graph.degree(weight="weight")),
        "closeness": nx.closeness_centrality(graph, distance="length"),
        "betweenness": nx.betweenness_centrality(graph, weight="length"),
        "pagerank": nx.pagerank(graph, tol=1e-14, max_iter=1000),
        "eigenvector": dict(enumerate(abs(linalg.eigh(nx.to_numpy_array(graph))[1][:, -1]))),
    }
    for score, values in expected.items():
        assert_allclose(found[score], [values[vertex] for vertex in graph], 1e-7, 1e-7, err_msg=score)
    assert_allclose(rhomap("centrality", path, "--only", "closeness")["closeness"], found["closeness"])


def check_directed_pagerank():
    graph = nx.gnm_random_graph(40, 90, seed=5, directed=True)
    found = rhomap("centrality", as_gml(graph), "--directed", "--damping", 0.7)["pagerank"]
    assert_allclose(found, list(nx.pagerank(graph, 0.7, tol=1e-14, max_iter=1000).values()), 1e-7)


def check_clusters(random):
    graph = nx.Graph(nx.planted_partition_graph(5, 30, 0.45, 0.03, seed=6).edges)
    graph = nx.from_numpy_array(nx.to_numpy_array(graph, sorted(graph)))
    expected = SpectralClustering(5, affinity="precomputed", random_state=0).fit_predict(nx.to_numpy_array(graph))
    known = np.where(random.random(150) < 0.3, random.integers(7, size=150), expected)
    for laplacian in ("plain", "random-walk", "symmetric", "compensated", "literal"):
        found = rhomap("cluster", as_gml(graph), "--laplacian", laplacian, "--labels", saved("known.txt", known))
        assert adjusted_rand_score(expected, found["labels"]) == 1, laplacian
        assert_allclose(found["ari"], adjusted_rand_score(known, found["labels"]))


def check_features():
    moons = make_moons(200, noise=0.05, random_state=0)[0]
    blobs = make_blobs(120, 5, centers=4, random_state=0)[0]
    cases = [
        (moons, ["-k", 2], SpectralClustering(2, affinity="nearest_neighbors")),
        (moons, ["-k", 2, "--graph", "full", "--sigma", 0.1], SpectralClustering(2, gamma=50)),
        (blobs, ["--epsilon", 4], SpectralClustering(4, gamma=0.1)),
        (blobs, ["-k", 4, "--similarity", "cosine"], SpectralClustering(4, gamma=0.1)),
        (blobs, [], SpectralClustering(4, gamma=0.1)),
    ]
    for points, arguments, model in cases:
        found = rhomap("cluster", "--features", saved("points.csv", points), *arguments)["labels"]
        assert adjusted_rand_score(model.set_params(random_state=0).fit_predict(points), found) == 1, arguments


with tempfile.TemporaryDirectory() as folder:
    FOLDER = Path(folder)
    generator = np.random.default_rng(0)
    for each in random_graphs(generator):
        file = as_gml(each)
        check_spectra(each, file, generator)
        check_cuts(each, file)
        check_centralities(each, file)
    check_directed_pagerank()
    check_clusters(generator)
    check_features()
print("the analysis agrees with NetworkX, SciPy and scikit-learn")
