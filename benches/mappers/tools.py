"""Runs one mapper on one prepared case, on one thread, in a process of its own.

Programs are timed whole, reading included. The two Python libraries are timed
around the mapping call alone, which favours them.
"""

from __future__ import annotations

import os
import pickle
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from model import IMBALANCE, Graph, Machine, Tree, is_exclusive, load_limits

PEERS = [
    "launcher-order",
    "metis-recursive",
    "scotch-default",
    "scotch-balanced",
    "scotch-loose",
    "scotch-near",
    "scotch-tight",
    "sharedmap-fast",
    "sharedmap-eco",
    "sharedmap-strong",
    "kahip-eco",
    "kahip-strong",
    "mtkahypar-default",
    "mtkahypar-quality",
    "multisection-quality",
]
# Scotch needs slack to refine but may then put two ranks on a core, so several tolerances are tried.
SCOTCH_FLAGS = {"default": "-b0.03", "balanced": "-b0.03 -cbq", "loose": "-b0.05", "near": "-b0.01", "tight": "-b0.001"}
UNSUPPORTED = 3
Outcome = tuple[np.ndarray, float]


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def slack(graph: Graph, machine: Machine) -> float:
    return 0.0 if is_exclusive(graph, machine) else IMBALANCE


def even_levels(machine: Machine) -> tuple[list[int], list[int]]:
    levels = machine.levels() or sys.exit(UNSUPPORTED)
    return [fanout for fanout, _ in levels], [cost for _, cost in levels]


def rhomap(preset: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    seconds = cpu_seconds(
        os.environ.get("RHOMAP", "target/release/rhomap"),
        "plan",
        folder / "tasks.graph",
        "--machine",
        machine.write_native(folder),
        "--preset",
        preset,
        "--imbalance",
        IMBALANCE,
        "--threads",
        1,
        "--format",
        "map",
        "--output",
        folder / "out.map",
        *os.environ.get("RHOMAP_FLAGS", "").split(),
    )
    return np.loadtxt(folder / "out.map", dtype=np.int64), seconds


def launcher(_: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    """Tasks in their own order fill the slots in theirs; one to a core, the heaviest go to the fastest."""
    if is_exclusive(graph, machine):
        slots = np.empty(graph.n, dtype=np.int64)
        slots[np.argsort(-graph.load, kind="stable")] = np.argsort(-machine.speed, kind="stable")[: graph.n]
        return slots, 0.0
    ends = np.cumsum(machine.speed) * graph.load.sum() / machine.speed.sum()
    return np.searchsorted(ends, np.cumsum(graph.load) - graph.load / 2), 0.0


def scotch(mode: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    os.environ["SCOTCH_PTHREAD_NUMBER"] = "1"
    flags = ["-Cd", *SCOTCH_FLAGS[mode].split()]
    seconds = cpu_seconds("scotch_gmap", *flags, folder / "tasks.grf", machine.write_scotch(folder), folder / "out.map")
    task, slot = np.loadtxt(folder / "out.map", skiprows=1, dtype=np.int64).T
    return slot[np.argsort(task)], seconds


def metis(_: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    """Recursive bisection blind to the machine, part i on slot i: the quickest thing people do."""
    k = int(np.prod(even_levels(machine)[0]))
    seconds = cpu_seconds("gpmetis", "-ptype=rb", folder / "tasks.graph", k)
    return np.loadtxt(folder / f"tasks.graph.part.{k}", dtype=np.int64), seconds


def kahip(mode: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    fanouts, costs = (":".join(map(str, row)) for row in even_levels(machine))
    seconds = cpu_seconds(
        "global_multisection",
        folder / "tasks.graph",
        f"--preconfiguration={mode}",
        "--online_distances",
        f"--imbalance={100 * slack(graph, machine)}",
        f"--hierarchy_parameter_string={fanouts}",
        f"--distance_parameter_string={costs}",
        f"--output_filename={folder / 'out.map'}",
    )
    return np.loadtxt(folder / "out.map", dtype=np.int64), seconds


def sharedmap(mode: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    import chszlablib

    fanouts, costs = even_levels(machine)
    t = graph.traffic
    theirs = chszlablib.Graph.from_csr(t.indptr, t.indices, graph.load, t.data)
    start = time.process_time()
    result = chszlablib.Decomposition.process_map(theirs, fanouts, costs, mode=mode, imbalance=slack(graph, machine))
    return np.asarray(result.assignment, dtype=np.int64), time.process_time() - start


def mtkahypar(mode: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    import mtkahypar as lib

    k = len(machine.speed)
    if k > 224:  # its time grows with the cube of the slot count: three minutes or more at 240
        sys.exit(UNSUPPORTED)
    session = lib.initialize(1)
    context = session.context_from_preset(getattr(lib.PresetType, mode.upper()))
    context.set_mapping_parameters(k, slack(graph, machine))
    if np.ptp(machine.speed) > 0:
        context.set_individual_target_block_weights(load_limits(graph, machine).astype(int).tolist())
    theirs = session.graph_from_file(str(folder / "tasks.graph"), context, lib.FileFormat.METIS)
    a, b = np.triu_indices(k, 1)
    target = session.create_target_graph(context, k, len(a), list(zip(a, b)), machine.distance(a, b).tolist())
    start = time.process_time()
    result = theirs.map_onto_graph(target, context)
    return np.array(result.get_partition()), time.process_time() - start


def multisection(mode: str, graph: Graph, machine: Machine, folder: Path) -> Outcome:
    """What an expert would script for an uneven tree: Mt-KaHyPar at each level, with capacities."""
    import mtkahypar as lib

    if not isinstance(machine, Tree) or machine.levels():
        sys.exit(UNSUPPORTED)
    session, limits, spent = lib.initialize(1), np.floor(load_limits(graph, machine)), 0.0
    placed = np.zeros(graph.n, dtype=np.int64)
    pending = [(np.arange(graph.n), np.arange(len(limits)), 3)]
    while pending:
        tasks, slots, level = pending.pop()
        if len(slots) == 1 or len(tasks) <= 1:
            placed[tasks] = slots[0]
            continue
        children = [slots[machine.paths[slots, level] == c] for c in np.unique(machine.paths[slots, level])]
        part = np.zeros(len(tasks), dtype=np.int64)
        if len(children) > 1:
            room = np.array([limits[child].sum() for child in children])
            fill = graph.load[tasks].sum() / room.sum()
            room *= 1 if is_exclusive(graph, machine) else fill ** (level / (level + 1))
            context = session.context_from_preset(getattr(lib.PresetType, mode.upper()))
            context.set_partitioning_parameters(len(children), 0.0, lib.Objective.CUT)
            context.set_individual_target_block_weights(np.ceil(room).astype(int).tolist())
            e = sp.triu(graph.traffic[tasks][:, tasks]).tocoo()
            edges = list(zip(e.row.tolist(), e.col.tolist()))
            theirs = session.create_graph(
                context, len(tasks), e.nnz, edges, graph.load[tasks].tolist(), e.data.tolist()
            )
            start = time.process_time()
            part = np.array(theirs.partition(context).get_partition())
            spent += time.process_time() - start
        pending += [(tasks[part == i], child, level - 1) for i, child in enumerate(children)]
    return placed, spent


if __name__ == "__main__":
    (tool, mode), case = sys.argv[1].split("-"), Path(sys.argv[2])
    mapper = {f.__name__: f for f in (rhomap, launcher, scotch, metis, kahip, sharedmap, mtkahypar, multisection)}[tool]
    graph, machine = pickle.loads((case / "case.pickle").read_bytes())
    outcome = mapper(mode, graph, machine, case)
    (case / "outcome.pickle").write_bytes(pickle.dumps(outcome))
