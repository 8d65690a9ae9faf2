"""Precision, recall and F1 of the detections that reach a confidence threshold.

Matching goes down the scores, so dropping the lowest leaves the outcomes of the rest as they are.
"""

import math

import numpy as np
from msgspec import Struct

from ..engine.curves import FALSE_POSITIVE, TRUE_POSITIVE, Ranked
from ..engine.ordering import order_by
from ..errors import InputError
from .focus import Focus


class OperatingPoint(Struct, frozen=True):
    class_name: str | None  # None: all classes together, under one threshold
    confidence: float | None  # the lowest score kept; None if no threshold finds anything
    true: int
    false: int
    missed: int
    precision: float | None
    recall: float | None
    f1: float | None


def checked_confidence(confidence: float) -> float:
    if not math.isfinite(confidence):
        raise InputError(f"the confidence threshold must be a finite number, not {confidence}")
    return float(confidence)


def operating_point(focus: Focus, category: int | None, confidence: float | None) -> OperatingPoint:
    """At this confidence or, given None, at the one with the best F1."""
    if category is None:
        scores = focus.dataset.detections.score
        order = order_by([-scores])
        ranked = Ranked(focus.outcomes[order], scores[order], sum(focus.classified.object_counts))
    else:
        whole = focus.classified.ranked(category)
        ranked = Ranked(whole.outcomes[focus.threshold_index], whole.scores, whole.object_count)

    confidence = best_confidence(ranked) if confidence is None else checked_confidence(confidence)
    kept = ranked.outcomes[ranked.scores >= (-math.inf if confidence is None else confidence)]
    true, false = int((kept == TRUE_POSITIVE).sum()), int((kept == FALSE_POSITIVE).sum())
    return OperatingPoint(
        None if category is None else focus.dataset.classes.names[category],
        confidence,
        true,
        false,
        missed=ranked.object_count - true,
        precision=ratio(true, true + false),
        recall=ratio(true, ranked.object_count),
        f1=ratio(2 * true, true + false + ranked.object_count),
    )


def best_confidence(ranked: Ranked) -> float | None:
    """The highest of those with the best F1. A threshold cannot split tied scores."""
    true, false = (
        (ranked.outcomes == TRUE_POSITIVE).cumsum(),
        (ranked.outcomes == FALSE_POSITIVE).cumsum(),
    )
    if not true.any():
        return None
    ends_tie = np.append(ranked.scores[1:] != ranked.scores[:-1], True)
    f1 = 2 * true / (true + false + ranked.object_count)
    return float(ranked.scores[ends_tie][f1[ends_tie].argmax()])


def ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
