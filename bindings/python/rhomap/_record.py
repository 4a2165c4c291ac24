"""Results, in the shape that the command line's JSON has."""

import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


class Record(Mapping[str, Any]):
    """Named figures, as attributes or keys. A list of numbers is a NumPy array, and a table is another record."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self._converted: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._converted:
            self._converted[name] = self._convert(name, self._fields[name])
        return self._converted[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._fields:
            raise AttributeError(f"there is no {name!r} among {', '.join(self)}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return self._fields == (other._fields if isinstance(other, Record) else other)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        fields = (f"{name}={reprlib.repr(value)}" for name, value in self._fields.items())
        return f"{type(self).__name__}({', '.join(fields)})"

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain dicts, lists and numbers."""
        return dict(self._fields)

    def _convert(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return Record(value)
        if not isinstance(value, list | tuple) or not value:
            return value
        if isinstance(value[0], dict):
            return [Record(row) for row in value]
        return np.array(value) if isinstance(value[0], int | float) and name not in VERTEX_LISTS else list(value)


# Their items are a graph's nodes, which need not be numbers.
VERTEX_LISTS = ("vertices", "side")
