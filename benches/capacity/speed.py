"""The time of a study of 200 candidates for a job of about 1,000 ranks, counted in runs of Scotch on that job.

python3 benches/capacity/speed.py [TRAFFIC.csv ...]

Each file is an edge list of ranks with a header line. Two made-up jobs are always run. Nothing is skipped by a bound.
"""

from __future__ import annotations

import csv
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

RHOMAP = Path(os.environ.get("RHOMAP", "target/release/rhomap")).resolve()
Edge = tuple[int, int, float]

NODE = "[[nodes]]\nname = '{}'\ncount = {}\nsockets = 2\ncores_per_socket = {}\nspeed = {}\nprice = {}\n"
NETWORK = "[[networks]]\nname = '{0}'\nbandwidth = '{0} Gbit/s'\nlatency = '1 us'\nprice_per_host = {0}\n"
NETWORK += "hosts_per_switch = 16\nuplinks = {1}\nprice_per_uplink = {0}\n"
# In both, every candidate has enough cores.
STUDIES = {
    "50 mixes x 4 networks": NODE.format("old", "{ from = 24, to = 42, step = 2 }", 16, 1, 7000)
    + NODE.format("new", "{ from = 6, to = 22, step = 4 }", 24, 1.5, 12000)
    + NETWORK.format(25, [4, 8])
    + NETWORK.format(100, [4, 8]),
    "200 mixes x 1 network": NODE.format("old", "{ from = 24, to = 43 }", 16, 1, 7000)
    + NODE.format("new", "{ from = 6, to = 24, step = 2 }", 24, 1.5, 12000)
    + NETWORK.format(25, 4),
}


def neighbours_within(points: list[tuple[float, ...]], reach: float) -> list[Edge]:
    pairs = itertools.permutations(range(len(points)), 2)
    return [(a, b, 1e5 / math.ceil(gap) ** 3) for a, b in pairs if (gap := math.dist(points[a], points[b])) < reach]


def jobs() -> dict[str, list[Edge]]:
    draw = random.Random(0)
    found = {
        "27-point stencil": neighbours_within(list(itertools.product(range(10), repeat=3)), 1.8),
        "irregular mesh": neighbours_within([tuple(draw.uniform(0, 10) for _ in range(3)) for _ in range(1000)], 1.8),
    }
    for path in map(Path, sys.argv[1:]):
        with path.open() as file:
            found[path.stem] = [(int(a), int(b), float(size)) for a, b, size, *_ in list(csv.reader(file))[1:]]
    return found


def write_job(edges: list[Edge], folder: Path) -> None:
    rows: list[Counter[int]] = [Counter() for _ in range(1 + max(max(edge[:2]) for edge in edges))]
    unit = sum(size for *_, size in edges) / 2e6
    for a, b, size in edges:
        if a != b:
            rows[a][b] = rows[b][a] = rows[a][b] + math.ceil(size / unit)
    lines = [" ".join([str(len(row)), *(f"{weight} {other}" for other, weight in row.items())]) for row in rows]
    (folder / "job.grf").write_text("\n".join(["0", f"{len(rows)} {sum(map(len, rows))}", "0 010", *lines, ""]))
    (folder / "job.csv").write_text("source,target,bytes\n" + "".join(f"{a},{b},{size}\n" for a, b, size in edges))
    (folder / "machine.tgt").write_text("tleaf 4 2 30 16 16 2 3 16 1\n")


def seconds(folder: Path, repeats: int, *command: object) -> float:
    """The least time on the clock, reading included."""
    least = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), cwd=folder, check=True)
        least = min(least, time.perf_counter() - start)
    return least


def main() -> None:
    os.environ["SCOTCH_PTHREAD_NUMBER"] = "1"
    print("| Job | Study | Scotch | One thread | Two threads |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for job, edges in jobs().items():
            write_job(edges, folder)
            scotch = seconds(folder, 5, "scotch_gmap", "-Cd", "-b0.03", "job.grf", "machine.tgt", "job.map")
            # About as long as the mean rank's traffic takes on a NIC of its own, so that both matter.
            computing = sum(size for *_, size in edges) / 1000 / 3e9
            for study, hardware in STUDIES.items():
                head = f"skip = false\n[[jobs]]\ntraffic = 'job.csv'\ntime_per_load = '{computing} s'\n"
                (folder / "study.toml").write_text(head + hardware)
                sweep = [RHOMAP, "capacity", "study.toml", "--quiet", "--output", "study.json", "--threads"]
                times = [seconds(folder, 2, *sweep, threads) for threads in (1, 2)]
                rows = json.loads((folder / "study.json").read_text())["candidates"]
                assert [row["status"] for row in rows] == ["predicted"] * 200
                cells = " | ".join(f"{taken:.2f} s, {taken / scotch:.0f} runs" for taken in times)
                print(f"| {job} | {study} | {1000 * scotch:.0f} ms | {cells} |", flush=True)


if __name__ == "__main__":
    main()
