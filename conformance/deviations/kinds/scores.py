"""Mistakes in how scores are held, which make new ties in the ranking."""

from collections.abc import Callable

import numpy as np

from refmap.dataset import Floats
from refmap.engine.protocol import Protocol

from ..record import Kind, Parameter
from ..steps.edits import held_in, selecting, with_detections
from .ranking import EXACT

scores = Kind("ranking")


def editing_scores(protocol: Protocol, edit: Callable[[Floats], Floats]) -> Protocol:
    return selecting(
        protocol, lambda data: with_detections(data, score=edit(data.detections.score))
    )


@scores(
    "Scores are rounded to {} decimals, so close ones tie.",
    EXACT,
    "S3",
    replaces="score-digits",
    parameter=Parameter((2, 1, 3, 4), (0, 5, 6)),
)
def scores_rounded(protocol: Protocol, decimals: float) -> Protocol:
    def rounded(scores: Floats) -> Floats:  # Python's rounding is exact where numpy's is not
        distinct, which = np.unique(scores, return_inverse=True)
        return np.array([round(score, int(decimals)) for score in distinct.tolist()])[which]

    return editing_scores(protocol, rounded)


@scores(
    "Scores are cut into {} bins a unit, so close ones tie.",
    EXACT,
    "S3",
    replaces="score-digits",
    parameter=Parameter((100, 10, 1000), (1, 20, 50, 200, 255, 256, 1024, 10000)),
)
def scores_binned(protocol: Protocol, bins: float) -> Protocol:
    return editing_scores(protocol, lambda scores: np.trunc(scores * bins) / bins)


@scores("Scores are held in float16, so close ones tie.", EXACT, "S3", replaces="score-digits")
def float16_scores(protocol: Protocol) -> Protocol:
    return editing_scores(protocol, lambda scores: held_in("float16", scores))


@scores(
    "Scores are held in float32, so very close ones tie.",
    EXACT,
    "C4 V3 D2 O5",
    tier="convention",
    replaces="score-digits",
)
def float32_scores(protocol: Protocol) -> Protocol:
    return editing_scores(protocol, lambda scores: held_in("float32", scores))


@scores("Scores are clipped to 0..1, so those outside tie.", EXACT, "S3")
def scores_clipped(protocol: Protocol) -> Protocol:
    return editing_scores(protocol, lambda scores: scores.clip(0, 1))
