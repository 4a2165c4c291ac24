"""Scores mappers on the cases and sets them against the peers' recorded results."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median
from typing import TypedDict

from cases import CASES, FURTHER, Cases
from model import judge
from tools import PEERS, UNSUPPORTED

HERE = Path(__file__).resolve().parent
RECIPE = hashlib.sha256((HERE / "cases.py").read_bytes() + (HERE / "model.py").read_bytes()).hexdigest()[:8]
CACHE = Path(tempfile.gettempdir()) / "rhomap-bench" / RECIPE
RECORD = HERE / "results.json"
CLOCK = "scotch-default"  # run every time: recorded times are scaled by its change


class Result(TypedDict):
    cost: int
    seconds: float
    fault: str


Results = dict[str, Result]


def prepare(name: str, cases: Cases) -> Path:
    folder = CACHE / name
    if not (folder / "case.pickle").exists():
        folder.mkdir(parents=True, exist_ok=True)
        graph, machine = cases[name]()
        graph.write_metis(folder / "tasks.graph")
        graph.write_scotch(folder / "tasks.grf")
        machine.write_native(folder)
        (folder / "case.pickle").write_bytes(pickle.dumps((graph, machine)))
    return folder


def run_once(tool: str, folder: Path, limit: float) -> Result:
    command = [sys.executable, str(HERE / "tools.py"), tool, str(folder)]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with (folder / f"{tool}.log").open("w") as log:
        child = subprocess.Popen(command, stdout=log, stderr=log, env=environment, start_new_session=True)
    try:
        status = child.wait(limit)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        return Result(cost=0, seconds=0, fault=f"over {limit:.0f} s")
    if status:
        return Result(cost=0, seconds=0, fault="unsupported" if status == UNSUPPORTED else "failed")
    slots, seconds = pickle.loads((folder / "outcome.pickle").read_bytes())
    graph, machine = pickle.loads((folder / "case.pickle").read_bytes())
    cost, fault = judge(graph, machine, slots)
    return Result(cost=cost, seconds=seconds, fault=fault)


def run(tool: str, folder: Path, limit: float) -> Result:
    """A quick run is repeated, and its median time kept."""
    first = run_once(tool, folder, limit)
    if 0 < first["seconds"] < 0.2:
        first["seconds"] = median([first["seconds"], *(run_once(tool, folder, limit)["seconds"] for _ in range(2))])
    return first


def rescaled(live: Results, recorded: Results) -> Results:
    """The tools run just now, and the recorded ones with their times scaled to this run."""
    drift = live[CLOCK]["seconds"] / recorded.get(CLOCK, live[CLOCK])["seconds"]
    scaled = {
        peer: Result(cost=r["cost"], seconds=r["seconds"] * drift, fault=r["fault"]) for peer, r in recorded.items()
    }
    return scaled | {peer: r for peer, r in live.items() if r["fault"] != "unsupported"}


def peers_of(results: Results) -> Results:
    return {tool: result for tool, result in results.items() if tool in PEERS}


def summarise(ours: Results, peers: dict[str, Results]) -> dict[str, float]:
    """Geometric means of ours / theirs, over the cases where both can be compared."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for name, result in ours.items():
        if result["fault"]:
            continue
        for peer, r in peers[name].items():
            if r["seconds"] and result["seconds"] and (peer == CLOCK or not peer.startswith("scotch")):
                ratios[f"time/{peer}"].append(result["seconds"] / r["seconds"])
        lowest: dict[str, int] = {}
        for peer, r in peers[name].items():
            if not r["fault"]:
                for rival in ("best", f"best:{name.split('/')[0]}", "scotch" if peer.startswith("scotch") else peer):
                    lowest[rival] = min(r["cost"], lowest.get(rival, r["cost"]))
        for rival, cost in lowest.items():
            ratios[f"cost/{rival}"].append(result["cost"] / cost)
    summary = {key: geometric_mean(values) for key, values in ratios.items()}
    summary["worst cost/best"] = max(ratios["cost/best"], default=float("nan"))
    summary["invalid"] = sum(bool(result["fault"]) for result in ours.values())
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", help=f"rhomap-fast, rhomap-default, rhomap-strong, {', '.join(PEERS)}")
    parser.add_argument("--only", default="", help="cases whose name contains this")
    parser.add_argument("--limit", type=float, default=240, help="seconds for one run")
    parser.add_argument("--record", action="store_true", help="store the results in results.json")
    parser.add_argument("--further", action="store_true", help="run the further cases")
    parser.add_argument("--json", type=Path, help="write the summaries here too")
    args = parser.parse_args()
    cases = FURTHER if args.further else CASES
    recorded = json.loads(RECORD.read_text())
    live: dict[str, Results] = {}
    peers: dict[str, Results] = {}
    for name in (name for name in cases if args.only in name):
        try:
            folder = prepare(name, cases)
        except FileNotFoundError as missing:
            print(f"{name}: left out, because {missing}", file=sys.stderr)
            continue
        live[name] = {tool: run(tool, folder, args.limit) for tool in dict.fromkeys([CLOCK, *args.tools])}
        if name in recorded and live[name][CLOCK]["cost"] != recorded[name][CLOCK]["cost"]:
            print(f"{name}: Scotch's cost is not the recorded one, so the case or Scotch has changed", file=sys.stderr)
        results = rescaled(live[name], recorded.get(name, {}))
        peers[name] = peers_of(results)
        if args.record:
            recorded[name] = results
            RECORD.write_text(json.dumps(recorded, indent=1) + "\n")
        cost, peer = min(((r["cost"], p) for p, r in peers[name].items() if not r["fault"]), default=(0, "none"))
        print(f"{name}: best valid peer {peer} {cost}")
        for tool, r in live[name].items():
            print(
                f"  {tool:20} {r['cost']:>12} {r['cost'] / (cost or float('nan')):6.3f}x {r['seconds']:9.3f} s  {r['fault']}",
                flush=True,
            )
    summaries = {tool: summarise({name: results[tool] for name, results in live.items()}, peers) for tool in args.tools}
    for tool, summary in summaries.items():
        print(f"\n{tool}\n" + "\n".join(f"  {key:26} {value:.3f}" for key, value in sorted(summary.items())))
    if args.json:
        args.json.write_text(json.dumps(summaries, indent=1))


if __name__ == "__main__":
    main()
