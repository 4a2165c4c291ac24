"""Times one `fast` plan on one thread through the command line, Rust, C and Python, and checks that they agree.

From the repository's root, with the package and SciPy installed: python benches/interfaces/run.py
"""

import argparse
import itertools
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

HERE = Path(__file__).parent
BUILT = Path("target/release")
SCRATCH = Path("target/interfaces")
SOURCES = ("loaded", "arrays", "file")
Edges = NDArray[np.int64]


def stencil(*shape: int) -> Edges:
    """A periodic 27-point stencil, with its ranks shuffled."""
    ranks = np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape)
    steps = [step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)]
    sent = [np.full_like(ranks, 8 ** step.count(0)) for step in steps]
    neighbours = [np.roll(ranks, step, (0, 1, 2)) for step in steps]
    return np.array([[ranks] * len(steps), neighbours, sent]).reshape(3, -1)


def cloud(count: int) -> Edges:
    """Random points in a cube, each sending to its 6 nearest."""
    generator = np.random.default_rng(0)
    points = generator.random((count, 3))
    targets = np.asarray(KDTree(points).query(points, 7)[1])[:, 1:].ravel()
    return np.array([np.arange(count).repeat(6), targets, generator.integers(1, 100, targets.size)])


# The traffic, the tasks, the hosts of 32 cores, and the repeats.
CASES: dict[str, tuple[Callable[[], Edges], int, int, int]] = {
    "stencil-256": (lambda: stencil(8, 8, 4), 256, 8, 30),
    "cloud-256": (lambda: cloud(256), 256, 8, 30),
    "stencil-4096": (lambda: stencil(16, 16, 16), 4096, 128, 5),
    "cloud-4096": (lambda: cloud(4096), 4096, 128, 5),
    "cloud-300000": (lambda: cloud(300_000), 300_000, 8, 1),
}


def prepare() -> None:
    subprocess.run(["cargo", "build", "--release", "--bin", "rhomap", "--example", "time_plan"], check=True)
    prefix = SCRATCH.resolve()
    subprocess.run(["make", "-s", "-C", "bindings/c", "all", "install", f"PREFIX={prefix}"], check=True)
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lrhomap", "-lm"]
    subprocess.run(["cc", "-O2", "-o", SCRATCH / "time_plan", HERE / "time_plan.c", *flags], check=True)
    for name, (traffic, _, hosts, _) in CASES.items():
        folder, edges = SCRATCH / name, traffic()
        folder.mkdir(exist_ok=True)
        edges = edges[:, np.lexsort((edges[1], edges[0]))]
        edges.astype(np.uint32).tofile(folder / "edges.bin")
        np.savetxt(folder / "tasks.csv", edges.T, "%d", ",", header="source,target,bytes", comments="")
        leaf = "[[nodes]]\nhosts = 'n{0}-[1-4]'\nswitch = 'spine/leaf{0}'\nsockets = 2\ncores_per_socket = 16\n"
        (folder / "machine.toml").write_text("".join(map(leaf.format, range(hosts // 4))))


def command_line(folder: Path) -> float:
    files = [str(folder / "tasks.csv"), "--machine", str(folder / "machine.toml")]
    start = time.perf_counter()
    options = ["--preset", "fast", "--threads", "1", "--format", "map", "-q"]
    subprocess.run([BUILT / "rhomap", "plan", *files, *options], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure(name: str, rounds: int) -> None:
    """The best of several rounds, in each of which all take their turn."""
    _, tasks, _, repeats = CASES[name]
    programs = [[BUILT / "examples/time_plan"], [SCRATCH / "time_plan"], [Path(sys.executable), HERE / "time_plan.py"]]
    arguments = [str(SCRATCH / name), str(tasks), str(repeats)]
    outputs = [subprocess.check_output([*it, *arguments], text=True).split() for it in programs * rounds]
    seconds, costs = np.array(outputs, float).reshape(rounds, len(programs), len(SOURCES), 2).T
    if len(set(costs.ravel())) > 1:
        sys.exit(f"{name}: the costs differ: {costs}")
    whole = min(command_line(SCRATCH / name) for _ in range(rounds))
    for source, (rust, *others) in zip(SOURCES, 1e3 * seconds.min(axis=2), strict=True):
        cells = [f"{rust:.2f}", *(f"{other:.2f} ({other / rust - 1:+.0%})" for other in others)]
        print(f"| {name} | {source} | {' | '.join(cells)} | {f'{1e3 * whole:.1f}' if source == 'file' else ''} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--prepared", action="store_true", help="reuse the last run's programs and inputs")
    arguments = parser.parse_args()
    if not arguments.prepared:
        prepare()
    print("| Case | Job | Rust, ms | C | Python | Command line |\n|---|---|---|---|---|---|")
    for name in arguments.cases:
        measure(name, arguments.rounds)


if __name__ == "__main__":
    main()
