"""Every link and anchor in the repository's Markdown exists, and the README leads to every page of the manual."""

import subprocess
import sys
from urllib.parse import unquote, urlsplit

from pages import MANUAL, ROOT, Page

faults, from_readme = [], {MANUAL[0]}
for name in subprocess.check_output(["git", "ls-files", "*.md"], cwd=ROOT, text=True).splitlines():
    page = Page(ROOT / name)
    for link in map(urlsplit, page.links()):
        if link.scheme:
            continue
        target = (page.path.parent / unquote(link.path)).resolve() if link.path else page.path
        if not target.exists() or (link.fragment and unquote(link.fragment) not in Page(target).anchors()):
            faults.append(f"{name}: there is no {link.geturl()}")
        if page.path == MANUAL[0]:
            from_readme.add(target)
faults += [f"README.md: no link to {path.relative_to(ROOT)}" for path in MANUAL if path not in from_readme]
sys.exit("\n".join(faults) or 0)
