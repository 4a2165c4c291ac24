"""Every kind of input gives the same job, and bad input the right exception."""

import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import rhomap
import scipy.io
from scipy import sparse


def random_traffic(size=14):
    generator = np.random.default_rng(1)
    return generator.integers(1, 99, (size, size)) * (generator.random((size, size)) < 0.3)


def cost_of(matrix, machine, slots):
    return sum(sent * machine.distance(slots[i], slots[j]) for (i, j), sent in np.ndenumerate(matrix))


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda matrix: matrix.astype(">f4"),
        lambda matrix: matrix.astype(np.uint8),
        lambda matrix: np.repeat(matrix, 2, axis=1)[:, ::2],
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        sparse.lil_array,
        sparse.dok_array,
        sparse.bsr_array,
        nx.DiGraph,
        lambda matrix: nx.Graph(matrix + matrix.T),
        lambda matrix: nx.MultiGraph([(i, j, {"bytes": sent}) for (i, j), sent in np.ndenumerate(matrix) if sent]),
        lambda matrix: rhomap.Job(matrix + matrix.T, symmetric=True),
        lambda matrix: rhomap.Job(sparse.tril(matrix + matrix.T), symmetric=True),
        lambda matrix: rhomap.Job.from_edges(*matrix.nonzero(), matrix[matrix.nonzero()]),
    ],
)
def test_all_forms_give_one_plan(convert, machine):
    matrix = random_traffic()
    plan = rhomap.plan(convert(matrix), machine)
    assert plan.cost == cost_of(matrix, machine, plan.slots)
    assert np.array_equal(plan.slots, rhomap.plan(matrix, machine).slots)
    assert len(set(plan.slots)) == len(matrix)


def test_files_give_the_command_line_s_plan(command):
    tasks, machine = Path("configs/lammps-rcb-240.csv"), "topologies/mixed-tree.toml"
    plan = rhomap.plan(tasks, machine, preset="fast", seed=3, imbalance=1)
    expected = command("plan", tasks, "--machine", machine, "--preset", "fast", "--seed", 3, "--imbalance", 1)
    assert plan.slots.tolist() == [row["slot"] for row in expected["placement"]]
    assert [seat.cpus for seat in plan.seats] == [row["cpus"] for row in expected["placement"]]
    assert plan.report.to_dict().items() <= expected.items()


def test_a_symmetric_matrix_counts_twice_unless_it_is_said_to_give_totals(machine, tmp_path):
    totals = sparse.csr_array([[0, 5], [5, 0]])
    scipy.io.mmwrite(tmp_path / "pair.mtx", totals, symmetry="symmetric")
    assert rhomap.plan(totals, machine).cost == 10
    assert rhomap.plan(totals, machine, symmetric=True).cost == rhomap.plan(tmp_path / "pair.mtx", machine).cost == 5


def test_nodes_keep_their_identity(machine):
    graph = nx.Graph([(("x", 1), "b", {"volume": 7}), ("b", 9, {"volume": 2})])
    plan = rhomap.plan(graph, machine, weight="volume", constraints=[{"tasks": [("x", 1)], "hosts": "b2"}])
    assert [(seat.task, seat.host) for seat in plan.seats] == [(("x", 1), "b2"), ("b", "b2"), (9, "b2")]
    assert plan.cost == 7 + 2 * 4
    assert list(rhomap.Job(nx.Graph([(2, 0), (1, 2)])).tasks) == [0, 1, 2]


def test_loads_come_from_nodes_arrays_dicts_and_files(tmp_path):
    machine = rhomap.Machine.parse(
        "".join(f"[[nodes]]\nhosts = 'n{i}'\nsockets = 1\ncores_per_socket = 1\nspeed = {i}\n" for i in (1, 3))
    )
    graph = nx.path_graph(2)
    graph.nodes[0]["load"] = 3
    (tmp_path / "loads").write_text("3\n1\n")
    for plan in [
        rhomap.plan(graph, machine),
        *(rhomap.plan("ring:2", machine, loads=loads) for loads in ([3, 1], {1: 1, 0: 3}, tmp_path / "loads")),
    ]:
        assert plan.slots.tolist() == [1, 0]
        assert plan.shares.tolist() == [0.75, 0.25]


def test_a_changed_job_leaves_the_first_alone(machine, pairs):
    job = rhomap.Job(pairs)
    assert len(rhomap.plan(job, machine, cpus_per_task=2).seats[0].slots) == 2
    with pytest.raises(rhomap.InputError):
        rhomap.Job(job, loads=[1])
    assert rhomap.plan(job, machine).cost == 208


@pytest.mark.parametrize(
    ("tasks", "keywords", "kind", "words"),
    [
        (np.zeros((2, 3)), {}, rhomap.InputError, "square"),
        (np.zeros((0, 0)), {}, rhomap.InputError, "no tasks"),
        (nx.Graph(), {}, rhomap.InputError, "no tasks"),
        ([[0, -1], [0, 0]], {}, ValueError, "from task 0 to 1"),
        ([[0, np.nan], [0, 0]], {}, ValueError, "NaN"),
        ([[0, 1j], [0, 0]], {}, TypeError, "real numbers"),
        ([[0, 1], [2, 0]], {"symmetric": True}, ValueError, r"\[0, 1\] differs"),
        (sparse.coo_array((10**10, 10**10)), {}, ValueError, "limit"),
        (nx.Graph([(1, "1")]), {}, ValueError, "differ as text"),
        (nx.path_graph(3), {"weight": "size"}, ValueError, "size"),
        (None, {}, TypeError, "NoneType"),
        ("no-such.csv", {}, FileNotFoundError, "no-such.csv"),
        ("rung:4", {}, rhomap.InputError, "a pattern is"),
        ("ring:4", {"presett": "fast"}, TypeError, "presett"),
        ("ring:4", {"preset": "quick"}, ValueError, "fast, default, strong"),
        ("ring:4", {"imbalance": -1}, ValueError, "imbalance"),
        ("ring:4", {"threads": 10**6}, ValueError, "limit"),
        ("ring:4", {"symmetric": True}, TypeError, "symmetric"),
        ("ring:4", {"loads": {0: 1}}, ValueError, "nothing for task 1"),
        ("ring:4", {"constraints": [{"cores": 2}]}, ValueError, "cores"),
        ("ring:4", {"constraints": [{"tasks": [4]}]}, ValueError, "no task 4"),
        ("ring:4", {"memory_per_task": "4 Gbit/s"}, ValueError, "memory"),
        ("ring:4", {"memory_per_task": "9 GiB"}, rhomap.InfeasibleError, "memory"),
    ],
)
def test_bad_input_raises(tasks, keywords, kind, words, machine):
    with pytest.raises(kind, match=words):
        rhomap.plan(tasks, machine, **keywords)


def test_an_error_names_its_line_and_survives_pickling(machine, tmp_path):
    (tmp_path / "bad.csv").write_text("source,target,bytes\n0,1,5\n1,2,-4\n")
    with pytest.raises(rhomap.InputError) as caught:
        rhomap.plan(tmp_path / "bad.csv", machine)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line) == (str(tmp_path / "bad.csv"), 3)


def test_a_guess_warns_at_the_caller(tmp_path):
    (tmp_path / "square.csv").write_text("1,2,5\n2,0,1\n0,1,7\n")
    with pytest.warns(rhomap.RhomapWarning, match="edge list") as caught:
        rhomap.Job(tmp_path / "square.csv")
    assert caught[0].filename == __file__
