"""Slips in the conditions under which an object or an unmatched detection is ignored."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from refmap.dataset import Dataset, Flags, Floats
from refmap.engine.protocol import Protocol, SizeRange
from refmap.engine.steps import is_outside

from ..kinds.ignore_rules import IGNORE
from ..kinds.size_rules import RANGE
from ..record import Kind

conditions = Kind(
    "ignore-rules",
    family="The test of a size range has a bound missing, open or reversed, for objects, for "
    "detections or for both, or it is wrongly joined with the crowd flag.",
)

ANY_SIZE = SizeRange("any", -np.inf, np.inf)
Outside = Callable[[Floats, SizeRange], Flags]

TESTS: dict[str, Outside] = {
    "has no lower bound": lambda area, size: area > size.highest,
    "has no upper bound": lambda area, size: area < size.lowest,
    "holds every size": lambda area, _: np.zeros(len(area), dtype=bool),
    "holds no size": lambda area, _: np.ones(len(area), dtype=bool),
    "is inverted": lambda area, size: ~is_outside(area, size),
    "excludes its lower bound": lambda area, size: (area <= size.lowest) | (area > size.highest),
    "excludes its upper bound": lambda area, size: (area < size.lowest) | (area >= size.highest),
    "excludes its bounds": lambda area, size: (area <= size.lowest) | (area >= size.highest),
}
# The catalogue has names of its own for these.
NAMED = {
    ("holds every size", "detections"),
    ("holds every size", "objects and detections"),
    ("excludes its upper bound", "objects and detections"),
    ("excludes its bounds", "objects and detections"),
}


def testing(outside: Outside, sides: str, protocol: Protocol) -> Protocol:
    def ignored(dataset: Dataset, size: SizeRange) -> Flags:
        return protocol.ignored(dataset, ANY_SIZE) | outside(dataset.objects.area, size)

    def excused(dataset: Dataset, size: SizeRange) -> Flags:
        return protocol.excused(dataset, ANY_SIZE) | outside(dataset.detections.area, size)

    return replace(
        protocol,
        ignored=ignored if "objects" in sides else protocol.ignored,
        excused=excused if "detections" in sides else protocol.excused,
    )


for how, sides in product(TESTS, ("objects and detections", "objects", "detections")):
    if (how, sides) not in NAMED:
        conditions.add(
            f"size range of {sides} {how}",
            f"For {sides}, a size range {how}.",
            RANGE,
            "C9",
            partial(testing, TESTS[how], sides),
            replaces="open-bounds",
        )

# Each is told whether an object is flagged, and whether it is of another size.
JOINS: dict[str, Callable[[Flags, Flags], Flags]] = {
    "only if it is of another size, and never for being a crowd": lambda _, outside: outside,
    "only if it is both a crowd and of another size": np.logical_and,
    "if it is a crowd or of another size, but not if it is both": np.logical_xor,
}


def joining(join: Callable[[Flags, Flags], Flags], protocol: Protocol) -> Protocol:
    def ignored(dataset: Dataset, size: SizeRange) -> Flags:
        is_crowd = dataset.objects.is_crowd
        otherwise = protocol.ignored(dataset, ANY_SIZE) & ~is_crowd
        return otherwise | join(is_crowd, is_outside(dataset.objects.area, size))

    return replace(protocol, ignored=ignored)


for how, join in JOINS.items():
    conditions.add(
        f"object ignored {how}",
        f"An object is ignored {how}.",
        IGNORE,
        "C8",
        partial(joining, join),
        replaces="flag flag-recall flag-outcome",
    )
