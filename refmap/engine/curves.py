"""Precision, recall, the envelope, and the ways to reduce them to AP.

Every table here has a row for each IoU threshold.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..dataset import Floats

Outcomes = NDArray[np.int8]
FALSE_POSITIVE, TRUE_POSITIVE, IGNORED = 0, 1, 2

# The authorities' own doubles (V9, C11): some lie just above the decimal that they stand for.
ELEVEN_POINTS = np.arange(11, dtype=np.float64) * 0.1
HUNDRED_AND_ONE_POINTS = np.linspace(0.0, 1.0, 101)


@dataclass(frozen=True, eq=False)
class Ranked:
    """The detections of one class, best first, and the number of objects to find."""

    outcomes: Outcomes
    scores: Floats
    object_count: int


@dataclass(frozen=True, eq=False)
class Curve:
    """The curve at each true positive, the only places where recall rises or precision peaks.

    The last column lies past every true positive, so it stands for "never reached".
    """

    found: Floats  # 1, 2, 3...
    ranks: Floats  # detections counted up to and with that true positive; infinite if none
    object_count: int

    @property
    def precision(self) -> Floats:
        return self.found / self.ranks

    @property
    def recall(self) -> Floats:
        return self.found / self.object_count


@dataclass(frozen=True, eq=False)
class Terms:
    """AP is the sum of these heights, divided once: perfect predictions give exactly 1."""

    heights: Floats
    divisor: int

    @property
    def average_precision(self) -> Floats:
        total: Floats = self.heights.sum(axis=1)
        return total / self.divisor


def trace(ranked: Ranked) -> Curve:
    """S4: ignored detections take no rank."""
    is_true = ranked.outcomes == TRUE_POSITIVE
    counted = (ranked.outcomes != IGNORED).astype(np.int32)
    counted_so_far = counted.cumsum(axis=1, out=counted)
    true_count = is_true.sum(axis=1, dtype=np.int32)
    found = np.arange(1.0, true_count.max() + 2)
    ranks = np.full((len(true_count), len(found)), np.inf)
    ranks[found <= true_count[:, None]] = counted_so_far[is_true]
    return Curve(found, ranks, ranked.object_count)


def envelope(precision: Floats) -> Floats:
    """S5: the highest precision at this recall or any greater one."""
    return np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]


def sampled_precision(curve: Curve, recall_points: Floats) -> Floats:
    """The envelope where recall first reaches each point, and 0 where it never does."""
    first_reaching = curve.recall.searchsorted(recall_points, side="left")
    return envelope(curve.precision).take(first_reaching, axis=1, mode="clip")


def sample_terms(ranked: Ranked, recall_points: Floats) -> Terms:
    return Terms(sampled_precision(trace(ranked), recall_points), len(recall_points))


def eleven_point(ranked: Ranked) -> Terms:
    """V8: the mean of the envelope at recall 0, 0.1, ..., 1."""
    return sample_terms(ranked, ELEVEN_POINTS)


def hundred_and_one_point(ranked: Ranked) -> Terms:
    """C10: the mean of the envelope at recall 0, 0.01, ..., 1."""
    return sample_terms(ranked, HUNDRED_AND_ONE_POINTS)


def all_point(ranked: Ranked) -> Terms:
    """V10: the area under the envelope. Each true positive adds a strip 1 / objects wide."""
    return Terms(envelope(trace(ranked).precision), ranked.object_count)


def trapezoid(ranked: Ranked) -> Terms:
    """No protocol's rule: the area under the raw curve, joined up from (recall 0, precision 1)."""
    curve = trace(ranked)
    precision_before = np.divide(
        curve.found - 1, curve.ranks - 1, out=np.ones_like(curve.ranks), where=curve.ranks > 1
    )
    return Terms((precision_before + curve.precision) / 2, ranked.object_count)


INTERPOLATIONS: dict[str, Callable[[Ranked], Terms]] = {
    "11-point": eleven_point,
    "101-point": hundred_and_one_point,
    "all-point": all_point,
    "trapezoid": trapezoid,
}
RECALL_POINTS = {"11-point": ELEVEN_POINTS, "101-point": HUNDRED_AND_ONE_POINTS}
