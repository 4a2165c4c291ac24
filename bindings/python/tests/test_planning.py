"""Evaluating, constraints, choosing hosts, replanning, predicted time and capacity studies."""

import json

import networkx as nx
import numpy as np
import pytest
import rhomap
import tomllib

STUDY = """
deadline = "1 h"
jobs = [{ name = "halo", pattern = "stencil:4x4,bytes=1e6", steps = 1000, time_per_load = "1 s" }]
nodes = [{ name = "small", count = [1, 2, 4], sockets = 1, cores_per_socket = 4, price = 1000 }]
networks = [{ name = "eth", bandwidth = "25 Gbit/s", latency = "5 us" }]
"""


def test_a_plan_has_its_figures(pairs, machine):
    plan = rhomap.plan(pairs, machine)
    assert plan.cost == sum(level.cost for level in plan.levels) == 208
    assert 0 < plan.lower_bound <= plan.cost < plan.report.block.cost
    assert plan.time is None and plan.breaches == [] and "208" in str(plan)


def test_evaluate_takes_slots_files_and_plans(pairs, machine, tmp_path):
    shared = rhomap.evaluate(pairs, machine, [0, 0, 4, 8])
    assert shared.cost == 100 * 20 + 100 * 50 + 50 and shared.breaches
    path = tmp_path / "plan.json"
    shared.write(path)
    with pytest.raises(rhomap.InputError, match="share"):
        shared.write(path, "rankfile")
    assert json.loads(path.read_text())["cost"] == shared.cost
    assert "rank 3=b1" in shared.text("rankfile", oversubscribe=True)
    for placement in (path, shared, shared.slots, {3: 8, 2: 4, 1: 0, 0: 0}):
        assert rhomap.evaluate(pairs, machine, placement).cost == shared.cost
    for slots in ([0, 1, 2], [0, 1, 2, 16], [0, 1, 2, -1], [0, 1, 2, 2**32]):
        with pytest.raises(rhomap.InputError):
            rhomap.evaluate(pairs, machine, slots)


def test_constraints_hold(pairs, machine):
    constraints = [
        rhomap.Constraint(tasks=np.array([0]), cpus=np.int64(2), gpus=1, features="fast"),
        rhomap.Constraint(tasks=[1], hosts=["a2"], core=3, memory="1 GiB"),
        rhomap.Constraint(apart="host"),
    ]
    first, second, *_ = seats = rhomap.plan(pairs, machine, constraints=constraints).seats
    assert (first.host[0], len(first.cores), len(first.gpus)) == ("b", 2, 1)
    assert (second.host, second.cores) == ("a2", [3])
    assert sorted(seat.host for seat in seats) == list(machine.hosts)


def test_select_finds_the_one_free_host(pairs, machine):
    chosen = rhomap.select(pairs, machine.without_slots([0, 5, 15]))
    assert (chosen.hostlist, chosen.hosts, chosen.cost) == ("b1", ["b1"], 208)
    assert sorted(chosen.slots) == [8, 9, 10, 11]
    assert chosen.report.first_fit.saving > 0 and json.loads(chosen.text("json"))["hostlist"] == "b1"


@pytest.mark.filterwarnings("ignore::rhomap.RhomapWarning")
def test_select_leaves_out_what_slurm_shows_as_busy(pairs, tmp_path):
    node = "NodeName={} CPUAlloc={} CPUTot=4 Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 State={}\n"
    (tmp_path / "nodes.txt").write_text(node.format("n1", 2, "MIXED") + node.format("n2", 0, "IDLE"))
    assert rhomap.select(pairs, tmp_path / "nodes.txt").hostlist == "n2"


def test_replan_moves_what_it_must(pairs, machine, tmp_path):
    running = rhomap.plan(pairs, machine)
    running.write(tmp_path / "plan.json")
    for previous in (running, tmp_path / "plan.json", running.slots):
        assert rhomap.replan(pairs, machine, previous).moves == []
    survivors = machine.subset(exclude="a1")
    moves = rhomap.replan(pairs, survivors, running).moves
    assert [(move.task, move["from"].host, move.forced) for move in moves] == [(task, "a1", True) for task in range(4)]
    with pytest.raises(rhomap.NoPlacementError, match="4 tasks must move"):
        rhomap.replan(pairs, survivors, running, max_moves=3)


def test_replan_matches_tasks_by_name(machine):
    running = rhomap.plan(nx.path_graph("abcde"), machine)
    mended = rhomap.replan(nx.path_graph("xedcb"), machine, running, max_moves=0)
    before, after = ({seat.task: seat.slots for seat in plan.seats} for plan in (running, mended))
    assert all(before[task] == after[task] for task in "bcde")


def test_time_is_predicted():
    machine = rhomap.Machine("topologies/mixed-tree.toml", hosts="new[1-2]")
    time = rhomap.plan("ring:8", machine, steps=10, time_per_load="1.8 s", objective="time").time
    assert time.compute_seconds == pytest.approx(1) and time.total_seconds == pytest.approx(10 * time.step_seconds)


def test_a_study_is_the_command_line_s(command, tmp_path):
    path = tmp_path / "study.toml"
    path.write_text(STUDY)
    study = rhomap.capacity(path)
    assert study.to_dict().items() <= command("capacity", path).items()
    assert study.candidates[study.cheapest].seconds <= study.deadline
    assert rhomap.capacity(tomllib.loads(STUDY)) == study
    study.write(tmp_path / "study.csv")
    assert len((tmp_path / "study.csv").read_text().splitlines()) == 1 + len(study.candidates)
    with pytest.raises(rhomap.InputError, match="deadline"):
        rhomap.capacity(tomllib.loads(STUDY) | {"deadline": "8 GB"})
