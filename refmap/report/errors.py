"""Where the points went: the six kinds of error of TIDE (Bolya and others, ECCV 2020)."""

from dataclasses import dataclass

import numpy as np

from ..dataset import Flags, Floats, Integers
from ..engine.cores import each
from ..engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE, Outcomes, Ranked
from ..engine.matching import best_pairs
from ..engine.ordering import by_image, order_by, places_within
from ..engine.pairs import Chunk, Pairs, nearby_pairs
from ..engine.protocol import Value
from ..explain.focus import Focus
from .record import ErrorKind, Errors

BACKGROUND_IOU = 0.1
CHUNKS_AT_ONCE = 128
KINDS = {
    "classification": "the right place, but the wrong class",
    "localisation": "the right class, but too low an IoU",
    "both": "the wrong class, and too low an IoU",
    "duplicate": "an object that another detection took",
    "background": "no object nearby",
    "missed": "an object that no detection comes near",
}


def near_pairs(focus: Focus) -> Pairs:
    """Each false positive with the counted objects near it, of any class, highest IoU first."""
    protocol, dataset = focus.protocol, focus.dataset
    lowest = min(BACKGROUND_IOU, protocol.passing_overlap(focus.threshold))
    is_counted = protocol.to_find(focus.classified.matching)

    def measured(chunk: Chunk) -> Pairs:
        detections, objects = chunk.pairs()
        pairs = Pairs(detections, objects, protocol.overlap(dataset, detections, objects))
        return pairs.where((pairs.overlap >= lowest) & is_counted[objects])

    false_positives = np.flatnonzero(focus.outcomes == FALSE_POSITIVE)
    chunks = nearby_pairs(by_image(dataset), protocol.windows(dataset, lowest), false_positives)
    pairs = measured(chunks[0])
    for start in range(1, len(chunks), CHUNKS_AT_ONCE):
        more = each(measured, chunks[start : start + CHUNKS_AT_ONCE])
        pairs = those_needed(focus, Pairs.joined([pairs, *more]))
    return pairs.take(order_by([pairs.detection, -pairs.overlap, pairs.object]))


def those_needed(focus: Focus, pairs: Pairs) -> Pairs:
    """So that a pile of boxes takes little memory. A confusion may fall back to any that passes."""
    is_same, count = is_same_class(focus, pairs), len(focus.outcomes)
    is_confusion = ~is_same & (pairs.overlap >= focus.protocol.passing_overlap(focus.threshold))
    best = (best_pairs(pairs.where(rows), count) for rows in (is_same, ~is_same & ~is_confusion))
    return Pairs.joined([*best, pairs.where(is_confusion)])


def is_same_class(focus: Focus, pairs: Pairs) -> Flags:
    curves = focus.classified.curves
    is_same: Flags = curves.detections[pairs.detection] == curves.objects[pairs.object]
    return is_same


def is_unfound(focus: Focus, is_kept: Flags | bool = True) -> Flags:
    """Of each object: it is counted, and none of the kept detections is its true positive."""
    unfound = focus.protocol.to_find(focus.classified.matching).copy()
    unfound[focus.matched_objects[(focus.outcomes == TRUE_POSITIVE) & is_kept]] = False
    return unfound


def best_of(pairs: Pairs, detection_count: int) -> tuple[Integers, Floats]:
    """Each detection's first pair: its object, or −1, and their IoU."""
    first = pairs.where(np.diff(pairs.detection, prepend=-1) > 0)
    objects, ious = np.full(detection_count, -1), np.zeros(detection_count)
    objects[first.detection], ious[first.detection] = first.object, first.overlap
    return objects, ious


def kinds_of(focus: Focus, pairs: Pairs) -> tuple[dict[str, Flags], Integers]:
    """The false positives of each kind, and the object that each would find if fixed, or −1."""
    is_same, count = is_same_class(focus, pairs), len(focus.outcomes)
    own_object, own_iou = best_of(pairs.where(is_same), count)
    other_object, other_iou = best_of(pairs.where(~is_same), count)
    passing = focus.protocol.passing_overlap(focus.threshold)
    in_order = {
        "localisation": (own_iou >= BACKGROUND_IOU) & (own_iou < passing),
        "classification": other_iou >= passing,
        "duplicate": own_iou >= passing,
        "both": other_iou > BACKGROUND_IOU,
        "background": np.ones(count, dtype=bool),
    }
    kinds, is_left = {}, focus.outcomes == FALSE_POSITIVE
    for kind, applies in in_order.items():
        kinds[kind], is_left = is_left & applies, is_left & ~applies
    wanted = np.select(
        [kinds["localisation"], kinds["classification"]], [own_object, other_object], -1
    )
    return kinds, wanted


@dataclass(frozen=True, eq=False)
class Scorer:
    """AP at one threshold, after detections have changed their outcomes or their classes."""

    focus: Focus
    order: Integers  # all classes' detections in one ranking

    def ap(self, outcomes: Outcomes, curves: Integers, object_counts: Integers) -> Value:
        protocol, scores = self.focus.protocol, self.focus.dataset.detections.score
        rows = self.order[outcomes[self.order] != IGNORED]
        rows = rows[order_by([curves[rows]])]
        ends = np.bincount(curves[rows], minlength=len(object_counts)).cumsum()
        rankings = (
            Ranked(outcomes[np.newaxis, own], scores[own], count)
            for own, count in zip(np.split(rows, ends)[:-1], object_counts.tolist(), strict=True)
        )
        values = [
            protocol.integrate(ranked).average_precision.item() if ranked.object_count else None
            for ranked in rankings
        ]
        return protocol.mean(values, self.focus.classified)


def errors_of(focus: Focus, pairs: Pairs, list_order: Integers) -> Errors:
    dataset, curves = focus.dataset, focus.classified.curves
    keys = [key(dataset) for key in focus.protocol.ranking]
    scorer = Scorer(focus, order_by([*keys, list_order]))
    object_counts = np.array(focus.classified.object_counts, dtype=np.intp)
    kinds, wanted = kinds_of(focus, pairs)

    # Of the errors that want one free object, only the first in the ranking can find it.
    is_missed = is_unfound(focus)
    wanting = scorer.order[wanted[scorer.order] >= 0]
    finders = wanting[(places_within(wanted[wanting]) == 0) & is_missed[wanted[wanting]]]
    is_missed[wanted[finders]] = False

    def fixed(kind: str) -> Value:
        if kind == "missed":
            missed = np.bincount(curves.objects[is_missed], minlength=curves.count)
            return scorer.ap(focus.outcomes, curves.detections, object_counts - missed)
        outcomes, classes = focus.outcomes.copy(), curves.detections.copy()
        rows = finders[kinds[kind][finders]]
        outcomes[kinds[kind]] = IGNORED
        outcomes[rows], classes[rows] = TRUE_POSITIVE, curves.objects[wanted[rows]]
        return scorer.ap(outcomes, classes, object_counts)

    base = scorer.ap(focus.outcomes, curves.detections, object_counts)
    counts = {kind: int(flags.sum()) for kind, flags in (kinds | {"missed": is_missed}).items()}
    costs = [less(value, base) for value in each(fixed, list(KINDS))]
    return Errors(
        focus.threshold,
        base,
        {kind: ErrorKind(counts[kind], cost) for kind, cost in zip(KINDS, costs, strict=True)},
    )


def less(value: Value, other: Value) -> Value:
    return None if value is None or other is None else value - other
