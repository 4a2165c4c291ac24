"""Machines: loaded once, never changed, and shared by any number of threads."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

from numpy.typing import ArrayLike

from rhomap import _native
from rhomap._arrays import indices
from rhomap._constraints import hostlist
from rhomap._keywords import Path, check_keywords

if TYPE_CHECKING:
    from typing_extensions import Unpack


class MachineKeywords(TypedDict, total=False):
    format: str | None
    hosts: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    threads_per_core: int | None
    only_free: bool


class Machine:
    """Hosts and their network. Slots count from 0, host by host."""

    def __init__(self, path: Path, **keywords: Unpack[MachineKeywords]) -> None:
        """Reads a machine file, Scotch target, lstopo XML, Slurm topology or host file; or, for "slurm", this job.

        `hosts` and `exclude` take a part. `threads_per_core` makes hardware threads slots, and 0 means all of them.
        `only_free` leaves out what `scontrol show nodes` gives as held by other jobs, as `select` needs.
        """
        if path == "slurm":
            self._handle = _native.Machine.allocation(shutil.which("rhomap"), _reading(keywords))
        else:
            self._handle = _native.Machine.read(os.fspath(path), _reading(keywords))

    @classmethod
    def parse(cls, text: str, **keywords: Unpack[MachineKeywords]) -> Machine:
        """From the content of such a file. Paths in it are relative to the working directory."""
        return cls._of(_native.Machine.parse(text, _reading(keywords)))

    @classmethod
    def _of(cls, native: _native.Machine) -> Machine:
        machine = cls.__new__(cls)
        machine._handle = native
        return machine

    @cached_property
    def hosts(self) -> tuple[str, ...]:
        """The hosts' names, in slot order."""
        return tuple(self._handle.host_names())

    @property
    def slot_count(self) -> int:
        return self._handle.slot_count()

    def distance(self, a: int, b: int) -> float:
        """The cost of one unit of traffic between two slots."""
        return self._handle.distance(a, b)

    def subset(
        self, hosts: str | Iterable[str] | None = None, *, exclude: str | Iterable[str] | None = None
    ) -> Machine:
        """Only `hosts`, or all but `exclude`. Slots count from 0 again, and keep their distances."""
        return self._of(self._handle.subset(_optional(hosts), _optional(exclude)))

    def without_slots(self, slots: ArrayLike) -> Machine:
        """The same machine with the cores of these slots taken by other jobs. All slots keep their numbers."""
        return self._of(self._handle.without_slots(indices("slots", slots)))

    def __str__(self) -> str:
        return self._handle.drawing()

    def __repr__(self) -> str:
        return f"<rhomap.Machine of {len(self.hosts)} hosts and {self.slot_count} slots>"


def _optional(hosts: str | Iterable[str] | None) -> str | None:
    return None if hosts is None else hostlist(hosts)


def _reading(keywords: MachineKeywords) -> dict[str, Any]:
    check_keywords(keywords, MachineKeywords)
    parts = {"hosts": _optional(keywords.get("hosts")), "exclude": _optional(keywords.get("exclude"))}
    return {"format": None, "threads_per_core": None, "only_free": False, **keywords, **parts}
