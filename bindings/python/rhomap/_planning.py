"""The calls that make a plan. They release the GIL, and Ctrl-C interrupts them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from rhomap import _native
from rhomap._arrays import indices
from rhomap._job import Job, Tasks
from rhomap._keywords import JobKeywords, Path, PlanKeywords, SearchKeywords, check_keywords, pick
from rhomap._machine import Machine
from rhomap._plan import Plan, Replan, Selection

if TYPE_CHECKING:
    from typing_extensions import Unpack

Placement: TypeAlias = Plan | Path | ArrayLike | Mapping[Any, int]


def plan(tasks: Tasks, machine: Machine | Path, **keywords: Unpack[PlanKeywords]) -> Plan:
    """Places tasks on a machine. `tasks` is anything that `Job` takes.

    In a matrix, row i sends to column j and the two directions add up; with `symmetric=True`, it gives pair totals.
    After `deadline` seconds or `stop.cancel()`, the search ends with its best valid plan.

    Raises `NoPlacementError` without a valid placement, `InputError` for bad input, and `OSError`.
    """
    call = _Call(tasks, machine, keywords)
    return Plan(_native.Plan.place(call.request), call.job, call.machine)


def evaluate(tasks: Tasks, machine: Machine | Path, placement: Placement, **keywords: Unpack[PlanKeywords]) -> Plan:
    """Scores a plan, a file, or each task's slot. The rules that it breaks are in `breaches`."""
    call = _Call(tasks, machine, keywords)
    return Plan(_native.Plan.evaluate(call.request, call.given(placement)), call.job, call.machine)


def select(tasks: Tasks, machine: Machine | Path, **keywords: Unpack[PlanKeywords]) -> Selection:
    """Chooses the hosts to ask for among the machine's free ones, and places the tasks on them."""
    call = _Call(tasks, machine if isinstance(machine, Machine) else Machine(machine, only_free=True), keywords)
    return Selection(_native.Plan.select(call.request), call.job, call.machine)


def replan(
    tasks: Tasks,
    machine: Machine | Path,
    previous: Placement,
    *,
    max_moves: int | None = None,
    migration_cost: float | None = None,
    **keywords: Unpack[PlanKeywords],
) -> Replan:
    """Mends the `previous` plan after the machine or the traffic has changed. With nothing changed, nothing moves.

    A plan, JSON file or rankfile is matched by the names of hosts; bare slots are those of `machine`.
    """
    call = _Call(tasks, machine, keywords)
    native = _native.Plan.replan(call.request, call.given(previous), max_moves, migration_cost)
    return Replan(native, call.job, call.machine)


class _Call:
    def __init__(self, tasks: Tasks, machine: Machine | Path, keywords: PlanKeywords) -> None:
        check_keywords(keywords, PlanKeywords)
        # First, since the deadline counts from here.
        options = _native.Options(**pick(keywords, SearchKeywords))
        self.machine = machine if isinstance(machine, Machine) else Machine(machine)
        self.job = as_job(tasks, pick(keywords, JobKeywords))
        self.request = (self.job._handle, self.machine._handle, options)

    def given(self, placement: Placement) -> Any:
        if isinstance(placement, Plan):
            return placement._handle
        if isinstance(placement, str | os.PathLike):
            return placement
        return indices("the placement", self.job._in_order("the placement", placement))


def as_job(tasks: Tasks, keywords: JobKeywords) -> Job:
    """The very job, if that is what `tasks` is and the keywords change nothing."""
    return tasks if isinstance(tasks, Job) and keywords.keys() <= {"threads"} else Job(tasks, **keywords)
