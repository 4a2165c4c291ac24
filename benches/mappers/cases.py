"""The benchmark's cases: captured MPI traffic, public meshes and generated graphs."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pymetis
import scipy.sparse as sp
from model import Graph, Machine, Nodes, Torus, Tree
from scipy.spatial import cKDTree

HERE = Path(__file__).resolve().parent
# Third-party data is not kept here: see README.md.
DATA = Path(os.environ.get("RHOMAP_DATA", HERE / "data"))
TRAFFIC = DATA / "traffic"
PEPTIDE = HERE / "traffic" / "lammps-pppm-256.csv.gz"
DROPLET = HERE.parent.parent / "configs" / "lammps-rcb-240.csv"
MESHES = Path("/usr/share/doc/libmetis-dev/examples/graphs")
Cases = dict[str, Callable[[], tuple[Graph, Machine]]]


def captured(path: Path) -> Graph:
    """Rescaled so that costs fit the 32-bit integers of the peers."""
    sender, receiver, size = np.loadtxt(path, delimiter=",", skiprows=1, dtype=np.int64, usecols=(0, 1, 2)).T
    return Graph.from_edges(sender.max() + 1, sender, receiver, np.ceil(np.maximum(size, 1) * 4e6 / size.sum()))


def mesh(name: str) -> Graph:
    return Graph.from_metis(MESHES / f"{name}.graph")


def stencil(dims: tuple[int, int, int], corners: bool = False) -> Graph:
    """Periodic halo exchange; with corners, faces weigh 16, edges 4 and corners 1."""
    ranks = np.arange(np.prod(dims)).reshape(dims)
    steps = [s for s in itertools.product((-1, 0, 1), repeat=3) if s > (0, 0, 0)]
    steps = [s for s in steps if corners or np.count_nonzero(s) == 1]
    to = np.concatenate([np.roll(ranks, s, (0, 1, 2)).ravel() for s in steps])
    weights = np.array([4 ** (3 - np.count_nonzero(s)) if corners else 1 for s in steps])
    return Graph.from_edges(ranks.size, np.tile(ranks.ravel(), len(steps)), to, np.repeat(weights, ranks.size))


def geometric(n: int, seed: int) -> Graph:
    points = np.random.default_rng(seed).random((n, 2))
    points = points[np.lexsort((points[:, 0], np.floor(points[:, 1] * np.sqrt(n) / 4)))]
    u, v = cKDTree(points).query_pairs(0.55 * np.sqrt(np.log(n) / n), output_type="ndarray").T
    return Graph.from_edges(n, u, v, np.ones(len(u)))


def services(n: int, seed: int) -> Graph:
    """Communities of 100 tasks, with one call in five going to a popular hub."""
    rng = np.random.default_rng(seed)
    u = np.repeat(np.arange(n), 4)
    near = np.minimum(u // 100 * 100 + rng.integers(0, 100, len(u)), n - 1)
    hub = rng.permutation(n)[(n * rng.random(len(u)) ** 4).astype(int)]
    v = np.where(rng.random(len(u)) < 0.2, hub, near)
    return shuffled(Graph.from_edges(n, u, v, rng.integers(1, 10, len(u))), seed)


def power_law(n: int, seed: int) -> Graph:
    """Each task calls three earlier ones, mostly the earliest."""
    rng = np.random.default_rng(seed)
    u = np.repeat(np.arange(1, n), 3)
    v = (u * rng.random(len(u)) ** 2).astype(int)
    return shuffled(Graph.from_edges(n, u, v, rng.integers(1, 5, len(u))), seed)


def particles(n: int, seed: int) -> Graph:
    points = np.random.default_rng(seed).random((n, 3))
    u, v = cKDTree(points).query_pairs((2.6 / n) ** (1 / 3), output_type="ndarray").T
    return Graph.from_edges(n, u, v, np.ones(len(u)))


def decomposed(graph: Graph, ranks: int, seed: int) -> Graph:
    """Halo traffic between the subdomains of a mesh, as a solver's ranks would have."""
    t = graph.traffic
    adjacency = pymetis.CSRAdjacency(t.indptr, t.indices)
    part = np.array(pymetis.part_graph(ranks, adjacency, options=pymetis.Options(seed=seed))[1])
    pairs = sp.triu(t).tocoo()
    return Graph.from_edges(ranks, part[pairs.row], part[pairs.col], pairs.data)


def shuffled(graph: Graph, seed: int) -> Graph:
    order = np.random.default_rng(seed).permutation(graph.n)
    return Graph(sp.csr_array(graph.traffic[order][:, order]).sorted_indices(), graph.load[order])


def loaded(graph: Graph, loads: list[int], odds: list[float], seed: int) -> Graph:
    return Graph(graph.traffic, np.random.default_rng(seed).choice(loads, graph.n, p=odds))


def cluster(switches: int, hosts: int, sockets: int, cores: int) -> Tree:
    return Tree([Nodes(s, hosts, sockets, cores) for s in range(switches)], (1, 4, 20, 50))


def literature(hosts: int) -> Tree:
    """Hierarchy 4:8:hosts with distances 1:10:100, the setting of the process-mapping papers."""
    return Tree([Nodes(0, hosts, 8, 4)], (1, 10, 100, 100))


def mixed(*groups: Nodes) -> Tree:
    return Tree(list(groups), (1, 4, 20, 50))


GENERATIONS = mixed(Nodes(0, 6, 2, 6, 1.0), Nodes(1, 3, 2, 12, 1.6), Nodes(1, 1, 1, 8, 1.0), Nodes(2, 2, 1, 32, 2.5))
FRAGMENTS = mixed(Nodes(0, 7, 2, 16), Nodes(1, 2, 2, 16), Nodes(1, 3, 2, 24), Nodes(2, 1, 2, 64), Nodes(3, 5, 1, 32))
TWO_SPEEDS = mixed(Nodes(0, 5, 2, 8, 1.0), Nodes(0, 1, 2, 16, 2.0), Nodes(1, 4, 2, 8, 1.0), Nodes(1, 2, 2, 16, 2.0))

# A name's prefix is its family: one rank per core, many tasks per core, an uneven machine, a torus.
CASES: Cases = {
    "ranks/lammps-pppm-256": lambda: (captured(PEPTIDE), cluster(4, 4, 2, 8)),
    "ranks/lammps-rcb-240": lambda: (captured(DROPLET), cluster(2, 5, 2, 12)),
    "ranks/lulesh-1000": lambda: (captured(TRAFFIC / "lulesh-1000.csv"), cluster(5, 5, 2, 20)),
    "ranks/miniamr-1000": lambda: (captured(TRAFFIC / "miniamr-1000.csv"), cluster(3, 6, 2, 28)),
    "ranks/npb-cg-1024": lambda: (captured(TRAFFIC / "npb-cg-1024.csv"), cluster(4, 4, 2, 32)),
    "ranks/mdual-1536": lambda: (decomposed(mesh("mdual"), 1536, 1), cluster(4, 8, 2, 24)),
    "ranks/stencil27-4096": lambda: (shuffled(stencil((16, 16, 16), True), 1), cluster(8, 8, 2, 32)),
    "ranks/stencil7-32768": lambda: (shuffled(stencil((32, 32, 32)), 1), cluster(16, 16, 2, 64)),
    "tasks/4elt": lambda: (mesh("4elt"), literature(2)),
    "tasks/copter2": lambda: (mesh("copter2"), literature(6)),
    "tasks/mdual": lambda: (mesh("mdual"), literature(4)),
    "tasks/geometric-500k": lambda: (geometric(500_000, 1), literature(5)),
    "tasks/services-20k": lambda: (services(20_000, 1), literature(3)),
    "uneven/copter2": lambda: (mesh("copter2"), GENERATIONS),
    "uneven/geometric-100k": lambda: (loaded(geometric(100_000, 2), [1, 3, 10], [0.7, 0.25, 0.05], 2), GENERATIONS),
    "uneven/mdual-720": lambda: (decomposed(mesh("mdual"), 720, 2), FRAGMENTS),
    "uneven/lammps-rcb-240": lambda: (loaded(captured(DROPLET), [1, 2], [0.7, 0.3], 3), TWO_SPEEDS),
    "torus/stencil7-512": lambda: (shuffled(stencil((8, 8, 8)), 1), Torus((8, 8, 8))),
    "torus/lammps-pppm-256": lambda: (captured(PEPTIDE), Torus((4, 8, 8))),
    "torus/copter2": lambda: (mesh("copter2"), Torus((4, 6, 8))),
    "torus/mixed-4elt": lambda: (mesh("4elt"), Torus((4, 4, 4), (1.0, 1.0, 3.0, 1.0, 2.0))),
    "torus/mixed-copter2": lambda: (mesh("copter2"), Torus((4, 4, 6), (1.0,) * 64 + (2.5,) * 32)),
}

# Other graphs, numberings and machine shapes.
FURTHER: Cases = {
    "ranks/shuffled-pppm-256": lambda: (shuffled(captured(PEPTIDE), 2), cluster(2, 4, 2, 16)),
    "ranks/shuffled-cg-1024": lambda: (shuffled(captured(TRAFFIC / "npb-cg-1024.csv"), 2), cluster(3, 8, 2, 24)),
    "ranks/shuffled-lulesh-1000": lambda: (shuffled(captured(TRAFFIC / "lulesh-1000.csv"), 2), cluster(4, 8, 2, 16)),
    "ranks/shuffled-miniamr-1000": lambda: (shuffled(captured(TRAFFIC / "miniamr-1000.csv"), 2), cluster(2, 8, 2, 32)),
    "ranks/shuffled-mdual-1536": lambda: (shuffled(decomposed(mesh("mdual"), 1536, 1), 2), cluster(4, 8, 2, 24)),
    "ranks/shuffled-copter2-4096": lambda: (shuffled(decomposed(mesh("copter2"), 4096, 1), 2), cluster(8, 16, 2, 16)),
    "tasks/power-law-20k": lambda: (power_law(20_000, 1), literature(4)),
    "tasks/particles-40k": lambda: (particles(40_000, 1), literature(7)),
    "tasks/services-8k": lambda: (services(8_000, 5), literature(8)),
    "uneven/loaded-4elt": lambda: (loaded(mesh("4elt"), [1, 5, 20], [0.8, 0.15, 0.05], 1), FRAGMENTS),
    "uneven/loaded-copter2-230": lambda: (
        loaded(decomposed(mesh("copter2"), 230, 1), [1, 2], [0.65, 0.35], 1),
        TWO_SPEEDS,
    ),
    "torus/shuffled-mdual-512": lambda: (shuffled(decomposed(mesh("mdual"), 512, 1), 2), Torus((8, 8, 8))),
    "torus/shuffled-lulesh-1000": lambda: (shuffled(captured(TRAFFIC / "lulesh-1000.csv"), 2), Torus((8, 8, 16))),
    "torus/shuffled-pppm-256": lambda: (shuffled(captured(PEPTIDE), 2), Torus((4, 4, 16))),
    "torus/lammps-rcb-240": lambda: (captured(DROPLET), Torus((5, 6, 8))),
}
