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
    for seed in seeds:
        (CORPUS / "seeds" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    words = {word for word in literals("src/formats/**/*.rs") if re.fullmatch(r"[ !#-\[\]-z]{2,24}", word)}
    for path in ROOT.glob("src/formats/**/*.rs"):
        words.update(f"\\x0a{key} = " for key in KEY.findall(path.read_text()))
    (CORPUS / "words").write_text("".join(f'"{word}"\n' for word in sorted(words)))


if __name__ == "__main__":
    main()
