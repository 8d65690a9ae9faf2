"""The ranked table of a class, and the terms that sum to its AP."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, islice

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from ..engine.curves import RECALL_POINTS, Terms
from .focus import Focus
from .outcomes import DetectionOutcome, detection_outcomes


class RankedRow(DetectionOutcome, frozen=True, gc=False):
    rank: int | None  # among the detections that count; None if ignored
    true_so_far: int  # precision is this over the rank; recall is this over the objects
    precision: float | None
    recall: float | None


class Term(Struct, frozen=True):
    """Neighbouring recall points, or strips of recall, that have the same height."""

    class_name: str
    recall_from: float
    recall_to: float
    count: int
    divisor: int
    height: float
    value: float  # count / divisor × height

    @property
    def exact_height(self) -> Fraction | None:
        """None if no short fraction gives this very double."""
        fraction = Fraction(self.height).limit_denominator(10**7)
        return fraction if abs(fraction - self.height) < 2e-16 else None


class AtThreshold(Struct, frozen=True):
    iou: float
    average_precision: float


class RankedTable(Struct, frozen=True):
    class_name: str
    iou: float
    size: str
    interpolation: str
    object_count: int  # that count
    detection_count: int  # more than there are rows, if a limit was set
    rows: tuple[RankedRow, ...]
    terms: tuple[Term, ...]  # those of height 0 are left out
    average_precision: float | None  # at this threshold
    by_threshold: tuple[AtThreshold, ...]  # the class's AP is their mean


def ranked_tables(focus: Focus, classes: Sequence[int], limit: int | None) -> list[RankedTable]:
    boundaries = focus.classified.boundaries
    shown = [np.arange(boundaries[each], boundaries[each + 1])[:limit] for each in classes]
    found = iter(detection_outcomes(focus, np.concatenate([np.arange(0), *shown])))
    return [
        ranked_table(focus, category, islice(found, len(rows)))
        for category, rows in zip(classes, shown, strict=True)
    ]


def ranked_table(focus: Focus, category: int, found: Iterator[DetectionOutcome]) -> RankedTable:
    protocol, ranked = focus.protocol, focus.classified.ranked(category)
    terms: tuple[Term, ...] = ()
    by_threshold: tuple[AtThreshold, ...] = ()
    average_precision = None
    if ranked.object_count:
        integrated = protocol.integrate(ranked)
        terms = tuple(merged_terms(focus, category, integrated))
        values = integrated.average_precision.tolist()
        by_threshold = tuple(map(AtThreshold, protocol.thresholds, values))
        average_precision = values[focus.threshold_index]
    return RankedTable(
        class_name=focus.dataset.classes.names[category],
        iou=focus.threshold,
        size=focus.size,
        interpolation=str(protocol.settings.interpolation),
        object_count=ranked.object_count,
        detection_count=len(ranked.scores),
        rows=tuple(running_rows(found, ranked.object_count)),
        terms=terms,
        average_precision=average_precision,
        by_threshold=by_threshold,
    )


def running_rows(found: Iterator[DetectionOutcome], object_count: int) -> Iterator[RankedRow]:
    rank = true_so_far = 0
    for detection in found:
        running: tuple[int | None, int, float | None, float | None]
        if detection.outcome == "ignored":
            running = None, true_so_far, None, None
        else:
            rank += 1
            true_so_far += detection.outcome == "true"
            recall = true_so_far / object_count if object_count else None
            running = rank, true_so_far, true_so_far / rank, recall
        yield RankedRow(*astuple(detection) + running)


def merged_terms(focus: Focus, category: int, terms: Terms) -> Iterator[Term]:
    points = RECALL_POINTS.get(str(focus.protocol.settings.interpolation))
    name, end = focus.dataset.classes.names[category], 0
    for height, equal in groupby(terms.heights[focus.threshold_index].tolist()):
        count = len(list(equal))
        start, end = end, end + count
        if points is None:
            first, last = start / terms.divisor, end / terms.divisor
        else:
            first, last = float(points[start]), float(points[end - 1])
        if height:
            value = count * height / terms.divisor
            yield Term(name, first, last, count, terms.divisor, height, value)
