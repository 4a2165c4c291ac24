"""Writes results.json into docs/benchmarks.md as tables, and draws cost against time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from math import log10
from statistics import geometric_mean

from cases import CASES, FURTHER, Cases
from compare import CLOCK, HERE, RECORD, Results, peers_of, summarise

DOCS = HERE.parent.parent / "docs"
PRESETS = ["rhomap-fast", "rhomap-default", "rhomap-strong"]
RIVALS = [
    "metis-recursive", "scotch-default", "scotch-balanced", "sharedmap-fast", "sharedmap-eco", "sharedmap-strong",
    "mtkahypar-quality", "kahip-strong", "multisection-quality",
]  # fmt: skip
FAMILIES = ["ranks", "tasks", "uneven", "torus"]
RESULTS: dict[str, Results] = json.loads(RECORD.read_text())


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def publish(page: str, name: str, text: str) -> None:
    """Replaces what stands between the page's two comments of this name."""
    path, mark = DOCS / page, f"<!-- {name} -->"
    path.write_text(re.sub(f"(?s){mark}.*?{mark}", lambda _: f"{mark}\n\n{text}\n\n{mark}", path.read_text()))


def results_of(tool: str, cases: Cases) -> Results:
    return {name: RESULTS[name][tool] for name in cases if tool in RESULTS[name]}


def summary(ours: Results) -> dict[str, float]:
    return summarise(ours, {name: peers_of(RESULTS[name]) for name in ours})


def overview(cases: Cases) -> str:
    keys = ["cost/scotch", "cost/best", *(f"cost/best:{family}" for family in FAMILIES), "worst cost/best"]

    def row(tool: str) -> list[str]:
        figures = summary(results_of(tool, cases))
        costs = [f"{figures[key]:.3f}" if key in figures else "" for key in [*keys, f"time/{CLOCK}"]]
        return [f"`{tool}`", *costs, f"{figures['invalid']:.0f} of {len(results_of(tool, cases))}"]

    header = ["Preset", "Cost ÷ Scotch", "Cost ÷ best", *FAMILIES, "Worst case", "Time ÷ Scotch", "Invalid"]
    return table(header, map(row, PRESETS))


def headline() -> str:
    def row(tool: str) -> list[str]:
        figures = summary(results_of(tool, CASES))
        ratios = (figures[key] for key in ("cost/scotch", "cost/best", f"time/{CLOCK}"))
        return [f"`{tool.removeprefix('rhomap-')}`", *(f"{ratio:.2f}" for ratio in ratios)]

    return table(["`--preset`", "Cost ÷ Scotch's", "Cost ÷ the best peer's", "Time ÷ Scotch's"], map(row, PRESETS))


def against(peer: str, preset: str) -> tuple[float, float]:
    """The preset's cost and time over the peer's, on the cases where the peer's result is valid."""
    pairs = [(RESULTS[name][preset], theirs) for name, theirs in results_of(peer, CASES).items() if not theirs["fault"]]
    cost = geometric_mean(ours["cost"] / theirs["cost"] for ours, theirs in pairs)
    return cost, geometric_mean(ours["seconds"] / theirs["seconds"] for ours, theirs in pairs)


def by_peer() -> str:
    def row(peer: str) -> list[str]:
        results = results_of(peer, CASES).values()
        ratios = (against(peer, preset) for preset in PRESETS)
        valid = f"{sum(not result['fault'] for result in results)} of {len(results)}"
        return [f"`{peer}`", valid, *(f"{cost:.3f} in {time:.2g}" for cost, time in ratios)]

    return table(["Peer", "Valid cases", *(f"`{preset}`" for preset in PRESETS)], map(row, RIVALS))


def by_case(cases: Cases) -> str:
    def row(name: str) -> list[str]:
        results = RESULTS[name]
        best, peer = min((result["cost"], peer) for peer, result in peers_of(results).items() if not result["fault"])

        def cell(tool: str) -> str:
            cost = results[tool]["cost"]
            ratio = f"**{cost / best:.3f}**" if cost > best else f"{cost / best:.3f}"
            return f"{ratio} in {1000 * results[tool]['seconds']:,.0f} ms"

        return [f"`{name}`", f"{best:,} ({peer})", f"{1000 * results[CLOCK]['seconds']:,.0f} ms", *map(cell, PRESETS)]

    return table(["Case", "Best peer's cost", "Scotch's time", "`fast`", "`default`", "`strong`"], map(row, cases))


def plot() -> str:
    """Each tool over its valid cases: cost ÷ the best peer's, against time ÷ Scotch's."""

    def at(time: float, cost: float) -> tuple[float, float]:
        return 70 + 135 * (log10(time) + 1.2), 340 - 640 * (cost - 0.87)

    shapes = ['<rect width="760" height="400" fill="#fff"/>']
    for time in (0.1, 1, 10, 100, 1000):
        x, _ = at(time, 1)
        shapes.append(f'<path d="M{x:.0f} 20V340" stroke="#ddd"/><text x="{x - 10:.0f}" y="358">{time}</text>')
    for cost in (0.9, 1.0, 1.1, 1.2, 1.3):
        _, y = at(1, cost)
        shapes.append(f'<path d="M70 {y:.0f}H740" stroke="#ddd"/><text x="42" y="{y + 4:.0f}">{cost}</text>')
    for tool in PRESETS + RIVALS:
        figures = summary(results_of(tool, CASES))
        x, y = at(figures[f"time/{CLOCK}"], figures["cost/best"])
        colour = "#0b62c4" if tool in PRESETS else "#555"
        label = f'<text x="{x + 7:.0f}" y="{y + (16 if tool in ("scotch-default", "multisection-quality") else -5):.0f}">{tool}</text>'
        shapes.append(f'<g fill="{colour}"><circle cx="{x:.0f}" cy="{y:.0f}" r="5"/>{label}</g>')
    shapes.append('<text x="310" y="384">CPU time ÷ scotch-default</text>')
    shapes.append('<text transform="translate(22 240) rotate(-90)">cost ÷ best peer</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 400" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *shapes, "</svg>\n"])


if __name__ == "__main__":
    publish("../README.md", "headline", headline())
    publish("benchmarks.md", "overview", overview(CASES))
    publish("benchmarks.md", "peers", by_peer())
    publish("benchmarks.md", "cases", by_case(CASES))
    publish("benchmarks.md", "further", f"{overview(FURTHER)}\n\n{by_case(FURTHER)}")
    (DOCS / "images" / "cost-against-time.svg").write_text(plot())
