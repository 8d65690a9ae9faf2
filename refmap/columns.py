"""From values as callers give them (lists, arrays, tensors) to numpy columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

NOT_NUMBERS = (TypeError, ValueError, OverflowError, RuntimeError)


def as_objects(values: Sequence[Any]) -> NDArray[np.object_]:
    """One element for each, however deeply it is nested."""
    return np.fromiter(values, object, len(values))


def plain(value: Any) -> Any:
    """A tensor as a list, whatever its type, its device or its gradient."""
    return value.tolist() if hasattr(value, "detach") and hasattr(value, "tolist") else value


def as_array(value: Any, where: str) -> Any:
    try:
        return np.asarray(value.detach() if hasattr(value, "detach") else value)
    except NOT_NUMBERS:
        pass
    try:  # a tensor on another device, or of a type that numpy lacks
        return np.asarray(plain(value))
    except NOT_NUMBERS:
        raise InputError(f"{where} is not an array with rows of equal length") from None


def whole_if_so(values: list[float]) -> list[float]:
    return [int(value) if value.is_integer() and abs(value) < 2**53 else value for value in values]
