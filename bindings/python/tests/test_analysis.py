"""The analysis functions, against NetworkX, NumPy and published values."""

import pickle
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import rhomap


@pytest.fixture(scope="module")
def karate():
    """Zachary's club, with its members numbered from 1."""
    return nx.convert_node_labels_to_integers(nx.karate_club_graph(), 1)


def test_spectrum(karate):
    laplacian = nx.laplacian_matrix(karate).toarray()
    found = rhomap.spectrum(karate, laplacian="plain", count=4)
    assert found.eigenvalues == pytest.approx(np.linalg.eigvalsh(laplacian)[:4], abs=1e-8)
    assert laplacian @ found.fiedler == pytest.approx(found.eigenvalues[1] * found.fiedler, abs=1e-6)
    assert found.vertices == list(karate) and pickle.loads(pickle.dumps(found)) == found
    potential = np.arange(34.0)
    expected = np.linalg.eigvalsh(laplacian + np.diag(potential))[:3]
    assert rhomap.spectrum(karate, potential=potential, count=3).eigenvalues == pytest.approx(expected)


def test_a_machine_has_the_command_line_s_spectrum(command):
    path = "topologies/mixed-tree.toml"
    assert rhomap.spectrum(rhomap.Machine(path)) == command("spectrum", "--machine", path)


def test_cuts(karate):
    found = rhomap.cut(karate, between=(1, 34), unweighted=True)
    assert (found.st.cut, found.minimum.cut, found.sign.cut, found.sign.sizes.tolist()) == (10, 1, 10, [15, 19])
    assert nx.cut_size(karate, found.st.side) == 10 and 1 in found.st.side
    with pytest.raises(rhomap.InputError, match="no task 0"):
        rhomap.cut(karate, between=(0, 34))


def test_centrality(karate):
    found = rhomap.centrality(karate)
    alone = rhomap.centrality(karate, only="degree")
    assert np.array_equal(alone.degree, found.degree) and not len(alone.closeness)
    near = nx.Graph((a, b, {"length": 1 / weight}) for a, b, weight in karate.edges(data="weight"))
    for ours, theirs in [
        (found.degree, dict(karate.degree(weight="weight"))),
        (found.closeness, nx.closeness_centrality(near, distance="length")),
        (found.pagerank, nx.pagerank(karate, tol=1e-12)),
        (rhomap.centrality(karate, unweighted=True).betweenness, nx.betweenness_centrality(karate)),
    ]:
        assert dict(zip(found.vertices, ours, strict=True)) == pytest.approx(theirs)


def test_clusters_of_a_graph():
    graph = nx.planted_partition_graph(3, 20, 0.6, 0.02, seed=1)
    found = rhomap.cluster(graph, labels="block")
    assert (found.k, found.ari, found.sizes.tolist()) == (3, 1, [20, 20, 20])
    assert rhomap.adjusted_rand_index(found.labels, np.arange(60) // 20) == 1
    assert rhomap.layout(graph).shape == (60, 2)
    assert ElementTree.fromstring(rhomap.layout_svg(graph, found.labels)).tag.endswith("svg")
    with pytest.raises(rhomap.InputError, match="colour"):
        rhomap.cluster(graph, labels="colour")


def test_clusters_of_features(tmp_path):
    classes = np.arange(60) % 3
    features = np.array([[10, 1], [1, 10], [10, 10]])[classes] + np.random.default_rng(0).normal(0, 0.3, (60, 2))
    assert rhomap.cluster(rhomap.similarity(features), 3, labels=classes).ari == 1
    rows = (f"n{i},{x},{y},type{classes[i]}\n" for i, (x, y) in enumerate(features))
    (tmp_path / "nodes.csv").write_text("host,flops,bandwidth,kind\n" + "".join(rows))
    found = rhomap.cluster(rhomap.similarity(tmp_path / "nodes.csv", labels="kind"), 3, labels="kind")
    assert found.ari == 1 and found.vertices[0] == "n0"
