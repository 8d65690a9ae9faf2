"""What reading masks or keypoints gives."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...dataset import Flags, Floats, Integers

CHUNK_LENGTH = 2**17  # small enough for the processor's cache


@dataclass(frozen=True, eq=False)
class Shapes:
    shape: NDArray[Any]  # the column that overlaps are measured on
    extent: Floats  # x, y, width, height: the box of a record that has none
    areas: Callable[[Integers], Floats]  # of these rows; on demand, as polygons must be drawn
    warnings: list[str]


class Malformed(Exception):
    """A row's shape has no meaning. The caller knows the file and the record's name."""

    def __init__(self, row: int, cause_and_remedy: str) -> None:
        super().__init__(cause_and_remedy)
        self.row = row


def refuse_first(is_bad: Flags | np.bool_, rows: Integers, cause_and_remedy: str) -> None:
    """`rows` gives the row that each flag speaks of."""
    if is_bad.any():
        raise Malformed(int(rows[is_bad.argmax()]), cause_and_remedy)


def as_numbers(given: Any) -> Floats | None:
    """None unless it is numbers, nested evenly."""
    try:
        return np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None


def chunks(lengths: Integers) -> Iterator[slice]:
    """Consecutive rows, about CHUNK_LENGTH items at a time, so that working memory is bounded."""
    chunk = (lengths.cumsum() - lengths) // CHUNK_LENGTH
    starts = np.diff(chunk, prepend=-1).nonzero()[0].tolist()
    return starmap(slice, pairwise([*starts, len(lengths)]))


def lengths_of(sequences: Sequence[Sized]) -> Integers:
    return np.fromiter(map(len, sequences), np.intp, len(sequences))
