"""Times the Python package for run.py: time_plan.py FOLDER TASKS REPEATS."""

import sys
import time
from pathlib import Path

import numpy as np
import rhomap
from scipy import sparse


def main(folder: Path, count: int, repeats: int) -> None:
    machine = rhomap.Machine(folder / "machine.toml")
    sources, targets, sent = np.fromfile(folder / "edges.bin", np.int32).reshape(3, -1)
    matrix = sparse.csr_array((sent.astype(float), (sources, targets)), shape=(count, count))
    for tasks in (rhomap.Job(matrix), matrix, folder / "tasks.csv"):
        best = float("inf")
        for _ in range(repeats):
            start = time.perf_counter()
            plan = rhomap.plan(tasks, machine, preset="fast", threads=1)
            cost, _slots = plan.cost, plan.slots
            del plan
            best = min(best, time.perf_counter() - start)
        print(best, cost)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
