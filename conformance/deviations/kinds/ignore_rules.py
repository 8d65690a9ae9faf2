"""Mistakes about crowds and difficult objects."""

from dataclasses import replace
from functools import partial

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE, Outcomes
from refmap.engine.ordering import SortKey
from refmap.engine.pairs import Pairs
from refmap.engine.protocol import Matching, Protocol
from refmap.engine.steps import higher_overlap, is_outside, is_within_cap
from refmap.protocols import PROTOCOLS
from refmap.protocols.coco import counted_first

from ..record import BOXES, MASKS, Kind
from ..steps.edits import (
    adjusting_overlaps,
    amending_outcomes,
    keeping_objects,
    matched_again,
    measuring,
    preferring,
    selecting,
    with_objects,
)

ignore_rules = Kind("ignore-rules")

IGNORE = {
    rule: f"Keep {objects} for matching, leave them out of recall, and count their matches as "
    "neither true nor false."
    for rule, objects in {
        "C8": "crowds",
        "V6": "difficult objects",
        "S4": "ignored objects",
    }.items()
}
PREFER = {
    "C6": "Prefer any counted object to an ignored one.",
    "V6": "Choose by overlap alone, whether an object is difficult or not.",
}


def is_flagged(protocol: Protocol, dataset: Dataset) -> Flags:
    has_difficult = PROTOCOLS[protocol.settings.protocol].ignore_flag == "difficult"
    return dataset.objects.is_crowd | (dataset.objects.is_difficult & has_difficult)


def unflagged(dataset: Dataset) -> Dataset:
    no = np.zeros(len(dataset.objects), dtype=bool)
    return with_objects(dataset, is_crowd=no, is_difficult=no)


def flagged_matches_as(protocol: Protocol, outcome: int) -> Protocol:
    def amend(outcomes: Outcomes, done: Matching) -> None:
        matches = done.matches.where(is_flagged(protocol, done.dataset)[done.matches.object])
        outcomes[matches.threshold, matches.detection] = outcome

    return amending_outcomes(protocol, amend)


@ignore_rules(
    "Crowds or difficult objects count as ordinary objects.",
    IGNORE,
    "C8 V6",
    replaces="flag flag-recall flag-outcome flag-reuse crowd-overlap",
)
def ignored_objects_counted(protocol: Protocol) -> Protocol:
    return selecting(protocol, unflagged)


@ignore_rules(
    "Crowds or difficult objects are dropped before matching, so their detections are false.",
    IGNORE,
    "C8 V6",
    replaces="flag flag-recall flag-outcome flag-reuse crowd-overlap",
)
def ignored_objects_dropped(protocol: Protocol) -> Protocol:
    return keeping_objects(protocol, lambda dataset: ~is_flagged(protocol, dataset))


@ignore_rules(
    "Crowds or difficult objects count in recall's denominator.",
    IGNORE,
    "C8 V6",
    replaces="flag-recall",
)
def ignored_objects_in_recall(protocol: Protocol) -> Protocol:
    def to_find(done: Matching) -> Flags:
        is_in_range = ~is_outside(done.dataset.objects.area, done.size)
        return protocol.to_find(done) | (is_flagged(protocol, done.dataset) & is_in_range)

    return replace(protocol, to_find=to_find)


@ignore_rules(
    "A match to a crowd or a difficult object counts as true.",
    IGNORE,
    "C8 V6",
    replaces="flag-outcome",
)
def ignored_matches_true(protocol: Protocol) -> Protocol:
    return flagged_matches_as(protocol, TRUE_POSITIVE)


@ignore_rules(
    "A match to a difficult object counts as false.",
    IGNORE,
    "V6",
    replaces="flag-outcome",
)
def ignored_matches_false(protocol: Protocol) -> Protocol:
    return flagged_matches_as(protocol, FALSE_POSITIVE)


@ignore_rules(
    "A crowd or a difficult object is used up by its first match.",
    "Let it absorb any number of detections.",
    "C8 V6",
    replaces="flag-reuse repeats",
)
def ignored_objects_usable_once(protocol: Protocol) -> Protocol:
    return replace(protocol, reusable=lambda dataset: np.zeros(len(dataset.objects), dtype=bool))


@ignore_rules(
    "Overlap with a crowd is plain IoU.",
    "Divide the intersection with a crowd by the detection's own area.",
    "C8",
    iou_types=BOXES | MASKS,
    replaces="crowd-overlap",
)
def crowd_overlap_by_iou(protocol: Protocol) -> Protocol:
    return measuring(protocol, unflagged)


@ignore_rules(
    "Overlap with a crowd must exceed the threshold; the protocol accepts equality.",
    "Compare with >= for crowds too.",
    "C8",
    iou_types=BOXES | MASKS,
    tier="convention",
    may_be_required=True,  # for masks
)
def strict_crowd_threshold(protocol: Protocol) -> Protocol:
    def lowered(overlaps: Floats, dataset: Dataset, objects: Integers) -> Floats:
        return np.where(dataset.objects.is_crowd[objects], np.nextafter(overlaps, 0), overlaps)

    return adjusting_overlaps(protocol, lowered)


@ignore_rules(
    "A detection takes an ignored object that it overlaps more than a counted one.",
    PREFER,
    "C6",
    replaces="ignored-order",
)
def ignored_objects_compete(protocol: Protocol) -> Protocol:
    return preferring(protocol, counted_first)


@ignore_rules(
    "A detection takes an ignored object in preference to any counted one.",
    PREFER,
    "C6 V6",
    replaces="ignored-order",
)
def ignored_objects_preferred(protocol: Protocol) -> Protocol:
    def ignored_first(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
        return ~is_ignored[pairs.object]

    return preferring(
        preferring(protocol, counted_first), higher_overlap, ignored_first, higher_overlap
    )


@ignore_rules(
    "A detection takes a counted object although it overlaps a difficult one more.",
    PREFER,
    "V6",
    replaces="ignored-order",
)
def counted_objects_preferred(protocol: Protocol) -> Protocol:
    return preferring(protocol, higher_overlap, counted_first, higher_overlap)


@ignore_rules(
    "Any ignored object absorbs any number of detections, even one that is only of another size.",
    "Let only a crowd be matched more than once.",
    "C9",
    replaces="flag-reuse repeats",
    is_rare=True,
)
def ignored_objects_all_reusable(protocol: Protocol) -> Protocol:
    def classify(done: Matching) -> Outcomes:
        other = replace(done, protocol=replace(done.protocol, reusable=lambda _: done.is_ignored))
        return protocol.classify(matched_again(other, done.pairs))

    return replace(protocol, classify=classify)


def counting_as(outcome: int, only_matches: bool, protocol: Protocol) -> Protocol:
    def amend(outcomes: Outcomes, done: Matching) -> None:
        is_counted = np.full(outcomes.shape, not only_matches)
        is_counted[done.matches.threshold, done.matches.detection] = True
        is_counted &= is_within_cap(done.places, done.protocol.cap)
        outcomes[is_counted & (outcomes == IGNORED)] = outcome

    return amending_outcomes(protocol, amend)


for which, word, outcome in (
    ("ignored detection", "false", FALSE_POSITIVE),
    ("match to an ignored object", "false", FALSE_POSITIVE),
    ("match to an ignored object", "true", TRUE_POSITIVE),
):
    ignore_rules.add(
        f"every {which} {word}",
        f"Every {which} counts as {word}, in the size ranges too.",
        "Leave ignored detections out of the curve: they are neither true nor false.",
        "C9",
        partial(counting_as, outcome, "match" in which),
        replaces="flag-outcome",
        is_rare=True,
    )


@ignore_rules(
    "A detection that overlaps no object enough is dropped, and only repeats count as false.",
    "Count every detection that takes no object as false.",
    "S4",
    replaces="repeats",
    is_rare=True,
)
def misses_dropped(protocol: Protocol) -> Protocol:
    def amend(outcomes: Outcomes, done: Matching) -> None:
        best = np.zeros(outcomes.shape[1])
        np.maximum.at(best, done.pairs.detection, done.pairs.overlap)
        for row, threshold in zip(outcomes, done.protocol.thresholds, strict=True):
            row[best < done.protocol.passing_overlap(threshold)] = IGNORED

    return amending_outcomes(protocol, amend)
