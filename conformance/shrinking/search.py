"""Removes and simplifies rows for as long as the input still fails."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from refmap.errors import InputError

from ..cases.case import CaseInput
from ..cases.edits import PARTS, part_of, without_rows
from ..suite.accidents import accidents_in
from ..suite.conventions import conventions_in, without_conventions
from .simpler import simplifying_steps


class Shrunk(NamedTuple):
    question: CaseInput
    is_smallest: bool  # false if time ran out first


class OutOfTime(Exception):
    pass


class Shrinker:
    """Holds the smallest failing input so far."""

    def __init__(
        self, start: CaseInput, still_fails: Callable[[CaseInput], bool], seconds: float
    ) -> None:
        self.deadline = time.monotonic() + seconds
        self.best = start
        self.still_fails = still_fails
        self.conventions = set(conventions_in(start))
        self.accidents = set(accidents_in(start))

    def adopt(self, candidate: CaseInput) -> bool:
        """A candidate must not bring in a reason to fail that the start did not have."""
        if time.monotonic() >= self.deadline:
            raise OutOfTime
        if not candidate["detections"] or candidate == self.best:
            return False
        try:
            if not self.conventions:
                candidate = without_conventions(candidate)
            elif not self.conventions.issuperset(conventions_in(candidate)):
                return False
            if not self.accidents.issuperset(accidents_in(candidate)):  # "no detections" is one
                return False
            if not self.still_fails(candidate):
                return False
        except InputError:
            return False
        self.best = candidate
        return True


def shrink(
    case_input: CaseInput, still_fails: Callable[[CaseInput], bool], seconds: float
) -> Shrunk:
    """The simplest input found in the time that still fails. It keeps a detection.

    The time is looked at between calls to still_fails, so one slow call can overrun it.
    """
    if not case_input["detections"]:
        return Shrunk(case_input, is_smallest=False)
    try:
        shrinker = Shrinker(case_input, still_fails, seconds)
    except InputError:  # with no right answer, nothing smaller can be compared with it
        return Shrunk(case_input, is_smallest=False)
    try:
        before = None
        while shrinker.best is not before:
            before = shrinker.best
            remove_rows(shrinker, most_pieces=4)
            trim(shrinker)
            simplify(shrinker)
            remove_rows(shrinker, most_pieces=math.inf)
    except OutOfTime:
        return Shrunk(shrinker.best, is_smallest=False)
    return Shrunk(shrinker.best, is_smallest=True)


def remove_rows(shrinker: Shrinker, most_pieces: float) -> None:
    """Delta debugging: halves of every list, then quarters, down to single rows.

    The lists take turns, so that one which cannot shrink does not use up the time.
    """
    pieces = 1
    while True:
        longest = max(len(part_of(shrinker.best, part)) for part in PARTS)
        has_shrunk = [remove_pieces(shrinker, part, pieces) for part in PARTS]
        if not any(has_shrunk):
            if pieces >= min(longest, most_pieces):
                return
            pieces *= 2


def remove_pieces(shrinker: Shrinker, part: str, pieces: int) -> bool:
    before = shrinker.best
    count = len(part_of(before, part))
    length = -(-count // pieces)
    for start in reversed(range(0, count, length or 1)):
        shrinker.adopt(without_rows(shrinker.best, part, range(start, start + length)))
    return shrinker.best is not before


def trim(shrinker: Shrinker) -> None:
    """Finds in a few tries how many rows are needed, where any rows will do."""
    for part in PARTS:
        length = len(part_of(shrinker.best, part))
        while length := length // 2:
            for share in (1, 0.5, 0):
                while remove_run(shrinker, part, share, length):
                    pass


def remove_run(shrinker: Shrinker, part: str, share: float, length: int) -> bool:
    """Tries without `length` rows, this share of the way along the list."""
    rows = part_of(shrinker.best, part)
    start = int((len(rows) - length) * share)
    return length < len(rows) and shrinker.adopt(
        without_rows(shrinker.best, part, range(start, start + length))
    )


def simplify(shrinker: Shrinker) -> None:
    if shrinker.conventions and shrinker.adopt(without_conventions(shrinker.best)):
        shrinker.conventions.clear()
    for step in simplifying_steps(shrinker.best):
        shrinker.adopt(step(shrinker.best))
