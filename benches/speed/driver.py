"""Times one call of the Python package for run.py, as driver.rs does for Rust."""

import math
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import rhomap
from cases import ANALYSES, Case


def prepare(case: Case) -> Callable[[], object]:
    """Loads what the call needs. A call's text is its output."""
    if case.call == "edges":
        words = np.fromfile(case.tasks, np.uint32).reshape(2, -1)
        sources, targets = words[0].reshape(2, -1)
        return lambda: rhomap.Job.from_edges(sources, targets, words[1].view(float), threads=1)
    if case.call == "matrix":
        matrix = np.fromfile(case.tasks).reshape(math.isqrt(case.size), -1)
        return lambda: rhomap.Job(matrix, threads=1)
    from_files: dict[str, Callable[[], object]] = {
        "tasks": lambda: rhomap.Job(case.tasks, threads=1),
        "machine": lambda: rhomap.Machine(case.machine),
        "features": lambda: rhomap.cluster(rhomap.similarity(case.tasks, threads=1), threads=1),
        "capacity": lambda: rhomap.capacity(case.tasks, threads=1).text(case.format),
    }
    if case.call in from_files:
        return from_files[case.call]
    job = rhomap.Job(case.tasks, threads=1)
    if case.call in ANALYSES:
        return lambda: getattr(rhomap, "layout_svg" if case.format == "svg" else case.call)(job, threads=1)
    machine = rhomap.Machine(case.machine, only_free=case.call == "select")
    plan = getattr(rhomap, "evaluate" if case.call in ("eval", "write") else case.call)
    arguments = [job, machine, *filter(None, [case.placement])]
    keywords: dict[str, Any] = {"preset": case.preset, "objective": case.objective, "threads": 1}
    known = plan(*arguments, **keywords) if case.call == "write" else None
    return lambda: (plan(*arguments, **keywords) if known is None else known).text(case.format)


def main(seconds: str, size: str, *fields: str) -> None:
    warnings.simplefilter("ignore", rhomap.RhomapWarning)
    call = prepare(Case("", int(size), *fields))
    began, least = time.perf_counter(), math.inf
    while True:
        start = time.perf_counter()
        output = call()
        least = min(least, time.perf_counter() - start)
        if time.perf_counter() - began >= float(seconds):
            break
    print(least, file=sys.stderr)
    sys.stdout.write(output if isinstance(output, str) else "")


if __name__ == "__main__":
    main(*sys.argv[1:])
