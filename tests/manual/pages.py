"""The pages of the manual, with their code blocks, links and anchors."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


class Block(NamedTuple):
    place: str
    language: str
    text: str
    is_left_out: bool


class Page:
    def __init__(self, path):
        self.path = path
        self.name = path.relative_to(ROOT)
        self.tokens = MarkdownIt().enable("table").parse(path.read_text())

    def blocks(self):
        """An indented block has no language."""
        for before, token in zip(self.tokens, self.tokens[1:]):
            if token.type in ("fence", "code_block"):
                is_left_out = before.content.startswith("<!-- not run: ")
                yield Block(f"{self.name}:{token.map[0] + 1}", token.info, token.content, is_left_out)

    def links(self):
        for token in self.tokens:
            for child in token.children or ():
                if target := child.attrGet("href") or child.attrGet("src"):
                    yield target

    def anchors(self):
        """As GitHub makes them from the headings."""
        titles = (title.content for token, title in zip(self.tokens, self.tokens[1:]) if token.type == "heading_open")
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
