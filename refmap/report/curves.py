"""One precision-recall curve and one F1 curve for a model, over all its classes."""

from dataclasses import replace

import numpy as np

from ..dataset import Floats
from ..engine.curves import (
    FALSE_POSITIVE,
    HUNDRED_AND_ONE_POINTS,
    TRUE_POSITIVE,
    sampled_precision,
    trace,
)
from ..explain.focus import Focus
from .record import Curves

CONFIDENCE_COUNT = 101


def curves_of(focus: Focus, best_confidence: float | None) -> Curves:
    classified, row = focus.classified, [focus.threshold_index]
    rankings = map(classified.ranked, np.flatnonzero(classified.object_counts).tolist())
    envelopes = [
        sampled_precision(trace(replace(each, outcomes=each.outcomes[row])), HUNDRED_AND_ONE_POINTS)
        for each in rankings
    ]
    if not envelopes:
        return Curves([], [], [], [])
    confidences = confidences_of(focus.dataset.detections.score, best_confidence)
    true, false = (reaching(focus, each, confidences) for each in (TRUE_POSITIVE, FALSE_POSITIVE))
    return Curves(
        recall=HUNDRED_AND_ONE_POINTS.tolist(),
        precision=np.concatenate(envelopes).mean(axis=0).tolist(),
        confidence=confidences.tolist(),
        f1=(2 * true / (true + false + sum(classified.object_counts))).tolist(),
    )


def confidences_of(scores: Floats, best: float | None) -> Floats:
    """Evenly over the scores, and at the best, so that the curve has its peak."""
    if not len(scores):
        return scores
    share = np.linspace(0, 1, CONFIDENCE_COUNT)
    even = np.clip(scores.min() * (1 - share) + scores.max() * share, scores.min(), scores.max())
    return np.unique(np.append(even, [] if best is None else [best]))


def reaching(focus: Focus, outcome: int, confidences: Floats) -> Floats:
    """How many detections with this outcome score at least each confidence."""
    scores = np.sort(focus.dataset.detections.score[focus.outcomes == outcome])
    return (len(scores) - scores.searchsorted(confidences)).astype(np.float64)
