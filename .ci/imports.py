"""Checks that imports run one way: a folder of `src/` uses only those before it in the table of docs/code.md."""

import re
import sys
from pathlib import Path

ORDER = re.findall(r"(?m)^\| `(\w+)/` \|", Path("docs/code.md").read_text().partition("| Elsewhere")[0])
# The folder behind each name that lib.rs exports.
HOMES = {
    name: folder
    for folder, names in re.findall(r"pub use (\w+)::([^;]+);", Path("src/lib.rs").read_text())
    for name in re.findall(r"\w+", names)
}

faults = []
for path in sorted(Path("src").glob("*/**/*.rs")):
    code = re.sub(r"//.*", "", path.read_text()).partition("#[cfg(test)]\nmod tests {")[0]
    if "tests" in path.parts:
        continue
    for group, single in re.findall(r"\bcrate::(?:\{([^;]*)\}|(\w+))", code):
        for name in re.findall(r"(?<![:\w])\w+", group or single):
            folder = HOMES.get(name, name)
            if folder in ORDER[ORDER.index(path.parts[1]) + 1 :]:
                faults.append(f"{path} uses {name}, but {folder}/ comes after {path.parts[1]}/")
sys.exit("\n".join(faults) or 0)
