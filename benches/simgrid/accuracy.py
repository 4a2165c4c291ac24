"""Predicted against simulated times, on jobs and clusters drawn from a seed. Fails if a target is missed.

python3 benches/simgrid/accuracy.py [--seed N] [--cases N]
"""

from __future__ import annotations

import argparse
import itertools
import math
import random
import statistics
import sys
import tempfile
from pathlib import Path

from clusters import Cluster, Hosts
from jobs import Job, program, replay
from rig import Rig, Times, compile_programs

MOST_MEDIAN_ERROR, LEAST_CORRELATION = 0.15, 0.9
KINDS = ["halo", "transpose", "allreduce", "replay"]
PLACERS = ["time", "cost", "block", "cyclic", "random"]
# SMPI's all-to-all needs powers of two.
GRIDS: dict[str, list[tuple[int, ...]]] = {
    "halo": [(8, 8), (4, 4, 4), (12, 6), (6, 4, 4)],
    "transpose": [(8, 8), (4, 16), (32,)],
    "allreduce": [(32,), (64,)],
}


def draw_job(kind: str, draw: random.Random) -> Job:
    """Computing ranges from none to more than the messages take, and half of the jobs have unequal loads."""
    if kind == "replay":
        return replay(draw.choice([0, 2e-5, 2e-4]), rounds=draw.choice([2, 3, 4]))
    dims, size = draw.choice(GRIDS[kind]), 8 * round(10 ** draw.uniform(2, 5))
    loads = [draw.randint(1, 3) for _ in range(math.prod(dims))] if draw.random() < 0.5 else None
    return program(kind, dims, size, size * draw.choice([0, 1e-9, 1e-8]), loads)


def draw_cluster(ranks: int, draw: random.Random) -> Cluster:
    network, nic = draw.choice(["tree", "tree", "torus", "fat tree"]), draw.choice([10, 25, 100])
    torus = draw.choice([(4, 4), (4, 2, 2), (3, 4)]) if network == "torus" else ()
    leaves = 2 if torus else draw.choice([2, 3, 4])
    hosts = math.prod(torus) // 2 if torus else draw.choice([2, 4])
    speeds = [1.0, draw.choice([1.0, 1.5, 2.0])]
    groups = tuple(Hosts(hosts, math.ceil(ranks / leaves / hosts), speeds[leaf % 2]) for leaf in range(leaves))
    spines = 2 if network == "fat tree" else 1
    return Cluster(groups, nic, nic * draw.choice([0.5, 1, 2, 4]), draw.choice([0.5, 1, 5]), torus, spines)


def rank_correlation(times: list[Times]) -> float:
    """Spearman's, with ties sharing their mean rank."""

    def ranks(values: list[float]) -> list[float]:
        return [sum(other < value for other in values) + values.count(value) / 2 for value in values]

    return statistics.correlation(ranks([it.predicted for it in times]), ranks([it.simulated for it in times]))


def summarise(label: str, cases: list[list[Times]]) -> tuple[float, float]:
    times = list(itertools.chain(*cases))
    errors = sorted(abs(it.error) for it in times)
    pairs = [
        pair
        for case in cases
        for pair in itertools.permutations(case, 2)
        if pair[0].simulated * 1.05 < pair[1].simulated
    ]
    median, correlation = statistics.median(errors), rank_correlation(times)
    print(
        f"| {label} | {len(times)} | {median:.1%} | {errors[len(errors) * 9 // 10]:.1%} | {errors[-1]:.1%} "
        f"| {correlation:.3f} | {sum(a.predicted < b.predicted for a, b in pairs)} of {len(pairs)} |"
    )
    return median, correlation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--cases", type=int, default=24)
    args = parser.parse_args()
    draw = random.Random(args.seed)
    results: dict[str, list[list[Times]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        compile_programs(Path(folder))
        for kind in itertools.islice(itertools.cycle(KINDS), args.cases):
            job = draw_job(kind, draw)
            rig = Rig(job, draw_cluster(len(job.loads), draw), Path(folder))
            case = [rig.times(slots) for placer in PLACERS for slots in rig.placements(placer)]
            results.setdefault(kind, []).append(case)
            errors = " ".join(f"{placer} {times.error:+.0%}" for placer, times in zip(PLACERS, case))
            print(f"{job.name} on {rig.cluster}: {errors}", file=sys.stderr)
    print("| Jobs | Combinations | Median error | 90th percentile | Worst | Rank correlation | Pairs in order |")
    print("|---|---|---|---|---|---|---|")
    for kind, cases in results.items():
        summarise(kind, cases)
    median, correlation = summarise("all", list(itertools.chain(*results.values())))
    if median > MOST_MEDIAN_ERROR or correlation < LEAST_CORRELATION:
        sys.exit(f"the targets are a median error of {MOST_MEDIAN_ERROR:.0%} and a correlation of {LEAST_CORRELATION}")


if __name__ == "__main__":
    main()
