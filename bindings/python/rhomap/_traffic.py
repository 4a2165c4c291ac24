"""Matrices and NetworkX graphs as lists of edges. Neither SciPy nor NetworkX is imported."""

import sys
from collections.abc import Hashable
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rhomap._arrays import numbers
from rhomap._errors import InputError

Meaning = Literal["directed", "undirected", "symmetric"]


class Traffic(NamedTuple):
    tasks: int
    sources: ArrayLike
    targets: ArrayLike
    weights: ArrayLike
    meaning: Meaning
    nodes: list[Hashable] | None = None
    loads: ArrayLike | None = None


def is_networkx(tasks: object) -> bool:
    return "networkx" in sys.modules and isinstance(tasks, sys.modules["networkx"].Graph)


def from_matrix(matrix: Any, symmetric: bool) -> Traffic:
    is_sparse = hasattr(matrix, "tocoo")
    if not is_sparse and not isinstance(matrix, list | tuple) and not hasattr(matrix, "__array__"):
        raise TypeError(f"tasks must be a path, pattern, matrix, NetworkX graph or Job, not {type(matrix).__name__}")
    shape = np.shape(matrix)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"a traffic matrix must be square, but has the shape {shape}; for edges, see Job.from_edges")
    meaning: Meaning = "symmetric" if symmetric else "directed"
    if is_sparse:
        entries = matrix.tocoo(copy=False)
        return Traffic(shape[0], entries.row, entries.col, entries.data, meaning)
    values = numbers("the traffic matrix", matrix, 2).ravel()
    places = np.flatnonzero(values != 0)
    sources, targets = np.divmod(places, max(shape[0], 1))
    return Traffic(shape[0], sources, targets, values[places], meaning)


def from_networkx(graph: Any, weight: str | None) -> Traffic:
    nodes = list(graph)
    # Ranks keep their numbers, in whatever order they were added.
    if all(type(node) is int or isinstance(node, Integral) for node in nodes):
        nodes.sort()
    are_ranks = nodes == list(range(len(nodes)))
    # The adjacency dicts are several times faster to walk than the view of edges.
    rows = dict(graph.adjacency())
    sources, targets, records = [], [], []
    index = dict(zip(nodes, range(len(nodes)), strict=True))
    is_directed, is_multigraph = graph.is_directed(), graph.is_multigraph()
    for source, node in enumerate(nodes):
        for neighbour, record in rows[node].items():
            target = index[neighbour]
            if is_directed or source < target:
                for parallel in record.values() if is_multigraph else (record,):
                    sources.append(source)
                    targets.append(target)
                    records.append(parallel)
    key = next((key for key in ([weight] if weight else ["weight", "bytes"]) if any(key in it for it in records)), None)
    if weight and records and key is None:
        raise InputError(f"no edge has the attribute {weight!r}")
    weights = [record.get(key, 1) for record in records]
    loads = dict(graph.nodes(data="load"))
    has_loads = any(load is not None for load in loads.values())
    return Traffic(
        len(nodes),
        sources,
        targets,
        weights,
        "directed" if is_directed else "undirected",
        None if are_ranks else nodes,
        [1 if loads[node] is None else loads[node] for node in nodes] if has_loads else None,
    )
