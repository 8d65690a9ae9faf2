"""What the checks of masks and of keypoints share."""

from collections.abc import Sequence, Sized
from typing import Any, TypeVar

import numpy as np

from ..columns import NOT_NUMBERS, plain
from ..dataset import Detections, Flags, Floats, Integers, Objects
from ..engine.ordering import stretches

Records = TypeVar("Records", Objects, Detections)

CHUNK_LENGTH = 2**17  # small enough for the processor's cache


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
        return np.asarray(plain(given), dtype=np.float64)
    except NOT_NUMBERS:
        return None


def chunks(rows: Integers, lengths: Integers) -> list[Integers]:
    """These rows, of these lengths, about CHUNK_LENGTH items at a time."""
    return [rows[some] for some in stretches(lengths, CHUNK_LENGTH)] if len(rows) else []


def lengths_of(sequences: Sequence[Sized]) -> Integers:
    return np.fromiter(map(len, sequences), np.intp, len(sequences))
