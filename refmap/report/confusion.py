"""The confusion matrix. Its diagonal is the protocol's own true positives."""

import math
from collections import Counter

import numpy as np

from ..engine.curves import FALSE_POSITIVE, TRUE_POSITIVE
from ..engine.ordering import order_by
from ..engine.pairs import Pairs
from ..explain.focus import Focus
from .errors import is_same_class, is_unfound
from .record import Cell, Confusion


def confusion_of(focus: Focus, pairs: Pairs, confidence: float | None) -> Confusion:
    """`pairs` has each false positive with the objects near it, highest IoU first."""
    detections, curves = focus.dataset.detections, focus.classified.curves
    is_kept = detections.score >= (-math.inf if confidence is None else confidence)
    is_free = is_unfound(focus, is_kept)

    passes = pairs.overlap >= focus.protocol.passing_overlap(focus.threshold)
    pairs = pairs.where(passes & is_kept[pairs.detection] & ~is_same_class(focus, pairs))
    keys = -detections.score[pairs.detection], detections.position[pairs.detection]
    pairs = pairs.take(order_by(keys))
    background = curves.count
    object_class = np.where(focus.outcomes == TRUE_POSITIVE, curves.detections, background)
    for detection, obj in zip(pairs.detection.tolist(), pairs.object.tolist(), strict=True):
        if is_free[obj] and object_class[detection] == background:
            object_class[detection], is_free[obj] = curves.objects[obj], False

    rows = is_kept & np.isin(focus.outcomes, (TRUE_POSITIVE, FALSE_POSITIVE))
    counts = Counter(
        zip(object_class[rows].tolist(), curves.detections[rows].tolist(), strict=True)
    )
    counts.update((curve, background) for curve in curves.objects[is_free].tolist())
    names = [*focus.dataset.classes.names, None]
    cells = [Cell(names[row], names[column], n) for (row, column), n in sorted(counts.items())]
    return Confusion(confidence, cells)
