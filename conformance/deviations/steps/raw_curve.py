"""The whole raw curve, with a switch for each way of misreading it, so that they combine.

The reference needs only the points at true positives. Most of these mistakes need every point.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from refmap.dataset import Flags, Floats
from refmap.engine.curves import (
    IGNORED,
    RECALL_POINTS,
    TRUE_POSITIVE,
    Outcomes,
    Ranked,
    Terms,
    envelope,
)
from refmap.engine.protocol import Protocol


@dataclass(frozen=True, eq=False)
class RankedWithMisses(Ranked):
    misses: list[int]  # the objects that no detection matched, at each threshold


@dataclass(frozen=True, eq=False)
class Reading:
    area: Callable[["Reading", Floats, Floats], float]  # from recall and precision
    points: Floats
    ranks: Callable[[Flags], Flags] = np.asarray  # reorders whether each detection is true
    counts: Callable[[Floats, Floats], tuple[Floats, Floats]] = lambda true, false: (true, false)
    divisor: Callable[[Floats, Floats, Any], Any] = lambda true, false, objects: objects
    smooth: Callable[[Floats], Floats] = lambda precision: envelope(precision[None])[0]
    carries_last_precision: bool = False
    must_pass_point: bool = False
    precision_epsilon: float = 0.0
    recall_epsilon: float = 0.0
    merges_ties: bool = False
    keeps_ignored: bool = False
    reads_empty: bool = False  # else a curve with no detection has an AP of 0

    def __call__(self, ranked: Ranked) -> Terms:
        misses = getattr(ranked, "misses", [None] * len(ranked.outcomes))
        known: dict[tuple[bytes, int | None], float] = {}  # thresholds often share a curve
        values = []
        for outcomes, missed in zip(ranked.outcomes, misses, strict=True):
            key = outcomes.tobytes(), missed
            if key not in known:
                known[key] = self.average_precision(ranked, outcomes, missed)
            values.append([known[key]])
        return Terms(np.array(values), 1)

    def average_precision(self, ranked: Ranked, outcomes: Outcomes, missed: int | None) -> float:
        is_counted = outcomes != IGNORED
        is_true = self.ranks(outcomes[is_counted] == TRUE_POSITIVE)
        if not len(is_true):
            return self.area(self, np.zeros(0), np.zeros(0)) if self.reads_empty else 0.0
        true, false = self.counts(is_true.cumsum(dtype=float), (~is_true).cumsum(dtype=float))
        if self.merges_ties:
            ends_tie = np.diff(ranked.scores[is_counted], append=np.inf) != 0
            true, false = true[ends_tie], false[ends_tie]
        objects = ranked.object_count if missed is None else np.maximum(true + missed, 1)
        recall = true / (self.divisor(true, false, objects) + self.recall_epsilon)
        precision = true / np.where(true + false, true + false + self.precision_epsilon, 1)
        if self.keeps_ignored and not is_counted[0]:  # a later one only repeats a point
            recall, precision = np.pad(recall, (1, 0)), np.pad(precision, (1, 0))
        return float(self.area(self, recall, precision))

    def heights(self, precision: Floats) -> Floats:
        return self.smooth(precision)


def samples(reading: Reading, recall: Floats, precision: Floats) -> Floats:
    heights = reading.heights(precision)
    beyond = heights[-1] if reading.carries_last_precision else 0.0
    reached = recall.searchsorted(reading.points, "right" if reading.must_pass_point else "left")
    return np.concatenate([heights, [beyond]]).take(reached)


def sampled(reading: Reading, recall: Floats, precision: Floats) -> float:
    return float(samples(reading, recall, precision).mean())


def rectangles(reading: Reading, recall: Floats, precision: Floats) -> float:
    heights = reading.heights(precision)
    beyond = heights[-1] * max(1 - recall[-1], 0) if reading.carries_last_precision else 0.0
    return float(widths(np.concatenate([[0], recall])) @ heights + beyond)


def widths(places: Floats) -> Floats:
    return places[1:] - places[:-1]


def trapezoids(places: Floats, heights: Floats) -> float:
    return float(widths(places) @ (heights[1:] + heights[:-1]) / 2)


def raw_trapezoids(reading: Reading, recall: Floats, precision: Floats) -> float:
    return trapezoids(np.concatenate([[0], recall]), np.concatenate([[1], precision]))


def reading(protocol: Protocol, **switches: Any) -> Protocol:
    current = protocol.integrate
    if not isinstance(current, Reading):
        name = protocol.settings.interpolation or ""
        area = {"all-point": rectangles, "trapezoid": raw_trapezoids}.get(name, sampled)
        current = Reading(area, RECALL_POINTS.get(name, RECALL_POINTS["101-point"]))
    return replace(protocol, integrate=replace(current, **switches))


def moving_points(protocol: Protocol, move: Callable[[Floats], Floats]) -> Protocol:
    current = reading(protocol).integrate
    assert isinstance(current, Reading)
    return reading(protocol, points=move(current.points))
