#!/usr/bin/env python3
"""Fills fuzz/corpus/ from the examples, the fixtures, and the texts in the tests and docs."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "fuzz/corpus"
FILES = ["configs/*", "topologies/*", "src/cli/starter/*", "tests/*/files/*", "tests/*/fixtures/*"]
LITERAL = re.compile(r"""r#"(.*?)"#|'\\?.'|"((?:[^"\\]|\\.)*)"|//[^\n]*""", re.DOTALL)
KEY = re.compile(r"^ +(?:pub )?(\w+): (?:Key|Option)<", re.MULTILINE)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
NODES = b"[[nodes]]\nhosts = 'n[1-2]'\nsockets = 2\ncores_per_socket = 2\nnic_bandwidth = '1 GB/s'\n"
NETWORK = rb"(torus|mesh|dragonfly|links|distances|slurm) = "
ALLOCATION = b"n[1-2]\n8,2\n2(x2)\nJobId=7\n Nodes=n1 CPU_IDs=2-3 Mem=512 GRES=gpu:1\nSwitchName=s Nodes=n[1-9]\n"
LONGEST = 8192


def literals(pattern: str) -> Iterator[str]:
    """The string literals of Rust files."""
    for path in ROOT.glob(pattern):
        for raw, plain in LITERAL.findall(path.read_text()):
            joined = re.sub(r"\\\n\s*", "", plain)
            yield raw or re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), joined)


def main() -> None:
    for folder in ["seeds", "files"]:
        (CORPUS / folder).mkdir(parents=True, exist_ok=True)
    seeds = {text.encode() for text in literals("tests/**/*.rs")}
    for page in ROOT.glob("docs/*.md"):
        seeds.update(re.findall(rb"```(?:toml|json|text)\n(.*?)```", page.read_bytes(), re.DOTALL))
    for path in (path for pattern in FILES for path in ROOT.glob(pattern) if path.is_file()):
        seeds.add(path.read_bytes()[:LONGEST])
        if path.stat().st_size <= LONGEST:
            shutil.copy(path, CORPUS / "files")
    # The fuzzer passes over large numbers.
    seeds.update([re.sub(rb"(\d\d)\d+", rb"\1", seed) for seed in seeds])
    # Tests put these together from pieces.
    seeds.update([seed + b"\n" + NODES for seed in seeds if seed.startswith((b"[network]", b"[cost]"))])
    seeds.update([b"[network]\n" + seed + b"\n" + NODES for seed in seeds if re.match(NETWORK, seed)])
    seeds.update([NODES + seed for seed in seeds if re.match(rb"(gpus|nics|speed|\w+_(cores|memory)) = ", seed)])
    seeds.update([ALLOCATION + seed for seed in seeds if b"NodeName=" in seed])
    for seed in seeds:
        (CORPUS / "seeds" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    words = {word for word in literals("src/formats/**/*.rs") if re.fullmatch(r"[ !#-\[\]-z]{2,24}", word)}
    for path in ROOT.glob("src/formats/**/*.rs"):
        words.update(f"\\x0a{key} = " for key in KEY.findall(path.read_text()))
    (CORPUS / "words").write_text("".join(f'"{word}"\n' for word in sorted(words)))


if __name__ == "__main__":
    main()
