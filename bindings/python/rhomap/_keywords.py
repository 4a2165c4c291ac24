"""The keyword arguments that several functions share. They are spelled as the command line's options."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from rhomap._constraints import Constraint
from rhomap._native import Stop

Path: TypeAlias = str | os.PathLike[str]


class GraphKeywords(TypedDict, total=False):
    symmetric: bool
    weight: str | None
    loads: Path | ArrayLike | Mapping[Any, float] | None
    format: str | None
    ranks: int | None
    threads: int


class JobKeywords(GraphKeywords, total=False):
    constraints: Iterable[Constraint]
    cpus_per_task: int | None
    memory_per_task: float | str | None
    gpus_per_task: int | None
    features: str | Iterable[str] | None
    steps: int | None
    traffic_steps: int | None
    time_per_load: float | str | None
    protocol: Literal["mpi", "ideal"] | None
    exchange: Literal["auto", "together", "doubling"] | None


class SearchKeywords(TypedDict, total=False):
    preset: Literal["fast", "default", "strong"]
    objective: Literal["cost", "time"]
    imbalance: float
    spread: bool
    seed: int
    laplacian: Literal["compensated", "literal", "plain", "none"]
    floor_effort: int
    threads: int
    deadline: float | str | None
    stop: Stop | None


class PlanKeywords(JobKeywords, SearchKeywords, total=False):
    pass


def check_keywords(given: Mapping[str, object], kind: type) -> None:
    for name in given.keys() - kind.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}; the choices are {', '.join(kind.__annotations__)}")


def pick(given: Mapping[str, object], kind: type) -> Any:
    """The keywords that `kind` has."""
    return {name: value for name, value in given.items() if name in kind.__annotations__}
