"""Exceptions and warnings. A file that cannot be read or written raises `OSError`."""

import inspect
import warnings


class Error(Exception):
    """The base of rhomap's own exceptions."""


class InputError(Error, ValueError):
    """An argument or a file's content is wrong, or past a limit. `file` and `line` say where, if they are known."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.line = line


class NoPlacementError(Error):
    """There is no valid placement to return."""


class InfeasibleError(NoPlacementError):
    """It is proven that no valid placement exists."""


class NoneFoundError(NoPlacementError):
    """The search found no valid placement, though one may exist."""


class RhomapWarning(UserWarning):
    """Something was assumed, left out or only approximated."""


def warn(note: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, RhomapWarning, stacklevel=level)
