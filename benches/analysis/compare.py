"""Times rhomap beside SciPy, PyAMG, scikit-learn and igraph, on one thread each, and prints Markdown rows.

    OMP_NUM_THREADS=1 python benches/analysis/compare.py [eigenvectors|clustering|paths] [--only TEXT]

Needs numpy, scipy, pyamg, scikit-learn, networkx and igraph. Reading the graph is not timed on either side.
"""

import argparse
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import graphs
import igraph
import numpy as np
import pyamg
from graphs import Array, Matrix
from scipy import io, sparse
from scipy.sparse.linalg import eigsh, lobpcg
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

SECONDS_PER_JOB = 0.3
TOLERANCE = 1e-6
# Past this size, factors of graphs without small cuts take minutes.
LARGEST_FACTORED = 5000


def build() -> str:
    command = ["cargo", "bench", "--locked", "--bench", "analysis", "--no-run", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    return next(str(line["executable"]) for line in messages if line.get("target", {}).get("kind") == ["bench"])


def ours(program: str, job: str, graph: Matrix, parameter: int = 0) -> tuple[float, list[Array]]:
    with tempfile.NamedTemporaryFile(suffix=".mtx") as file:
        io.mmwrite(file.name, graph, symmetry="symmetric")
        result = json.loads(subprocess.check_output([program, job, file.name, str(parameter)]))
    return result["seconds"], [np.array(values) for values in result["values"]]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began, least = time.perf_counter(), float("inf")
    while True:
        start = time.perf_counter()
        result = work()
        least = min(least, time.perf_counter() - start)
        if time.perf_counter() - began > SECONDS_PER_JOB:
            return least, result


def can_factor(name: str, graph: Matrix) -> bool:
    return graph.shape[0] <= LARGEST_FACTORED or not name.startswith(("power law", "planted", "grid 50x45x40"))


def with_pyamg(matrix: Matrix, count: int, fiedler_value: float) -> tuple[Array, Array]:
    """Is told the Fiedler value, since its tolerance is absolute."""
    size = matrix.shape[0]
    shifted = sparse.csr_matrix(matrix + 1e-3 * fiedler_value * sparse.eye(size))
    inverse = pyamg.smoothed_aggregation_solver(shifted).aspreconditioner()
    start = np.random.default_rng(0).normal(size=(size, count - 1))
    ground = np.ones((size, 1))
    found = lobpcg(matrix, start, M=inverse, Y=ground, tol=TOLERANCE * fiedler_value, maxiter=2000, largest=False)
    return found[0], found[1]


def residual(matrix: Matrix, values: Array, vectors: Array) -> float:
    """The largest, as a share of its eigenvalue, with the zero left out."""
    kept = values > 1e-6 * values.max()
    return float((np.linalg.norm(matrix @ vectors - vectors * values, axis=0)[kept] / values[kept]).max())


def eigenvectors(program: str, name: str) -> None:
    graph = graphs.FOR_EIGENVECTORS[name]()
    matrix: Matrix = sparse.csc_array(sparse.diags_array(graph.sum(axis=1)) - graph)
    for count in (2, 8):
        seconds, (values, *vectors) = ours(program, "eigenvectors", graph, count)
        rivals = {}
        if graph.shape[0] > 5 * count:
            rivals["lobpcg"] = timed(partial(with_pyamg, matrix.tocsr(), count, values[1]))
        if can_factor(name, graph):
            rivals["eigsh"] = timed(partial(eigsh, matrix, count, sigma=-values[1] / 100, tol=TOLERANCE))
        notes = [f"residual {residual(matrix, values, np.array(vectors).T):.0e}"]
        notes += [f"{rival} {residual(matrix, *found):.0e}" for rival, (_, found) in rivals.items()]
        assert any(np.isclose(found[0].max(), values[-1], rtol=1e-5) for _, found in rivals.values()), name
        show(f"{name}, {count} pairs", seconds, {rival: took for rival, (took, _) in rivals.items()}, notes)


def clustering(program: str, name: str) -> None:
    graph, classes = graphs.FOR_CLUSTERING[name]()
    count = int(classes.max()) + 1
    seconds, (labels,) = ours(program, "clustering", graph, count)
    score = adjusted_rand_score(classes, labels)
    rivals, notes = {}, [f"ARI {score:.3f}"]
    for solver in ["arpack"] * can_factor(name, graph) + ["lobpcg", "amg"]:
        model = SpectralClustering(count, affinity="precomputed", eigen_solver=solver, random_state=0)
        took, found = timed(partial(model.fit_predict, sparse.csr_matrix(graph)))
        notes.append(f"{solver} {adjusted_rand_score(classes, found):.3f}")
        if adjusted_rand_score(classes, found) >= score - 0.02:
            rivals[solver] = took
    show(name, seconds, rivals, notes)


def paths(program: str, name: str) -> None:
    graph = graphs.FOR_PATHS[name]()
    half = sparse.triu(graph).tocoo()
    rival = igraph.Graph(graph.shape[0], np.stack([half.row, half.col], axis=1).tolist())
    lengths = (1 / half.data).tolist() if name.startswith("weighted") else None
    calls = {"betweenness": rival.betweenness, "closeness": partial(rival.closeness, normalized=False)}
    for score, call in calls.items():
        seconds, (values,) = ours(program, score, graph)
        took, expected = timed(partial(call, weights=lengths))
        assert np.allclose(values, expected, rtol=1e-9), name
        show(f"{name}, {score}", seconds, {"igraph": took}, [])


def show(name: str, seconds: float, rivals: dict[str, float], notes: list[str]) -> None:
    best = min(rivals, key=rivals.__getitem__)
    cells = [name, f"{1e3 * seconds:.3g}", f"{1e3 * rivals[best]:.3g} ({best})", f"{rivals[best] / seconds:.1f}"]
    print("|", " | ".join([*cells, ", ".join(notes)]), "|", flush=True)


def main() -> None:
    suites: dict[str, tuple[Callable[[str, str], None], list[str]]] = {
        "eigenvectors": (eigenvectors, list(graphs.FOR_EIGENVECTORS)),
        "clustering": (clustering, list(graphs.FOR_CLUSTERING)),
        "paths": (paths, list(graphs.FOR_PATHS)),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=suites)
    parser.add_argument("--only", default="", help="only graphs whose name holds this")
    parser.add_argument("--program", help="the built benchmark, in place of building it")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    program = arguments.program or build()
    print("| Case | rhomap, ms | Best rival, ms | Times faster | Accuracy |\n|---|---|---|---|---|")
    for compare, names in [suites[arguments.suite]] if arguments.suite else suites.values():
        for name in names:
            if arguments.only in name:
                compare(program, name)


if __name__ == "__main__":
    main()
