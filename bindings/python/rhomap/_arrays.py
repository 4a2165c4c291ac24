"""Arrays as the compiled part takes them, with no silent loss on the way."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rhomap._errors import InputError


def numbers(name: str, values: ArrayLike, dimensions: int = 1) -> NDArray[np.float64]:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype.name}")
    if array.ndim != dimensions:
        raise InputError(f"{name} must have {dimensions} dimension(s), but has the shape {array.shape}")
    return np.require(array, np.float64, ("C", "A"))


def indices(name: str, values: ArrayLike) -> NDArray[np.uint32]:
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"{name} must have 1 dimension, but has the shape {array.shape}")
    if array.size == 0:
        return np.empty(0, np.uint32)
    is_whole = array.dtype.kind in "iu" or array.dtype.kind == "f" and bool((array == np.rint(array)).all())
    if not is_whole:
        raise TypeError(f"{name} must hold whole numbers")
    if array.min() < 0 or (array.dtype != np.int32 and array.max() >= 2**32):
        raise InputError(f"{name} must hold numbers from 0 to {2**32 - 1}")
    return np.require(array.view(np.uint32) if array.dtype == np.int32 else array, np.uint32, ("C", "A"))
