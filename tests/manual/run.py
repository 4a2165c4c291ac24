"""Runs the code blocks of the manual, or of the pages that are named. docs/code.md has the rules.

Each page gets a scratch folder that looks like the repository's root, with an MPI program `app` in it.
"""

import doctest
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from shlex import quote

from pages import MANUAL, ROOT, Page

NEEDS_CLUSTER = re.compile(r"\b(mpirun|srun|sbatch|scontrol|rhomap (run|verify))\b")
CLUSTER = [ROOT / ".ci/rig/run", "openmpi4", "slurm", "node-x", "--", "bash", ROOT / "tests/manual/cluster.sh"]
RUST_FLAGS = "--edition 2024 -D warnings --extern rhomap=target/debug/librhomap.rlib -L target/debug/deps"


class Reader:
    """Follows one page. Files, exported variables and Python's names carry over from block to block."""

    def __init__(self, page, folder):
        self.page, self.folder, self.program = page, folder, ""
        # Cargo works in the checkout itself, since tests remember the folder that they were built in.
        self.setup = f'HOME={quote(str(folder))}; cargo() (cd {quote(str(ROOT))} && command cargo "$@")\n'
        for name in subprocess.check_output(["git", "ls-tree", "--name-only", "HEAD"], cwd=ROOT, text=True).split():
            (folder / name).symlink_to(ROOT / name)
        (folder / "target").symlink_to(ROOT / "target")
        (folder / "app.c").symlink_to(ROOT / "tests/launch/rig/ring.c")
        self.sh("mpicc -o app app.c")

    def sh(self, script, status=0):
        """Returns all that it prints."""
        command = ["bash", "-euo", "pipefail", "-c", self.setup + script]
        if NEEDS_CLUSTER.search(script):
            command = CLUSTER + command
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, cwd=self.folder, text=True, timeout=1800, check=False, **streams)
        assert done.returncode == status, f"status {done.returncode} of\n{script}\n{done.stdout}"
        self.setup += "".join(re.findall(r"(?m)^export .*\n", script))
        return done.stdout

    def console(self, text):
        for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", text):
            printed = self.sh(command, status=int(shown.startswith("error: ")))
            is_shown = doctest.OutputChecker().check_output(shown or "...", printed, doctest.ELLIPSIS)
            assert is_shown, f"{command}printed\n{printed}"

    def python(self, text):
        self.program += text
        self.save("example.py", self.program, "python example.py")

    def rust(self, text):
        self.save("example.rs", text, f"rustc {RUST_FLAGS} example.rs && ./example")

    def c(self, text):
        self.save("example.c", text, "cc -Wall -Werror example.c $(pkg-config --cflags --libs rhomap) && ./a.out")

    def csv(self, text):
        self.save("example.csv", text, "rhomap plan example.csv --machine topologies/mixed-tree.toml")

    def json(self, text):
        self.save("example.json", text, "python -m json.tool example.json")

    def toml(self, text):
        name = text.splitlines()[0].removeprefix("# ")
        commands = (block.text for block in self.page.blocks() if block.language in ("sh", "console"))
        assert any(name in command.split() for command in commands), f"no command on the page reads {name!r}"
        (self.folder / name).write_text(text)

    def save(self, name, text, command):
        (self.folder / name).write_text(text)
        self.sh(command)


def follow(page):
    with tempfile.TemporaryDirectory() as folder:
        reader = Reader(page, Path(folder))
        for block in page.blocks():
            if block.is_left_out or block.language == "text":
                continue
            assert block.language, f"{block.place}: a block must be fenced, and name its language"
            print(block.place, block.language, end=" ", flush=True)
            began = time.monotonic()
            getattr(reader, block.language)(block.text)
            print(f"{time.monotonic() - began:.1f} s")


# Commands get a home of their own to install into, but the same toolchain.
os.environ.setdefault("CARGO_HOME", str(Path.home() / ".cargo"))
os.environ.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
failed = []
for page in map(Page, [Path(name).resolve() for name in sys.argv[1:]] or MANUAL):
    try:
        follow(page)
    except AssertionError as error:
        print("FAILED:", error)
        failed.append(f"{page.name} failed")
sys.exit("\n".join(failed) or 0)
