"""Plans: a placement, its figures, and the files that launchers read."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhomap import _native
from rhomap._job import Job
from rhomap._keywords import Path
from rhomap._machine import Machine
from rhomap._record import Record


class Seat(NamedTuple):
    """Where one task runs: its slots, its logical cores, the OS numbers of its CPUs, and its GPUs."""

    task: Hashable
    host: str
    slots: list[int]
    cores: list[int]
    cpus: list[int]
    gpus: list[int]


class Plan:
    """A placement of `job` on `machine`. Its arrays and lists run in the order of `job.tasks`."""

    def __init__(self, native: _native.Plan, job: Job, machine: Machine) -> None:
        self._handle = native
        self.job = job
        self.machine = machine

    @property
    def cost(self) -> float:
        """The sum over pairs of traffic × distance."""
        return self._handle.cost()

    @cached_property
    def slots(self) -> NDArray[np.int64]:
        """Each task's first slot. It is read-only."""
        slots = self._handle.slots()
        slots.flags.writeable = False
        return slots

    @cached_property
    def seats(self) -> list[Seat]:
        """Each task's host, cores, CPUs and GPUs."""
        hosts, rows = self.machine.hosts, zip(self.job.tasks, self._handle.seats(), strict=True)
        return [Seat(task, hosts[row[0]], *row[1:]) for task, row in rows]

    @property
    def shares(self) -> NDArray[np.float64]:
        """The share of the work that each task should take, if the code can divide its domain unevenly."""
        return self._handle.shares()

    @cached_property
    def report(self) -> Record:
        """Every figure of `--format json`."""
        return Record(self._handle.report() | (self._handle.further_fields() or {}))

    @property
    def levels(self) -> list[Record]:
        """The `name`, `cut` and `cost` of each level, closest first."""
        return list(self.report.levels)

    @property
    def lower_bound(self) -> float:
        """A floor: no valid placement costs less."""
        return float(self.report.lower_bound)

    @property
    def time(self) -> Record | None:
        """The predicted time, if the machine has bandwidths."""
        return self.report.get("time")

    @property
    def breaches(self) -> list[str]:
        """The rules that an evaluated placement breaks."""
        return list(self.report.breaches)

    def text(self, format: str = "table", *, oversubscribe: bool = False) -> str:
        """The plan in a format of `--format`."""
        return self._handle.text(format, oversubscribe)

    def write(self, path: Path, format: str | None = None, *, oversubscribe: bool = False) -> None:
        """Replaces a file, whole or not at all. The format is by default that of its extension."""
        self._handle.write(path, format, oversubscribe)

    def __str__(self) -> str:
        return self._handle.summary()

    def __repr__(self) -> str:
        return f"<rhomap.{type(self).__name__} of {len(self.job)} tasks at cost {self.cost:g}>"


class Selection(Plan):
    """A plan on chosen hosts. `report.first_fit` and `report.best_fit` have what it saves."""

    @property
    def hostlist(self) -> str:
        """The hosts to ask for, as Slurm's `--nodelist` takes them."""
        return str(self.report.hostlist)

    @property
    def hosts(self) -> list[str]:
        """Their names."""
        return list(self.report.selected_hosts)


class Replan(Plan):
    """A mended plan."""

    @property
    def moves(self) -> list[Record]:
        """A record for each task that changes its slot: its index `task`, `from`, `to`, and whether it was `forced`."""
        return list(self.report.moves)
