"""Jobs: tasks, their traffic, and what they ask of a machine."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rhomap import _constraints, _native
from rhomap._arrays import indices, numbers
from rhomap._errors import InputError
from rhomap._keywords import JobKeywords, Path, check_keywords
from rhomap._traffic import Traffic, from_matrix, from_networkx, is_networkx

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SparseMatrix(Protocol):
    def tocoo(self) -> Any: ...


class NetworkXGraph(Protocol):
    def is_multigraph(self) -> bool: ...


Tasks: TypeAlias = "Job | Path | ArrayLike | SparseMatrix | NetworkXGraph"

_FOR_ALL = {"cpus_per_task": "cpus", "memory_per_task": "memory", "gpus_per_task": "gpus", "features": "features"}
_TIMING = ("steps", "traffic_steps", "time_per_load", "protocol", "exchange")


class Job:
    """A job, read once for many calls. It never changes, so threads can share it."""

    _handle: _native.Job
    _nodes: Sequence[Hashable] | None = None

    def __init__(self, tasks: Tasks, **keywords: Unpack[JobKeywords]) -> None:
        """From a file, a pattern such as "stencil:8x8", a matrix, a NetworkX graph, or another job to add to.

        Matrices and directed graphs give what i sends to j, and the two directions of a pair add up. Undirected graphs,
        and matrices with `symmetric=True`, give each pair's total.
        """
        check_keywords(keywords, JobKeywords)
        if isinstance(tasks, Job):
            _refuse(keywords, "a Job", "symmetric", "weight", "format", "ranks")
            self._handle, self._nodes = tasks._handle.shared(), tasks._nodes
            self._change(keywords)
        elif isinstance(tasks, str | os.PathLike):
            self._read(tasks, keywords)
        elif is_networkx(tasks):
            _refuse(keywords, "a NetworkX graph", "symmetric", "format", "ranks")
            self._build(from_networkx(tasks, keywords.get("weight")), keywords)
        else:
            _refuse(keywords, "a matrix", "weight", "format", "ranks")
            self._build(from_matrix(tasks, keywords.get("symmetric", False)), keywords)

    @classmethod
    def from_edges(
        cls, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike | None = None, **keywords: Unpack[JobKeywords]
    ) -> Job:
        """Rank `sources[i]` sends `weights[i]`, or 1, to `targets[i]`. Repeats and the two directions add up."""
        check_keywords(keywords, JobKeywords)
        _refuse(keywords, "edges", "symmetric", "weight", "format")
        ends = indices("sources", sources), indices("targets", targets)
        ranks = keywords.get("ranks")
        if ranks is None:
            ranks = max((int(end.max()) + 1 for end in ends if end.size), default=0)
        job = cls.__new__(cls)
        job._build(Traffic(ranks, *ends, np.ones(len(ends[0])) if weights is None else weights, "directed"), keywords)
        return job

    @classmethod
    def _of(cls, native: _native.Job, nodes: Sequence[Hashable] | None = None) -> Job:
        job = cls.__new__(cls)
        job._handle, job._nodes = native, nodes
        return job

    @cached_property
    def tasks(self) -> Sequence[Hashable]:
        """The ranks, names or nodes, in the order that every result has."""
        return self._nodes or tuple(self._handle.names() or ()) or range(len(self))

    def index(self, task: Hashable) -> int:
        """The place of a rank, name or node in `tasks`. A name from a file may be given as a number."""
        if isinstance(self.tasks, range) and isinstance(task, int | np.integer) and 0 <= task < len(self.tasks):
            return int(task)
        for key in (task, str(task)):
            if key in self._indices:
                return self._indices[key]
        raise InputError(f"there is no task {task!r}; they run from {self.tasks[0]!r} to {self.tasks[-1]!r}")

    def __len__(self) -> int:
        return self._handle.task_count()

    def __repr__(self) -> str:
        return f"<rhomap.Job of {len(self)} tasks and {self._handle.pair_count()} pairs>"

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return dict(zip(self.tasks, range(len(self)), strict=True))

    def _in_order(self, name: str, values: Any) -> Any:
        """One value for each task, from a mapping by task or from a list that is in order already."""
        if not isinstance(values, Mapping):
            return values
        by_index = {self.index(task): value for task, value in values.items()}
        for index in range(len(self)):
            if index not in by_index:
                raise InputError(f"{name} has nothing for task {self.tasks[index]!r}")
        return [by_index[index] for index in range(len(self))]

    def _read(self, source: Path, keywords: JobKeywords) -> None:
        _refuse(keywords, "a file or pattern", "symmetric")
        loads = keywords.get("loads")
        loads_file = loads if isinstance(loads, str | os.PathLike) else None
        reading = {key: keywords.get(key) for key in ("format", "weight", "ranks")} | {"loads": loads_file}
        if isinstance(source, str) and re.match(r"[A-Za-z]+:\s*\d", source) and not os.path.exists(source):
            self._handle = _native.Job.generate(source, reading, keywords.get("threads", 0))
        else:
            self._handle = _native.Job.read(source, reading, keywords.get("threads", 0))
        self._change({**keywords, "loads": None} if loads_file else keywords)

    def _build(self, traffic: Traffic, keywords: JobKeywords) -> None:
        ends = indices("sources", traffic.sources), indices("targets", traffic.targets)
        edges = (*ends, numbers("the traffic", traffic.weights))
        self._handle = _native.Job.from_edges(traffic.tasks, edges, traffic.meaning, keywords.get("threads", 0))
        names = None
        if traffic.nodes is not None:
            self._nodes, names = tuple(traffic.nodes), [str(node) for node in traffic.nodes]
            if len(set(names)) < len(names):
                raise InputError("the nodes must differ as text too, since plans name them so")
        self._change({**keywords, "loads": traffic.loads} if keywords.get("loads") is None else keywords, names)

    def _change(self, keywords: Mapping[str, Any], names: list[str] | None = None) -> None:
        changes = {key: keywords.get(key) for key in _TIMING}
        loads, constraints = keywords.get("loads"), keywords.get("constraints") or ()
        if isinstance(loads, str | os.PathLike):
            raise TypeError("a file of loads goes only with tasks from a file or pattern")
        changes["loads"] = None if loads is None else numbers("loads", self._in_order("loads", loads))
        for_all = {field: keywords[key] for key, field in _FOR_ALL.items() if keywords.get(key) is not None}
        asked: list[Any] = [constraints] if isinstance(constraints, Mapping) else list(constraints)
        asked += [for_all] if for_all else []
        if asked or names or any(change is not None for change in changes.values()):
            plain = [_constraints.plain(constraint, self.index) for constraint in asked]
            self._handle.change({**changes, "names": names}, plain)


def _refuse(keywords: Mapping[str, object], what: str, *names: str) -> None:
    for name in names:
        if keywords.get(name) not in (None, False):
            raise TypeError(f"{name}= does not go with {what}")
