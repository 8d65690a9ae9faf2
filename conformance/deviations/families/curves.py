"""Slips between the ranked outcomes and AP."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Flags, Floats
from refmap.engine.protocol import Protocol

from ..kinds.integration import ENVELOPE, METHOD
from ..record import Kind
from ..steps.edits import held_in
from ..steps.raw_curve import Reading, reading, samples, trapezoids, widths

curves = Kind(
    "integration",
    family="Counts overflow or are off by one, the envelope runs the wrong way or too short, or "
    "the curve is read at the wrong place, with a wrong end or by `np.interp`.",
)

COUNTS = "At each rank, divide the true positives so far by the rank and by the number of objects."
SAMPLED = "C10 V8"


def add(mistake: str, fix: Any, rules: str, replaces: str, **switches: Any) -> None:
    change = partial(reading, **switches)
    curves.add(mistake.removesuffix("."), mistake, fix, rules, change, replaces=replaces)


def narrowed(
    number_type: str, which: tuple[bool, bool], true: Floats, false: Floats
) -> tuple[Floats, Floats]:
    def held(counts: Floats) -> Floats:  # a running sum in float16 stops at 2048
        return (
            np.minimum(counts, 2048) if number_type == "float16" else held_in(number_type, counts)
        )

    return held(true) if which[0] else true, held(false) if which[1] else false


for number_type, (what, which) in product(
    ("uint8", "int8", "int16", "float16"),
    {"true": (True, False), "false": (False, True), "true and false": (True, True)}.items(),
):
    mistake = f"The running count of {what} positives is held in {number_type}."
    add(mistake, COUNTS, "S4", "counts", counts=partial(narrowed, number_type, which))


def steps_of(counts: Floats) -> Floats:
    return np.diff(counts, prepend=0)


COUNTINGS: dict[str, Callable[[Floats, Floats], tuple[Floats, Floats]]] = {
    "True and false positives are swapped": lambda true, false: (false, true),
    "False positives are not summed over the ranks": lambda true, false: (true, steps_of(false)),
    "True positives are not summed over the ranks": lambda true, false: (steps_of(true), false),
    "Each rank has the total of false positives": lambda true, false: (true, false * 0 + false[-1]),
    "False positives are not counted": lambda true, false: (true, 0 * false),
    "Every detection counts as false too": lambda true, false: (true, true + false),
    "True positives count as false, in place of the false": lambda true, _: (true, true),
    "Precision is divided by a rank too few": lambda true, false: (
        true,
        np.maximum(true + false - 1, 1) - true,
    ),
}
for mistake, counts in COUNTINGS.items():
    add(f"{mistake}.", COUNTS, "S4", "counts", counts=counts)

RANKS: dict[str, Callable[[Flags], Flags]] = {
    "The first rank is left out of the curve": lambda is_true: is_true[1:],
    "The last rank is left out of the curve": lambda is_true: is_true[:-1],
    "The curve is traced from the lowest score up": lambda is_true: is_true[::-1],
    "False positives are ranked ahead of true ones": np.sort,
}
for mistake, ranks in RANKS.items():
    add(f"{mistake}.", COUNTS, "S4", "ranks", ranks=ranks)

DIVISORS: dict[str, Callable[[Floats, Floats, Any], Any]] = {
    "the number of detections": lambda true, false, objects: len(true),
    "the number of true positives": lambda true, false, objects: max(true[-1], 1),
    "one object too few": lambda true, false, objects: np.maximum(objects - 1, 1),
    "the objects plus the true positives": lambda true, false, objects: objects + true,
    "the objects plus the false positives": lambda true, false, objects: objects + false,
}
for words, divisor in DIVISORS.items():
    add(f"Recall is divided by {words}.", COUNTS, "S4", "divisor", divisor=divisor)


def falling(precision: Floats) -> Floats:
    return np.maximum.accumulate(precision[::-1])[::-1]


ENVELOPES: dict[str, Callable[[Floats], Floats]] = {
    "runs from the first rank on": np.maximum.accumulate,
    "stops before the first rank": lambda raw: np.append(raw[:1], falling(raw[1:])),
    "leaves out the last rank": lambda raw: np.append(falling(raw[:-1]), raw[-1:]),
    "looks only one rank ahead": lambda raw: np.maximum(raw, np.append(raw[1:], 0)),
    "takes the minimum of later ranks": lambda raw: -falling(-raw),
    "takes the minimum of earlier ranks": np.minimum.accumulate,
    "is left in reverse order": lambda raw: falling(raw)[::-1],
    "runs from the first rank on and is then reversed": lambda raw: falling(raw[::-1]),
    "takes the mean of later ranks": lambda raw: (raw[::-1].cumsum() / np.arange(1, len(raw) + 1))[
        ::-1
    ],
    "is the last precision": lambda raw: np.full_like(raw, raw[-1]),
    "is held in whole numbers, so a precision below 1 is 0": lambda raw: np.floor(falling(raw)),
    "is held in float16": lambda raw: held_in("float16", falling(raw)),
    "is the highest precision of all": lambda raw: np.full_like(raw, raw.max()),
}
for how, smooth in ENVELOPES.items():
    add(f"The envelope {how}.", ENVELOPE, "S5", "envelope", smooth=smooth)
add(
    "The envelope runs from the first rank on, up to recall 1.",
    ENVELOPE,
    "S5",
    "envelope tail",
    smooth=np.maximum.accumulate,
    carries_last_precision=True,
)

Area = Callable[[Reading, Floats, Floats], Any]


def reached(how: Reading, recall: Floats, precision: Floats) -> Floats:
    return samples(how, recall, precision).compress(how.points <= recall[-1])


def read_at(offset: int, how: Reading, recall: Floats, precision: Floats) -> Any:
    places = np.maximum(recall.searchsorted(how.points) + offset, 0)
    return np.append(how.heights(precision), [0, 0])[places].mean()


def interpolated(
    first: float | None, end: str, how: Reading, recall: Floats, precision: Floats
) -> Floats:
    """What np.interp gives, with this point in front of the curve and this end after it."""
    places, heights = {
        "drops to 0": ([recall[-1], 1], [0, 0]),
        "slopes to 0": ([1], [0]),
        "stays level": ([], []),
    }[end]
    recall, precision = np.append(recall, places), np.append(precision, heights)
    if first is not None:
        recall, precision = np.append(0, recall), np.append(first, precision)
    return np.asarray(np.interp(how.points, recall, how.heights(precision)))


def mean_of(values: Callable[..., Floats]) -> Area:
    return lambda *curve: values(*curve).mean()


def summed(part: slice, fewer: int) -> Area:
    return lambda how, *curve: samples(how, *curve)[part].sum() / (len(how.points) - fewer)


def unreached_as(value: float | None, how: Reading, recall: Floats, precision: Floats) -> Any:
    """None stands for the last sample that was reached."""
    heights = reached(how, recall, precision)
    filler = heights[-1] if value is None else value
    return (heights.sum() + filler * (len(how.points) - len(heights))) / len(how.points)


def swapped(how: Reading, recall: Floats, precision: Floats) -> Any:
    return np.where(precision >= how.points[:, None], recall, 0).max(axis=1).mean()


SAMPLINGS: dict[str, Area] = {
    "A recall point that is not reached counts as 1": partial(unreached_as, 1),
    "A recall point that is not reached counts as minus 1": partial(unreached_as, -1),
    "A recall point that is not reached keeps the sample before it": partial(unreached_as, None),
    "Only the last recall point is summed": summed(slice(-1, None), 0),
    "Precision and recall are swapped where the curve is sampled": swapped,
    "Precision is averaged only over the recall points that are reached": mean_of(reached),
    "The samples are divided by one fewer than their number": summed(slice(None), 1),
    "The samples are divided by one more than their number": summed(slice(None), -1),
    "The samples are summed and not divided": lambda *curve: samples(*curve).sum(),
    "The last recall point is lost, but still counts in the divisor": summed(slice(-1), 0),
    "The first recall point is lost, but still counts in the divisor": summed(slice(1, None), 0),
    "The last recall point is lost": summed(slice(-1), 1),
    "The first recall point is lost": summed(slice(1, None), 1),
    "Precision is read one rank before the recall point": partial(read_at, -1),
    "Precision is read one rank after the recall point": partial(read_at, 1),
    "The samples are integrated by trapezoids": lambda how, *curve: trapezoids(
        how.points, samples(how, *curve)
    ),
    "Each recall point takes the best precision at or below it": lambda how, recall, precision: (
        np.append(0, np.maximum.accumulate(precision))[recall.searchsorted(how.points, "right")]
    ).mean(),
}
for mistake, area in SAMPLINGS.items():
    add(f"{mistake}.", METHOD, SAMPLED, "method", area=area)

for (start, first), end in product(
    {"its first point": None, "precision 1": 1.0, "precision 0": 0.0}.items(),
    ("drops to 0", "slopes to 0", "stays level"),
):
    mistake = f"Precision is sampled by np.interp on a curve that starts at {start} and {end}."
    add(mistake, METHOD, SAMPLED, "method tail", area=mean_of(partial(interpolated, first, end)))


def padded(how: Reading, recall: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """With the usual two end points, and the envelope."""
    return np.concatenate([[0], recall, [1]]), how.heights(np.concatenate([[0], precision, [0]]))


def strips(weigh: Callable[[Floats, Floats], Any]) -> Area:
    """`weigh` takes the width of each step in recall, and the heights at all their ends."""

    def area(how: Reading, recall: Floats, precision: Floats) -> Any:
        places, heights = padded(how, recall, precision)
        return weigh(widths(places), heights)

    return area


AREAS: dict[str, Area] = {
    "Each step in recall is weighted by the precision before it": strips(
        lambda steps, heights: steps @ heights[:-1]
    ),
    "Each step in recall is weighted by the next rank's precision": strips(
        lambda steps, heights: steps[:-1] @ heights[2:]
    ),
    "The envelope is integrated by trapezoids up to recall 1": strips(
        lambda steps, heights: steps @ (heights[:-1] + heights[1:]) / 2
    ),
    "The envelope is integrated by trapezoids up to its last point": strips(
        lambda steps, heights: steps[:-1] @ (heights[:-2] + heights[1:-1]) / 2
    ),
    "Precision and recall are swapped under the area": lambda how, recall, precision: strips(
        lambda steps, heights: steps @ heights[1:]
    )(how, precision, recall),
    "Precision is weighted by recall, not by its step": strips(
        lambda steps, heights: (steps.cumsum() * (steps != 0)) @ heights[1:]
    ),
    "The first rank's step in recall is left out of the area": strips(
        lambda steps, heights: steps[1:] @ heights[2:]
    ),
}
for mistake, area in AREAS.items():
    add(f"{mistake}.", METHOD, "V10", "method", area=area)

OTHER_NUMBERS: dict[str, Area] = {
    "the last recall": lambda how, recall, precision: recall[-1],
    "the last precision": lambda how, recall, precision: precision[-1],
    "the mean precision over the ranks": lambda how, recall, precision: precision.mean(),
    "the last precision times the last recall": lambda _, recall, precision: (
        precision[-1] * recall[-1]
    ),
}
for number, area in OTHER_NUMBERS.items():
    add(f"AP is {number}.", METHOD, "C10 V8 V10", "method envelope tail", area=area)


def with_end_point(point: tuple[int, int], reads_empty: bool, protocol: Protocol) -> Protocol:
    inner = reading(protocol).integrate
    assert isinstance(inner, Reading)

    def area(how: Reading, recall: Floats, precision: Floats) -> float:
        at = len(recall) * point[0]
        return inner.area(how, np.insert(recall, at, point[0]), np.insert(precision, at, point[1]))

    return reading(protocol, area=area, reads_empty=reads_empty)


for (where, point), reads_empty in product(
    {"starts with precision 1": (0, 1), "ends with precision 1 at recall 1": (1, 1)}.items(),
    (False, True),
):
    mistake = f"The curve {where}" + ", even without detections" * reads_empty
    change = partial(with_end_point, point, reads_empty)
    curves.add(mistake, f"{mistake}.", "Add no point to the curve.", "S5", change, replaces="tail")
