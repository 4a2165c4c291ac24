"""Seeded graphs for the analysis benchmark, as symmetric sparse matrices."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

Matrix = Any
Array = Any


def from_pairs(size: int, first: Array, second: Array) -> Matrix:
    """Unit weights, without loops or repeats."""
    kept = first != second
    ends = (first[kept].astype(np.int32), second[kept].astype(np.int32))
    half = sparse.coo_array((np.ones(kept.sum()), ends), shape=(size, size))
    return ((half + half.T) > 0).astype(float).tocsr()


def grid(*sides: int) -> Matrix:
    cells = np.arange(np.prod(sides)).reshape(sides)
    ends = [np.concatenate([np.delete(cells, end, axis).ravel() for axis in range(len(sides))]) for end in (-1, 0)]
    return from_pairs(cells.size, ends[0], ends[1])


def nearest(points: Array, count: int) -> Matrix:
    others = KDTree(points).query(points, count + 1)[1]
    return from_pairs(len(points), np.repeat(np.arange(len(points)), count + 1), others.ravel())


def geometric(size: int) -> Matrix:
    """The largest component of random points in a square, each joined to its six nearest."""
    graph = nearest(np.random.default_rng(1).random((size, 2)), 6)
    component = connected_components(graph)[1]
    kept = np.flatnonzero(component == np.bincount(component).argmax())
    return graph[kept][:, kept]


def power_law(size: int) -> Matrix:
    return from_pairs(size, *np.array(nx.barabasi_albert_graph(size, 3, seed=1).edges).T)


def weighted(graph: Matrix) -> Matrix:
    """Weights spread evenly over two orders of magnitude."""
    half = sparse.triu(graph).tocsr()
    half.data = 10 ** (2 * np.random.default_rng(2).random(half.nnz))
    return (half + half.T).tocsr()


def planted(size: int, classes: int) -> tuple[Matrix, Array]:
    """Each vertex picks six partners in its class, and one anywhere."""
    random, vertices = np.random.default_rng(3), np.arange(size)
    inside = random.integers(size // classes, size=6 * size) * classes + np.tile(vertices % classes, 6)
    partners = np.concatenate([inside, random.integers(size, size=size)])
    return from_pairs(size, np.tile(vertices, 7), partners), vertices % classes


def blobs(size: int, classes: int) -> tuple[Matrix, Array]:
    """Overlapping Gaussian clouds on a circle, each point joined to its ten nearest."""
    labels = np.arange(size) % classes
    centres = 0.8 * classes * np.exp(2j * np.pi * labels / classes)
    points = np.stack([centres.real, centres.imag], axis=1) + np.random.default_rng(4).normal(size=(size, 2))
    return nearest(points, 10), labels


FOR_EIGENVECTORS: dict[str, Callable[[], Matrix]] = {
    "karate club": lambda: from_pairs(34, *np.array(nx.karate_club_graph().edges).T),
    "grid 12x10": lambda: grid(12, 10),
    "geometric 1k": lambda: geometric(1000),
    "power law 1k": lambda: power_law(1000),
    "grid 12x10x9": lambda: grid(12, 10, 9),
    "path 10k": lambda: grid(10_000),
    "weighted grid 110x90": lambda: weighted(grid(110, 90)),
    "power law 20k": lambda: power_law(20_000),
    "grid 350x300": lambda: grid(350, 300),
    "geometric 100k": lambda: geometric(100_000),
    "grid 50x45x40": lambda: grid(50, 45, 40),
}
FOR_CLUSTERING: dict[str, Callable[[], tuple[Matrix, Array]]] = {
    "planted 120, k=4": lambda: planted(120, 4),
    "blobs 2k, k=5": lambda: blobs(2000, 5),
    "planted 2k, k=8": lambda: planted(2000, 8),
    "planted 50k, k=10": lambda: planted(50_000, 10),
    "blobs 50k, k=8": lambda: blobs(50_000, 8),
}
FOR_PATHS: dict[str, Callable[[], Matrix]] = {
    "power law 100": lambda: power_law(100),
    "weighted power law 100": lambda: weighted(power_law(100)),
    "grid 70x60": lambda: grid(70, 60),
    "power law 4k": lambda: power_law(4000),
    "weighted geometric 3k": lambda: weighted(geometric(3000)),
    "weighted power law 3k": lambda: weighted(power_law(3000)),
}
