"""Measures large jobs, awkward shapes, threads and QAPLIB, and writes the tables into docs/benchmarks.md."""

from __future__ import annotations

import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cases import CASES, DATA, Cases, cluster, geometric, shuffled, stencil
from compare import prepare
from model import Graph
from publish import publish, table

RHOMAP = os.environ.get("RHOMAP", "target/release/rhomap")
SCOTCH_SECONDS = 20


def unweighted(n: int, u: np.ndarray, v: np.ndarray) -> Graph:
    return Graph.from_edges(n, u, v, np.ones(len(u)))


LARGE: Cases = {
    "scale/stencil-102400": lambda: (shuffled(stencil((40, 40, 64)), 1), cluster(50, 16, 2, 64)),
    "scale/stencil-1048576": lambda: (shuffled(stencil((128, 128, 64)), 1), cluster(128, 64, 2, 64)),
    "scale/geometric-102400": lambda: (shuffled(geometric(102_400, 1), 1), cluster(50, 16, 2, 64)),
    "scale/geometric-1048576": lambda: (shuffled(geometric(1_048_576, 1), 1), cluster(128, 64, 2, 64)),
    "scale/star-100000": lambda: (
        unweighted(100_000, np.zeros(100_000, int), np.arange(100_000)),
        cluster(50, 16, 2, 64),
    ),
    "scale/isolated-100000": lambda: (unweighted(100_000, np.arange(0), np.arange(0)), cluster(50, 16, 2, 64)),
    "scale/all-to-all-4096": lambda: (unweighted(4096, *np.triu_indices(4096, 1)), cluster(8, 8, 2, 32)),
}


@dataclass(order=True)
class Usage:
    seconds: float
    megabytes: float
    output: bytes


def measure(*command: object) -> Usage:
    """Wall time and peak memory, by GNU time: a child of this process would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timer = ["/usr/bin/time", "-q", "-f", "%e %M", "-o", report.name]
        output = subprocess.run([*timer, *map(str, command)], capture_output=True, check=False).stdout
        seconds, kilobytes = map(float, report.read().split())
    return Usage(seconds, kilobytes / 1000, output)


def plan(folder: Path, preset: str, threads: int) -> Usage:
    """The quickest of three runs."""
    flags = ["--machine", next(folder.glob("machine.t*")), "--preset", preset, "--threads", threads, "--format", "map"]
    usage = min(measure(RHOMAP, "plan", folder / "tasks.graph", *flags) for _ in range(3))
    assert usage.output, f"no plan for {folder}"
    return usage


def large() -> str:
    def row(name: str) -> list[str]:
        folder = prepare(name, LARGE)
        ours = plan(folder, "fast", 1)
        target = cluster_target(folder)
        command = ["env", "SCOTCH_PTHREAD_NUMBER=1", "scotch_gmap", "-Cd", "-b0.03", folder / "tasks.grf", target]
        scotch = measure("timeout", SCOTCH_SECONDS, *command)
        theirs = f"over {SCOTCH_SECONDS}" if scotch.seconds >= SCOTCH_SECONDS else f"{scotch.seconds:.2f}"
        return [f"`{name}`", f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", theirs]

    return table(["Case", "`fast`, s", "Peak MB", "Scotch, s"], map(row, LARGE))


def cluster_target(folder: Path) -> Path:
    """Scotch's target, in a folder of its own so that rhomap is given the machine file."""
    (folder / "scotch").mkdir(exist_ok=True)
    target: Path = pickle.loads((folder / "case.pickle").read_bytes())[1].write_scotch(folder / "scotch")
    return target


def threads() -> str:
    def row(name: str, preset: str) -> list[str]:
        case = prepare(name, CASES | LARGE)
        runs = ([plan(case, preset, count) for _ in range(3)] for count in (1, 2))
        one, two = (min(timed, key=lambda usage: usage.seconds) for timed in runs)
        assert one.output == two.output, f"{name} depends on the thread count"
        gain = one.seconds / two.seconds
        return [f"`{name}`", f"`{preset}`", f"{one.seconds:.2f}", f"{gain:.2f}", f"{max(2 / gain - 1, 0):.0%}"]

    cases = [(name, "fast") for name in ("scale/stencil-1048576", "scale/geometric-1048576")]
    cases += [(name, preset) for name in ("tasks/mdual", "tasks/geometric-500k") for preset in ("fast", "default")]
    return table(["Case", "Preset", "One thread, s", "Gain on two", "Serial fraction"], (row(*case) for case in cases))


def qaplib() -> str:
    rows, gaps = [], []
    for name, size, best in (line.split() for line in (DATA / "qaplib/best_known.tsv").read_text().splitlines()[1:]):
        n = int(size)
        matrices = np.array((DATA / f"qaplib/{name}.dat").read_text().split()[1:], dtype=int).reshape(2, n, n)
        distances, traffic = sorted(matrices, key=lambda matrix: -np.count_nonzero(matrix))
        with tempfile.TemporaryDirectory() as folder:
            tasks, machine = Path(folder, "tasks.csv"), Path(folder, "machine.toml")
            tasks.write_text(
                "source,target,bytes\n" + "".join(f"{a},{b},{traffic[a, b]}\n" for a, b in np.ndindex(n, n))
            )
            hosts = f'[[nodes]]\nhosts = "n[1-{n}]"\nsockets = 1\ncores_per_socket = 1\n'
            machine.write_text(f"{hosts}[network]\ndistances = {json.dumps(distances.tolist())}\n")
            flags = ["--machine", machine, "--preset", "strong", "--threads", 1, "--format", "map"]
            usage = measure(RHOMAP, "plan", tasks, *flags)
        slots = np.array(usage.output.split(), dtype=int)
        gaps.append((traffic * distances[np.ix_(slots, slots)]).sum() / int(best) - 1)
        rows.append([name, f"{gaps[-1]:.3%}", f"{usage.seconds:.2f}"])
    return table(["Instance", "Above the best known", "Seconds"], [*rows, ["Mean", f"{np.mean(gaps):.3%}", ""]])


if __name__ == "__main__":
    for part in (large, threads, qaplib):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            publish("benchmarks.md", part.__name__, part())
