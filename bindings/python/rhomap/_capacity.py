"""Capacity studies: the time and price of jobs on many possible clusters."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rhomap import _native
from rhomap._keywords import Path, SearchKeywords, check_keywords
from rhomap._record import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Study(Record):
    """What a study found. `pareto`, `cheapest` and `examined` are indices into `candidates`."""

    candidates: list[Record]
    cheapest: int | None
    examined: int | None
    losses: list[Record]
    scaling: list[Record]

    def __init__(self, native: _native.Study) -> None:
        super().__init__(native.report())
        self._handle = native

    def text(self, format: str = "table") -> str:
        """As "table", "csv", "losses-csv", "scaling-csv", "json" or "html"."""
        return self._handle.text(format)

    def write(self, path: Path, format: str | None = None) -> None:
        """Replaces a file, whole or not at all. The format is by default that of its extension."""
        self._handle.write(path, format)

    def __str__(self) -> str:
        return self._handle.summary()


def capacity(study: Path | Mapping[str, Any], *, all: bool = False, **keywords: Unpack[SearchKeywords]) -> Study:
    """Sweeps a study file, or a dict with its keys. `all` predicts also the candidates that a bound rules out.

    The preset is "fast" by default. `deadline=` limits the sweep's own time; the jobs' deadline is a key of the study.
    """
    check_keywords(keywords, SearchKeywords)
    keywords.setdefault("preset", "fast")
    options = _native.Options(**keywords)
    if isinstance(study, Mapping):
        return Study(_native.Study.of_dict(json.loads(json.dumps(dict(study), default=_plain)), all, options))
    return Study(_native.Study.of_file(study, all, options))


def _plain(value: Any) -> Any:
    """Paths, ranges and NumPy's values as TOML would have them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)
