"""The benchmark's jobs: what rhomap is told of each, and what SMPI runs."""

from __future__ import annotations

import csv
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FLOPS_AT_SPEED_1 = 1e9
RECORDING = Path(__file__).parents[2] / "configs/lammps-rcb-240.csv"
# Source, target, bytes of each message, and the number of messages in a step.
Flow = tuple[int, int, int, int]


@dataclass(frozen=True)
class Job:
    name: str
    flows: list[Flow]
    loads: list[int]
    seconds_per_load: float
    # One of the C programs with its arguments, or nothing for a replay.
    command: tuple[str, ...]
    steps: int

    def toml(self) -> str:
        edges = [[source, target, size * count, count] for source, target, size, count in self.flows]
        return (
            f'steps = {self.steps}\ntime_per_load = "{self.seconds_per_load} s"\n'
            f"tasks = {len(self.loads)}\nloads = {self.loads}\nedges = {edges}\n"
        )

    def flops(self) -> list[float]:
        return [load * self.seconds_per_load * FLOPS_AT_SPEED_1 for load in self.loads]

    def scotch_graph(self, weighted: bool) -> str:
        """Traffic is scaled to keep Scotch's sums within 32 bits."""
        rows: list[Counter[int]] = [Counter() for _ in self.loads]
        for source, target, size, count in self.flows:
            rows[source][target] += size * count
            rows[target][source] += size * count
        unit = sum(row.total() for row in rows) / 2e6
        lines = ["0", f"{len(rows)} {sum(map(len, rows))}", "0 011"]
        for load, row in zip(self.loads, rows):
            edges = (f"{math.ceil(weight / unit)} {other}" for other, weight in sorted(row.items()))
            lines.append(" ".join([str(load if weighted else 1), str(len(row)), *edges]))
        return "\n".join(lines) + "\n"

    def traces(self) -> list[str]:
        """Each rank's, for SMPI's replay. A pair's messages are spread over rounds, which each rank waits out."""
        rounds = max(count for *_, count in self.flows)
        actions = [[f"{rank} init"] for rank in range(len(self.loads))]
        for _, turn in itertools.product(range(self.steps), range(rounds)):
            for rank, flops in enumerate(self.flops() if turn == 0 else []):
                actions[rank].append(f"{rank} compute {flops}")
            for source, target, size, count in self.flows:
                if turn * count % rounds < count:
                    actions[target].append(f"{target} irecv {source} {turn} {size}")
                    actions[source].append(f"{source} isend {target} {turn} {size}")
            for rank, own in enumerate(actions):
                own.append(f"{rank} waitall")
        return ["\n".join([*own, f"{rank} finalize\n"]) for rank, own in enumerate(actions)]


def program(
    name: str, dims: tuple[int, ...], size: int, seconds_per_load: float, loads: list[int] | None = None
) -> Job:
    """halo, transpose or allreduce, on a grid of ranks, with messages of `size` bytes."""
    ranks = math.prod(dims)
    flows = [(rank, other, size, 1) for rank in range(ranks) for other in _partners(name, dims, rank)]
    label = f"{name} {'x'.join(map(str, dims))}, {size / 1000:g} kB"
    return Job(label, flows, loads or [1] * ranks, seconds_per_load, (name, str(size), *map(str, dims)), steps=4)


def _partners(name: str, dims: tuple[int, ...], rank: int) -> Iterator[int]:
    if name == "allreduce":
        yield from (rank ^ 1 << bit for bit in range(math.prod(dims).bit_length() - 1))
        return
    for axis, dim in enumerate(dims):
        stride = math.prod(dims[axis + 1 :])
        at = rank // stride % dim
        for shift in (1, -1) if name == "halo" else range(1, dim):
            yield rank + ((at + shift) % dim - at) * stride


def replay(seconds_per_load: float, loads: list[int] | None = None, rounds: int = 3) -> Job:
    """A slice of recorded traffic, in which the pair with the most messages has `rounds`, each of its mean size."""
    with RECORDING.open() as file:
        rows = [[int(cell) for cell in row] for row in list(csv.reader(file))[1:]]
    most = max(count for *_, count in rows)
    flows = [(a, b, total // count, round(rounds * count / most)) for a, b, total, count in rows if a != b]
    ranks = 1 + max(max(row[:2]) for row in rows)
    kept = [flow for flow in flows if flow[3] > 0]
    return Job(f"replay {RECORDING.stem}", kept, loads or [1] * ranks, seconds_per_load, (), steps=1)
