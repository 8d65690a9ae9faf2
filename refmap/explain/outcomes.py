"""What became of each detection, and why."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..dataset import Flags, Floats, Integers
from ..engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE
from ..engine.matching import by_preference
from ..engine.ordering import Groups, by_image, order_by, places_within
from ..engine.pairs import Pairs, everywhere, nearby_pairs
from ..engine.steps import is_outside, is_within_cap
from ..protocols import PROTOCOLS
from .focus import Focus

Outcome = Literal["true", "false", "ignored"]
Reason = Literal[
    "match",
    "repeat",
    "low overlap",
    "no object",
    "crowd",
    "difficult",
    "no keypoints",
    "ignore key",
    "group",
    "size",
    "not exhaustive",
    "cap",
]
OUTCOMES: dict[int, Outcome] = {TRUE_POSITIVE: "true", FALSE_POSITIVE: "false", IGNORED: "ignored"}


class DetectionOutcome(Struct, frozen=True, gc=False):
    """Detections and objects are numbered as they come in the input, from 0."""

    detection: int
    class_name: str
    image: str
    score: float
    best_object: int | None  # of its class and image; None if it touches none
    best_iou: float
    matched_object: int | None  # not always the best: that may be taken, or ignored
    outcome: Outcome
    reason: Reason
    # For a false positive that overlaps an object of another class enough to match: that object.
    other_object: int | None
    other_class: str | None


def measured_pairs(focus: Focus, groups: Groups, detections: Integers) -> Iterator[Pairs]:
    """In chunks, every overlap within a group. The run itself keeps only those that can match."""
    dataset = focus.dataset
    for chunk in nearby_pairs(groups, everywhere(dataset, 0.0), detections):
        rows, objects = chunk.pairs()
        yield Pairs(rows, objects, focus.protocol.overlap(dataset, rows, objects))


def best_objects(focus: Focus, groups: Groups, detections: Integers) -> tuple[Integers, Floats]:
    """The object that each overlaps most, or −1, and by how much. Ties go the protocol's way."""
    none_ignored = np.zeros(len(focus.dataset.objects), dtype=bool)

    def best_of(parts: list[Pairs]) -> Pairs:
        pairs = by_preference(focus.protocol, focus.dataset, Pairs.joined(parts), none_ignored)
        return pairs.where(places_within(pairs.detection) == 0)

    held: list[Pairs] = []
    for chunk in measured_pairs(focus, groups, detections):
        if len(held) > 8 + len(detections) // 2000:  # a pile of boxes has too many pairs to keep
            held = [best_of(held)]
        held.append(chunk.where(chunk.overlap > 0))
    best = best_of(held)
    objects, overlaps = np.full(len(focus.outcomes), -1), np.zeros(len(focus.outcomes))
    objects[best.detection], overlaps[best.detection] = best.object, best.overlap
    return objects[detections], overlaps[detections]


def objects_of_other_classes(focus: Focus, rows: Integers) -> Integers:
    """By detection: the object of another class that it overlaps most, if enough; else −1."""
    dataset, least = focus.dataset, focus.protocol.passing_overlap(focus.threshold)
    objects, close = np.full(len(focus.outcomes), -1), []
    for chunk in nearby_pairs(by_image(dataset), focus.protocol.windows(dataset, least), rows):
        found, others = chunk.pairs()
        differs = dataset.detections.category[found] != dataset.objects.category[others]
        # A crowd's overlap is over the detection's own area, so it would cover anything near.
        is_kept = differs & ~dataset.objects.is_crowd[others]
        found, others = found[is_kept], others[is_kept]
        pairs = Pairs(found, others, focus.protocol.overlap(dataset, found, others))
        close.append(pairs.where(pairs.overlap >= least))
    pairs = Pairs.joined(close)
    pairs = pairs.take(order_by([-pairs.overlap, pairs.object]))
    best = pairs.where(places_within(pairs.detection) == 0)
    objects[best.detection] = best.object
    return objects


def first_that_holds(reasons: list[tuple[Flags, object]], otherwise: Reason) -> NDArray[Any]:
    conditions = [holds for holds, _ in reasons]
    choices = [np.asarray(reason, dtype=object) for _, reason in reasons]
    return np.select(conditions, choices, np.asarray(otherwise, dtype=object))


def why_ignored(focus: Focus) -> NDArray[Any]:
    """A reason for each object; None if it counts."""
    matching, objects = focus.classified.matching, focus.dataset.objects
    is_reusable = focus.protocol.reusable(focus.dataset)
    reasons: list[tuple[Flags, object]] = [
        (~matching.is_ignored, None),
        (is_reusable & objects.is_crowd, "crowd"),
        (is_reusable, "difficult"),
        (is_outside(objects.area, matching.size), "size"),
    ]
    has_key = PROTOCOLS[focus.protocol.settings.protocol].ignore_flag == "ignore"
    return first_that_holds(reasons, otherwise="ignore key" if has_key else "no keypoints")


def detection_outcomes(focus: Focus, rows: Integers) -> list[DetectionOutcome]:
    """For these rows of the run's ranked detections."""
    dataset, protocol = focus.dataset, focus.protocol
    groups = protocol.match_groups(dataset)
    best, overlaps = best_objects(focus, groups, rows)
    matched, outcomes = focus.matched_objects[rows], focus.outcomes[rows]
    matching = focus.classified.matching
    reasons: list[tuple[Flags, object]] = [
        (outcomes == TRUE_POSITIVE, "match"),
        (np.append(~matching.is_ignored, False)[matched], "group"),  # counted, but found before
        (matched >= 0, np.append(why_ignored(focus), "")[matched]),
        (~is_within_cap(matching.places[rows], protocol.cap), "cap"),
        (is_outside(dataset.detections.area[rows], matching.size), "size"),
        (outcomes == IGNORED, "not exhaustive"),
        (overlaps >= protocol.passing_overlap(focus.threshold), "repeat"),
        (np.isin(groups.detections[rows], groups.objects), "low overlap"),
    ]

    is_stray = (outcomes == FALSE_POSITIVE) & (overlaps < protocol.passing_overlap(focus.threshold))
    others = objects_of_other_classes(focus, rows[is_stray])[rows].tolist()
    classes = [*(dataset.classes.names[each] for each in dataset.objects.category.tolist()), None]

    detections = dataset.detections.take(rows)
    positions = [*dataset.objects.position.tolist(), None]  # so −1 gives None
    columns = (
        detections.position.tolist(),
        [dataset.classes.names[each] for each in detections.category.tolist()],
        [dataset.images.names[each] for each in detections.image.tolist()],
        detections.score.tolist(),
        [positions[each] for each in best.tolist()],
        overlaps.tolist(),
        [positions[each] for each in matched.tolist()],
        [OUTCOMES[each] for each in outcomes.tolist()],
        first_that_holds(reasons, otherwise="no object").tolist(),
        [positions[each] for each in others],
        [classes[each] for each in others],
    )
    return [DetectionOutcome(*values) for values in zip(*columns, strict=True)]
