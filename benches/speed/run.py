"""Times every command, reader and writer through the command line, Rust, C and Python, at two sizes.

From the repository's root, with lstopo, NumPy and SciPy installed: python3 benches/speed/run.py
A run of all cases through all interfaces rewrites the tables in docs/speed.md.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cases import C_CALLS, PLANNING, PYTHON_CALLS, RUST_CALLS, TABLES, Case
from inputs import provide

HERE = Path(__file__).resolve().parent
PAGE, MARK = Path("docs/speed.md"), "<!-- measured -->\n"
BUILD = "cargo build --locked --release --workspace --exclude rhomap-spank --lib --bins --example speed"
INTERFACES = {"cli": "Command line", "rust": "Rust", "c": "C", "python": "Python"}
CALLS = {"rust": RUST_CALLS, "c": C_CALLS, "python": PYTHON_CALLS}
# A call is repeated until it has taken this long in all, and its least time counts.
SECONDS_PER_CALL = 0.05
# Smaller cases show what is paid at any size, and are not run at ten times theirs.
LEAST_SIZE_TO_GROW = 10


class Figures(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


class Bench:
    """The programs, and a folder of inputs for each size."""

    def __init__(self, built: Path, scratch: Path, interfaces: list[str], threads: int) -> None:
        self.scratch, self.interfaces, self.threads = scratch, interfaces, threads
        self.programs: dict[str, list[Path]] = {
            "cli": [built / "rhomap"],
            "rust": [built / "examples/speed"],
            "c": [scratch / "driver"],
            "python": [Path(sys.executable), HERE / "driver.py"],
        }
        self.environment = {**os.environ, "PYTHONPATH": str(scratch), "OPENBLAS_NUM_THREADS": "1"}
        self.compile("stopwatch")
        if "c" in interfaces:
            self.compile("driver", "-Ibindings/c/include", str(built / "librhomap_c.a"), "-lm")
        if (built / "librhomap_python.so").exists():
            # What the wheel holds, without a build of its own. Otherwise the installed package is timed.
            shutil.copytree("bindings/python/rhomap", scratch / "rhomap", dirs_exist_ok=True)
            shutil.copy(built / "librhomap_python.so", scratch / "rhomap/_native.abi3.so")

    def compile(self, name: str, *flags: str) -> None:
        subprocess.run(["cc", "-O2", "-o", self.scratch / name, HERE / f"{name}.c", *flags], check=True)

    def measure(self, case: Case, size: int) -> dict[str, Figures]:
        """Through each interface that offers the call."""
        folder, found = self.scratch / str(size), {}
        folder.mkdir(exist_ok=True)
        for name in filter(None, (case.tasks, case.machine, case.placement)):
            provide(name, size, folder, self.programs["cli"][0])
        for interface in self.interfaces:
            if case.call in CALLS.get(interface, ()):
                found[interface] = self.run(folder, interface, [str(SECONDS_PER_CALL), str(size), *case[2:]])
            elif interface == "cli" and (command := case.command()):
                runs: list[Figures] = []
                while sum(run.seconds for run in runs) < SECONDS_PER_CALL:
                    runs.append(self.run(folder, interface, ["--quiet", f"--threads={self.threads}", *command]))
                found[interface] = min(runs)
        if case.call in PLANNING and len({figures.output for figures in found.values()}) > 1:
            sys.exit(f"{case.name}: the interfaces give different plans")
        return found

    def run(self, folder: Path, interface: str, arguments: list[str]) -> Figures:
        """A driver prints the time of its call just before the stopwatch prints that of the process."""
        command: list[Path | str] = [self.scratch / "stopwatch", *self.programs[interface], *arguments]
        (folder / "out").mkdir(exist_ok=True)
        with tempfile.TemporaryFile() as output:
            ran = subprocess.run(
                command, check=False, cwd=folder, env=self.environment, stdout=output, stderr=subprocess.PIPE
            )
            shutil.rmtree(folder / "out")
            if ran.returncode:
                sys.exit(f"{interface} failed on {' '.join(arguments)}:\n{ran.stderr.decode()}")
            output.seek(0)
            words = ran.stderr.split()
            return Figures(float(words[-2 if interface == "cli" else -3]), int(words[-1]) / 1024, output.read())


def rounded(number: float) -> str:
    return f"{number:,.{(number < 10) + (number < 1)}f}"


def row(case: Case, sizes: list[dict[str, Figures]]) -> str:
    usual, large = sizes[0], sizes[-1]
    times = [" → ".join(rounded(1e3 * size[it].seconds) for size in sizes if it in size) for it in INTERFACES]
    # The library's time has no start-up to hide its growth, and the command line's memory no interpreter.
    timed, weighed = ("rust" if "rust" in usual else next(iter(usual))), next(iter(usual))
    growth = (
        f"{large[timed].seconds / usual[timed].seconds:.0f}, {large[weighed].megabytes / usual[weighed].megabytes:.0f}"
    )
    peaks = ", ".join(f"{figures.megabytes:.0f}" for figures in large.values())
    return (
        f"| {' | '.join([case.name, f'{case.size:,}' * (case.size > 0), *times, peaks, growth * (len(sizes) > 1)])} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for `HEADING: CASE`")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--built", type=Path, help=f"skips the build: the folder that `{BUILD}` has filled")
    parser.add_argument("--keep", type=Path, help="a folder in which the inputs stay, to be used again")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--threads", type=int, default=1, help="for the command line; the libraries use one")
    given = parser.parse_args()
    if not given.built:
        subprocess.run(BUILD.split(), check=True, env={**os.environ, "PYO3_BUILD_EXTENSION_MODULE": "1"})
    built = given.built or Path(os.environ.get("CARGO_TARGET_DIR", "target"), "release")
    page = []

    def say(line: str) -> None:
        print(line, flush=True)
        page.append(line + "\n")

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(given.keep or temporary).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(built.resolve(), scratch, given.through, given.threads)
        for heading, table in TABLES.items():
            cases = [case for case in table if re.search(given.only, f"{heading}: {case.name}", re.IGNORECASE)]
            if cases:
                say(f"\n## {heading}\n\n| Case | Size | {' | '.join(INTERFACES.values())} | Peak MB | Growth |")
                say("|---|" + "--:|" * (len(INTERFACES) + 3))
            for case in cases:
                grows = case.size >= LEAST_SIZE_TO_GROW
                case = case._replace(size=round(case.size * given.scale)) if grows else case
                sizes = [bench.measure(case, times * case.size) for times in (1, 10)[: 1 + grows]]
                if sizes[0]:
                    say(row(case, sizes))
    if not given.only and given.scale == given.threads == 1 and given.through == list(INTERFACES):
        before, _, after = PAGE.read_text().split(MARK)
        PAGE.write_text(MARK.join([before, "".join(page) + "\n", after]))


if __name__ == "__main__":
    main()
