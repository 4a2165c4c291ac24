"""Compares the three Laplacians, and no spectral start at all, and writes the table into docs/method.md."""

from __future__ import annotations

import os
from statistics import geometric_mean

from cases import CASES, FURTHER
from compare import Result, prepare, run_once
from publish import publish, table

STARTS = ["compensated", "literal", "plain", "none"]
# Grids are left out, because there nested boxes win whatever the start, and so is the slowest case.
LEFT_OUT = ("stencil", "pppm", "lulesh", "500k")
SEEDS = {"fast": 3, "default": 1}


def runs(preset: str, start: str) -> list[Result]:
    results = []
    for name in (name for name in CASES | FURTHER if not any(word in name for word in LEFT_OUT)):
        for seed in range(SEEDS[preset]):
            os.environ["RHOMAP_FLAGS"] = f"--laplacian {start} --seed {seed}"
            results.append(run_once(f"rhomap-{preset}", prepare(name, CASES | FURTHER), 240))
    return results


if __name__ == "__main__":
    rows = []
    for preset in SEEDS:
        results = {start: runs(preset, start) for start in STARTS}
        for start in STARTS[:-1]:
            pairs = list(zip(results[start], results["none"]))
            ratios = [spectral["cost"] / grown["cost"] for spectral, grown in pairs]
            time = geometric_mean(spectral["seconds"] / grown["seconds"] for spectral, grown in pairs)
            tally = [sum(ratio < 1 for ratio in ratios), ratios.count(1), sum(ratio > 1 for ratio in ratios)]
            rows.append([f"`{preset}`", f"`{start}`", f"{geometric_mean(ratios):.3f}", f"{time:.2f}", *map(str, tally)])
    header = ["Preset", "`--laplacian`", "Cost ÷ `none`", "Time ÷ `none`", "Wins", "Ties", "Losses"]
    publish("method.md", "starts", table(header, rows))
