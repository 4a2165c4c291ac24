"""Seeded jobs, and the text of each format that can hold one."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

# Row i sends to column j, in whole bytes.
Traffic = Any


def lines(rows: Iterable[str]) -> str:
    return "\n".join(rows) + "\n"


def joined(count: int, sources: Any, targets: Any) -> Traffic:
    """With random sizes, and without traffic from a task to itself."""
    kept = sources != targets
    sizes = np.random.default_rng(82).lognormal(9, 1, kept.sum()).astype(int) + 1
    return sparse.csr_array((sizes, (sources[kept], targets[kept])), shape=(count, count))


@functools.cache
def cloud(count: int) -> Traffic:
    """Random points in a box, each sending to its 6 nearest."""
    points = np.random.default_rng(81).random((count, 3)) * [3, 2, 1]
    return joined(count, np.arange(count).repeat(6), np.asarray(KDTree(points).query(points, 7)[1])[:, 1:].ravel())


def hubs(count: int) -> Traffic:
    """Each task sends to 4 others, which are drawn by a power law."""
    targets = count * np.random.default_rng(83).random(4 * count) ** 4
    return joined(count, np.arange(count).repeat(4), targets.astype(int))


def pieces(count: int) -> Traffic:
    """Rings of 5 tasks, with nothing between them."""
    rings = np.random.default_rng(84).permutation(count).reshape(-1, 5)
    return joined(count, rings.ravel(), np.roll(rings, 1, axis=1).ravel())


def dense(entries: int) -> Traffic:
    """Every task sends to every other."""
    count = math.isqrt(entries)
    return joined(count, *np.divmod(np.arange(count * count), count))


def each(traffic: Traffic, row: str, base: int = 0) -> str:
    """A line for each entry, from a template of source, target and bytes."""
    found = traffic.tocoo()
    return lines(map(row.format, (found.row + base).tolist(), (found.col + base).tolist(), found.data.tolist()))


def by_task(traffic: Traffic, entry: str, base: int = 0) -> list[list[str]]:
    """The same, in a list for each source."""
    entries = each(traffic, entry, base).splitlines()
    return [entries[start:end] for start, end in zip(traffic.indptr, traffic.indptr[1:], strict=False)]


def edge_list(traffic: Traffic, row: str = "{},{},{}") -> str:
    return "source,target,bytes\n" + each(traffic, row)


def metis(traffic: Traffic) -> str:
    both = traffic + traffic.T
    return f"{both.shape[0]} {both.nnz // 2} 1\n" + lines(map(" ".join, by_task(both, "{1} {2}", 1)))


def scotch(traffic: Traffic) -> str:
    both = traffic + traffic.T
    rows = (" ".join([str(len(row)), *row]) for row in by_task(both, "{2} {1}"))
    return f"0\n{both.shape[0]} {both.nnz}\n0 010\n" + lines(rows)


def matrix_market(traffic: Traffic) -> str:
    head = "%%MatrixMarket matrix coordinate real general\n{} {} {}\n".format(*traffic.shape, traffic.nnz)
    return head + each(traffic, "{} {} {:e}", 1)


def gml(traffic: Traffic) -> str:
    nodes = lines(f"node [ id {task} ]" for task in range(traffic.shape[0]))
    return f"graph [\ndirected 1\n{nodes}{each(traffic, 'edge [ source {} target {} weight {} ]')}]\n"


def matrix(traffic: Traffic) -> str:
    return lines(" ".join(map(str, row)) for row in traffic.toarray().tolist())


def profiles(traffic: Traffic) -> dict[str, str]:
    rows = by_task(traffic, "E\t{}\t{}\t{} bytes\t9 msgs sent")
    return {f"run.{rank}.prof": lines(["# POINT TO POINT", *row]) for rank, row in enumerate(rows)}


def edge_arrays(traffic: Traffic) -> bytes:
    """Sources and targets as u32, and then bytes as f64."""
    found = traffic.tocoo()
    return bytes(np.array([found.row, found.col], np.uint32).tobytes() + found.data.astype(float).tobytes())
