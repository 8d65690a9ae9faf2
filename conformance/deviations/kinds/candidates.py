"""Mistakes in which pairs take part in matching."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.engine.ordering import SortKey, by_class, by_image
from refmap.engine.pairs import Pairs, everywhere
from refmap.engine.protocol import Candidates, Protocol
from refmap.engine.steps import earlier_detection

from ..record import BOXES, ORIENTED, Kind
from ..steps.edits import inverse, order_across_classes, preferring

candidates = Kind("matching")

AFRESH = "Match afresh at each threshold, among the pairs that reach it."


def matching_once(protocol: Protocol, lowest: float) -> Protocol:
    def match(candidates: Candidates, threshold: float, is_reusable: list[bool]) -> dict[int, int]:
        pairs = list(candidates)
        matches = protocol.match(pairs, lowest, is_reusable)
        return {
            detection: candidate
            for detection, candidate, overlap in pairs
            if overlap >= threshold and matches.get(detection) == candidate
        }

    return replace(protocol, match=match, lowest_overlap=lambda _: lowest)


@candidates(
    "Matching is done once, at the lowest threshold, and its pairs are tested at the others.",
    AFRESH,
    "C6 S10",
    latent_under="V4",
    replaces="once",
    only_under="C6",
)
def matched_once(protocol: Protocol) -> Protocol:
    return matching_once(protocol, protocol.passing_overlap(min(protocol.thresholds)))


@candidates(
    "Any overlap uses an object up, even one that falls short of the threshold.",
    AFRESH,
    "C6 V4",
    iou_types=BOXES | ORIENTED,
    replaces="once",
)
def weak_overlap_takes_object(protocol: Protocol) -> Protocol:
    return replace(matching_once(protocol, 1e-300), windows=everywhere)


@candidates(
    "A detection can match an object of another class.",
    "Match only within one image and one class.",
    "S2",
    replaces="groups",
)
def class_not_checked(protocol: Protocol) -> Protocol:
    def better_of_any_class(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
        return inverse(order_across_classes(protocol, dataset))[pairs.detection]

    return replace(
        preferring(protocol, earlier_detection, better_of_any_class), match_groups=by_image
    )


@candidates(
    "A detection can match an object in another image.",
    "Match only within one image and one class.",
    "S2",
    iou_types=BOXES | ORIENTED,
    replaces="groups",
)
def image_not_checked(protocol: Protocol) -> Protocol:
    return replace(protocol, match_groups=by_class)


def across_classes(protocol: Protocol, may_match: Callable[[Flags, Flags], Flags]) -> Protocol:
    """`may_match` is told of each pair whether it is of one class, and whether of a flag."""

    def overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        truth = dataset.objects
        is_same = dataset.detections.category[detections] == truth.category[objects]
        is_allowed = may_match(is_same, protocol.reusable(dataset)[objects])
        return np.where(is_allowed, protocol.overlap(dataset, detections, objects), 0)

    return replace(class_not_checked(protocol), overlap=overlap)


@candidates(
    "A detection is compared only with the objects of the other classes.",
    "Match only within one image and one class.",
    "S2",
    replaces="groups",
    is_rare=True,
)
def class_check_inverted(protocol: Protocol) -> Protocol:
    return across_classes(protocol, lambda is_same, _: ~is_same)


@candidates(
    "An ignored region or object excuses detections of every class.",
    "Match only within one image and one class.",
    "C8 V6",
    replaces="groups",
    is_rare=True,
)
def ignored_objects_of_any_class(protocol: Protocol) -> Protocol:
    return across_classes(protocol, np.logical_or)
