"""Task graphs, machines, and the independent judge of a placement."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import scipy.sparse as sp


@dataclass
class Graph:
    """Symmetric integer traffic between tasks, and each task's integer load."""

    traffic: sp.csr_array
    load: np.ndarray

    @classmethod
    def from_edges(cls, n: int, u: np.ndarray, v: np.ndarray, w: np.ndarray) -> Graph:
        """Both directions of a pair add up; traffic from a task to itself is dropped."""
        keep = u != v
        half = sp.coo_array((w[keep].astype(np.int64), (u[keep], v[keep])), shape=(n, n))
        return cls(sp.csr_array(half + half.T), np.ones(n, dtype=np.int64))

    @classmethod
    def from_metis(cls, path: Path) -> Graph:
        rows = [line for line in path.read_text().splitlines() if not line.startswith("%")]
        header = rows[0].split()
        n, flags = int(header[0]), (header[2] if len(header) > 2 else "0").zfill(3)
        first, step = int(flags[1]), 1 + int(flags[2])
        fields = [np.array(row.split(), dtype=np.int64) for row in rows[1 : n + 1]]
        targets = [f[first::step] - 1 for f in fields]
        indices = np.concatenate(targets)
        weights = np.concatenate([f[first + 1 :: 2] for f in fields]) if step == 2 else np.ones_like(indices)
        starts = np.concatenate([[0], np.cumsum([len(t) for t in targets])])
        load = np.array([f[0] if first else 1 for f in fields])
        return cls(sp.csr_array((weights, indices, starts), shape=(n, n)), load)

    @property
    def n(self) -> int:
        return len(self.load)

    def write_metis(self, path: Path) -> None:
        self._write(path, f"{self.n} {self.traffic.nnz // 2} 11", scotch=False)

    def write_scotch(self, path: Path) -> None:
        self._write(path, f"0\n{self.n} {self.traffic.nnz}\n0 011", scotch=True)

    def _write(self, path: Path, header: str, scotch: bool) -> None:
        t = self.traffic
        pairs = np.column_stack([t.data, t.indices] if scotch else [t.indices + 1, t.data]).ravel().tolist()
        with path.open("w") as out:
            print(header, file=out)
            for i in range(self.n):
                lo, hi = int(t.indptr[i]), int(t.indptr[i + 1])
                lead = [self.load[i], hi - lo] if scotch else [self.load[i]]
                print(" ".join(map(str, lead + pairs[2 * lo : 2 * hi])), file=out)


@dataclass(frozen=True)
class Nodes:
    """Identical hosts under one leaf switch."""

    switch: int
    hosts: int
    sockets: int
    cores: int
    speed: float = 1.0


@dataclass
class Tree:
    """Cores in sockets, in hosts, under leaf switches, under one spine."""

    groups: list[Nodes]
    costs: tuple[int, int, int, int]  # same socket, host, leaf switch, spine

    @cached_property
    def paths(self) -> np.ndarray:
        """For each slot: its own number, then those of its socket, host and switch."""
        rows: list[tuple[int, int, int, int]] = []
        socket = host = 0
        for g in self.groups:
            for _ in range(g.hosts):
                for _ in range(g.sockets):
                    rows += [(len(rows) + c, socket, host, g.switch) for c in range(g.cores)]
                    socket += 1
                host += 1
        return np.array(rows)

    @cached_property
    def speed(self) -> np.ndarray:
        return np.concatenate([np.full(g.hosts * g.sockets * g.cores, g.speed) for g in self.groups])

    def distance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(np.take([0, *self.costs], (self.paths[a] != self.paths[b]).sum(axis=-1)))

    def levels(self) -> list[tuple[int, int]] | None:
        """(fan-out, cost) from cores upward, or None if the tree is uneven."""
        shapes = {(g.cores, g.sockets, g.hosts, g.speed) for g in self.groups}
        if len(shapes) > 1 or len({g.switch for g in self.groups}) < len(self.groups):
            return None
        fanouts = [*shapes.pop()[:3], len(self.groups)]
        return [(int(f), c) for f, c in zip(fanouts, self.costs) if f > 1]

    def write_native(self, folder: Path) -> Path:
        socket, node, leaf, spine = self.costs
        text = f"[cost]\nsocket = {socket}\nnode = {node}\nswitch = [{leaf}, {spine}]\n"
        for i, g in enumerate(self.groups):
            text += (
                f'\n[[nodes]]\nhosts = "g{i}n[1-{g.hosts}]"\nswitch = "spine/leaf{g.switch}"\n'
                f"sockets = {g.sockets}\ncores_per_socket = {g.cores}\nspeed = {g.speed}\n"
            )
        (folder / "machine.toml").write_text(text)
        return folder / "machine.toml"

    def write_scotch(self, folder: Path) -> Path:
        """A `tleaf` (whose link costs add up along the way), or an explicit decomposition."""
        if levels := self.levels():
            links = np.diff([0] + [cost for _, cost in levels])
            spec = " ".join(f"{f} {link}" for (f, _), link in zip(levels[::-1], links[::-1]))
            text = f"tleaf {len(levels)} {spec}\n"
        else:
            k = len(self.speed)
            domain = dict(self._halve(np.arange(k), 1))
            text = f"deco 0\n{k} {max(domain.values())}\n"
            text += "".join(f"{s} {round(self.speed[s] * 20)} {domain[s]}\n" for s in range(k))
            text += "".join(" ".join(map(str, self.distance(np.full(s, s), np.arange(s)))) + "\n" for s in range(1, k))
        (folder / "machine.tgt").write_text(text)
        return folder / "machine.tgt"

    def _halve(self, slots: np.ndarray, domain: int) -> list[tuple[int, int]]:
        """Scotch's domain numbers: split at the highest level, nearest to half the capacity."""
        if len(slots) == 1:
            return [(int(slots[0]), domain)]
        level = next(c for c in self.paths[slots].T[::-1] if c[0] != c[-1])
        cuts = np.flatnonzero(np.diff(level)) + 1
        capacity = np.cumsum(self.speed[slots])
        cut = cuts[np.argmin(abs(capacity[cuts - 1] - capacity[-1] / 2))]
        return self._halve(slots[:cut], 2 * domain) + self._halve(slots[cut:], 2 * domain + 1)


@dataclass
class Torus:
    """One slot per router; slot = x + X * (y + Y * z); distance counts hops."""

    dims: tuple[int, int, int]
    speeds: tuple[float, ...] = (1.0,)  # repeated along the slots

    @cached_property
    def speed(self) -> np.ndarray:
        return np.resize(self.speeds, int(np.prod(self.dims)))

    def distance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        at, to = (np.unravel_index(s, self.dims, order="F") for s in (a, b))
        return np.asarray(sum(np.minimum(abs(p - q), d - abs(p - q)) for p, q, d in zip(at, to, self.dims)))

    def levels(self) -> None:
        return None

    def write_scotch(self, folder: Path) -> Path:
        if len(self.speeds) == 1:
            (folder / "machine.tgt").write_text("torus3D {} {} {}\n".format(*self.dims))
        else:
            a, b = np.triu_indices(len(self.speed), 1)
            linked = self.distance(a, b) == 1
            links = Graph.from_edges(len(self.speed), a[linked], b[linked], np.ones(linked.sum())).traffic
            Graph(links, np.round(self.speed * 20).astype(int)).write_scotch(folder / "machine.grf")
            subprocess.run(["amk_grf", "-2", folder / "machine.grf", folder / "machine.tgt"], check=True)
        return folder / "machine.tgt"

    def write_native(self, folder: Path) -> Path:
        if len(self.speeds) == 1:
            return self.write_scotch(folder)
        text = f"[cost]\nhop = 1\n\n[network]\ntorus = {list(self.dims)}\n"
        for i, speed in enumerate(self.speed):
            text += f'\n[[nodes]]\nhosts = "n{i}"\nsockets = 1\ncores_per_socket = 1\nspeed = {speed}\n'
        (folder / "machine.toml").write_text(text)
        return folder / "machine.toml"


Machine = Tree | Torus
IMBALANCE = 0.03


def is_exclusive(graph: Graph, machine: Machine) -> bool:
    return graph.n <= len(machine.speed)


def earliest_finish(graph: Graph, machine: Machine) -> float:
    """The least load / speed that the slowest slot can have, traffic aside."""
    speed = machine.speed
    if is_exclusive(graph, machine):
        return float((np.sort(graph.load)[::-1] / np.sort(speed)[::-1][: graph.n]).max())
    total = graph.load.sum()
    whole = np.floor(total * speed / speed.sum())  # then hand out the remaining units, soonest finish first
    while whole.sum() < total:
        whole[np.argmin((whole + 1) / speed)] += 1
    return float(max((whole / speed).max(), graph.load.max() / speed.max()))


def load_limits(graph: Graph, machine: Machine) -> np.ndarray:
    """The most load that each slot may carry."""
    return np.asarray((1 + IMBALANCE) * earliest_finish(graph, machine) * machine.speed)


def judge(graph: Graph, machine: Machine, slot: np.ndarray) -> tuple[int, str]:
    """A placement's cost (each pair once), and the rule it breaks, if any."""
    k = len(machine.speed)
    if len(slot) != graph.n or slot.min() < 0 or slot.max() >= k:
        return 0, "malformed"
    pairs = sp.triu(graph.traffic).tocoo()
    cost = int((pairs.data * machine.distance(slot[pairs.row], slot[pairs.col])).sum())
    if is_exclusive(graph, machine) and np.bincount(slot).max() > 1:
        return cost, "core shared"
    worst = (np.bincount(slot, graph.load, k) / load_limits(graph, machine)).max()
    return cost, f"overload {worst - 1:.1%}" if worst > 1 + 1e-9 else ""
