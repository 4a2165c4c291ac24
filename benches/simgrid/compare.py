"""Simulated times of rhomap's plans against the launcher's orders and Scotch.

python3 benches/simgrid/compare.py [--only TEXT]
"""

from __future__ import annotations

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from clusters import Cluster, Hosts
from jobs import Job, program, replay
from rig import Rig, compile_programs

PLACERS = ["time", "cost", "block", "cyclic", "scotch"]
# Closer than this counts as a tie.
TIE = 1.01


def hot_spot(side: int) -> list[int]:
    """Twice the load in the half of a cube that is nearest its centre, as where a mesh is refined."""
    radius = [sum((rank // side**axis % side - (side - 1) / 2) ** 2 for axis in range(3)) for rank in range(side**3)]
    inner = set(sorted(range(side**3), key=radius.__getitem__)[: side**3 // 2])
    return [2 if rank in inner else 1 for rank in range(side**3)]


def cases() -> dict[str, list[tuple[Job, Cluster]]]:
    def tree(leaves: int, hosts: int, cores: int, nic: float, uplink: float, spines: int = 1) -> Cluster:
        return Cluster((Hosts(hosts, cores),) * leaves, nic, uplink, spines=spines)

    def torus(cores: int) -> Cluster:
        return Cluster((Hosts(32, cores),), 100, 25, torus=(4, 4, 2))

    def mixed(hosts: int, cores: int, gbit: float) -> Cluster:
        return Cluster((Hosts(hosts, cores, 1.0), Hosts(hosts, cores, 2.0)), gbit, 2 * gbit)

    def scattered(ranks: int) -> list[int]:
        return random.Random(0).sample([1, 2] * (ranks // 2), ranks)

    return {
        "bound by communication": [
            (program("halo", (16, 16), 1_000_000, 1e-4), tree(4, 4, 16, 25, 25)),
            (program("halo", (8, 8, 4), 500_000, 1e-4), tree(2, 8, 16, 25, 200)),
            (program("halo", (6, 6, 6), 500_000, 1e-4), tree(3, 6, 12, 100, 100)),
            (program("halo", (12, 10), 1_000_000, 1e-4), tree(4, 4, 12, 25, 50, spines=2)),
            (program("halo", (8, 8, 4), 500_000, 1e-4), torus(8)),
            (program("transpose", (16, 8), 200_000, 1e-4), tree(4, 2, 16, 25, 25)),
            (program("transpose", (8, 8), 200_000, 1e-4), tree(2, 4, 16, 25, 100)),
            (program("transpose", (16, 8), 200_000, 1e-4), torus(4)),
            (program("allreduce", (128,), 1_000_000, 1e-4), tree(4, 2, 16, 25, 50)),
            (program("allreduce", (128,), 1_000_000, 1e-4), torus(4)),
            (replay(1e-5), tree(3, 5, 16, 10, 10)),
            (replay(1e-5), Cluster((Hosts(32, 8),), 25, 5, torus=(4, 4, 2))),
        ],
        "unequal loads on mixed clusters": [
            (program("halo", (6, 6, 6), 100_000, 1e-2, hot_spot(6)), mixed(6, 18, 100)),
            (program("halo", (6, 6, 6), 500_000, 2e-3, hot_spot(6)), mixed(6, 18, 25)),
            (program("halo", (16, 8), 500_000, 2e-3, scattered(128)), mixed(4, 16, 25)),
            (program("transpose", (8, 8), 100_000, 1e-2, scattered(64)), mixed(2, 16, 100)),
            (program("allreduce", (64,), 100_000, 1e-2, scattered(64)), mixed(2, 16, 100)),
            (replay(2e-3, scattered(240)), mixed(5, 24, 25)),
        ],
    }


def summarise(label: str, rows: list[dict[str, float]]) -> str:
    lines = []
    for ours in PLACERS[:2]:
        cells = []
        for other in PLACERS[2:]:
            ratios = [row[other] / row[ours] for row in rows if other in row]
            wins, losses = sum(ratio > TIE for ratio in ratios), sum(ratio < 1 / TIE for ratio in ratios)
            cells.append(f"{statistics.geometric_mean(ratios):.2f} ({wins}/{len(ratios) - wins - losses}/{losses})")
        lines.append(f"| {label} | `{ours}` | {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the jobs whose name holds this")
    args = parser.parse_args()
    results: dict[str, list[dict[str, float]]] = {}
    print(f"| Job | Cluster | {' | '.join(PLACERS)} |\n|{'---|' * (2 + len(PLACERS))}")
    with tempfile.TemporaryDirectory() as folder:
        compile_programs(Path(folder))
        for family, members in cases().items():
            for job, cluster in (case for case in members if args.only in case[0].name):
                rig = Rig(job, cluster, Path(folder))
                row = {placer: times.simulated for placer in PLACERS if (times := rig.times_of(placer))}
                results.setdefault(family, []).append(row)
                cells = (f"{1000 * row[placer]:.3f}" if placer in row else "invalid" for placer in PLACERS)
                print(f"| {job.name} | {cluster} | {' | '.join(cells)} |", flush=True)
    print("\nSimulated milliseconds for a step. Below: their time over ours, as a geometric mean (wins/ties/losses).\n")
    print(f"| Jobs | Objective | {' | '.join(PLACERS[2:])} |\n|{'---|' * len(PLACERS)}")
    for family, rows in results.items():
        print(summarise(family, rows))


if __name__ == "__main__":
    main()
