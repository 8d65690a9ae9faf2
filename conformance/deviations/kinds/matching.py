"""Mistakes in which detection gets which object."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from refmap.dataset import Dataset, Flags
from refmap.engine.curves import FALSE_POSITIVE, IGNORED, Outcomes
from refmap.engine.ordering import SortKey
from refmap.engine.pairs import Pairs
from refmap.engine.protocol import Matcher, Matching, Preference, Protocol
from refmap.engine.steps import earlier_detection, higher_overlap
from refmap.protocols.coco import counted_first, later_object, match_best_free_object
from refmap.protocols.voc import earlier_object, match_best_object

from ..record import Kind
from ..steps.assignment import match_greatest_total
from ..steps.edits import amending_outcomes, preferring

matching = Kind("matching")

RULE = {
    "C6": "Let detections choose by falling score. Each takes its best free object.",
    "V4": "Let detections choose by falling score. Each tries its best object, and is false if "
    "that is taken.",
}
ONCE = "Mark an object as taken by its first match, and count later detections of it as false."


def among_the_free(protocol: Protocol) -> Protocol:
    return replace(protocol, match=match_best_free_object)


@matching("Objects are never used up, so repeats count as true.", ONCE, "C6 V4", replaces="repeats")
def repeats_count_as_true(protocol: Protocol) -> Protocol:
    return replace(protocol, reusable=lambda dataset: np.ones(len(dataset.objects), dtype=bool))


@matching("Repeats are dropped instead of counting as false.", ONCE, "C6 V4", replaces="repeats")
def repeats_dropped(protocol: Protocol) -> Protocol:
    def drop_repeats(outcomes: Outcomes, done: Matching) -> None:
        for row, threshold in zip(outcomes, done.protocol.thresholds, strict=True):
            passes = done.pairs.overlap >= done.protocol.passing_overlap(threshold)
            close = done.pairs.detection[passes]
            row[close[row[close] == FALSE_POSITIVE]] = IGNORED

    return amending_outcomes(protocol, drop_repeats)


@matching(
    "A detection tries only its best object, and is false if that is taken, as in VOC.",
    RULE,
    "C6",
    replaces="matcher ignored-order",
    includes="best-counted-object-only",
)
def voc_matching(protocol: Protocol) -> Protocol:
    return replace(preferring(protocol, counted_first), match=match_best_object)


@matching(
    "A detection tries only its best counted object, and is false if that is taken.",
    RULE,
    "C6",
    replaces="matcher",
)
def best_counted_object_only(protocol: Protocol) -> Protocol:
    return replace(protocol, match=match_best_object)


@matching(
    "A detection whose best object is taken falls back on its best free one, as in COCO.",
    RULE,
    "V4",
    replaces="matcher",
)
def best_free_object(protocol: Protocol) -> Protocol:
    return among_the_free(protocol)


@matching(
    "A detection takes its best free object, counted before difficult, as in COCO.",
    RULE,
    "V4 V6",
    replaces="matcher ignored-order",
    includes="best-free-object",
)
def coco_matching(protocol: Protocol) -> Protocol:
    return among_the_free(preferring(protocol, higher_overlap, counted_first, higher_overlap))


@matching(
    "A detection takes the first free object that passes the threshold, not the best.",
    RULE,
    "C6 V4",
    replaces="matcher iou-tie",
)
def first_free_object(protocol: Protocol) -> Protocol:
    return among_the_free(preferring(protocol, higher_overlap, earlier_object))


@matching(
    "A detection tries only the first object that passes the threshold, not the best.",
    RULE,
    "C6 V4",
    replaces="matcher iou-tie",
)
def first_object_only(protocol: Protocol) -> Protocol:
    return replace(preferring(protocol, higher_overlap, earlier_object), match=match_best_object)


def lower_overlap(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    return pairs.overlap


def choosing(key: Preference, match: Matcher, protocol: Protocol) -> Protocol:
    return replace(preferring(protocol, higher_overlap, key), match=match)


for (which, key), (name, how, match) in product(
    {"last": later_object, "worst": lower_overlap}.items(),
    (
        ("free object", "takes the {} free", match_best_free_object),
        ("object only", "tries only the {}", match_best_object),
    ),
):
    matching.add(
        f"{which} {name}",
        f"A detection {how.format(which)} object that passes the threshold, not the best.",
        RULE,
        "C6 V4",
        partial(choosing, key, match),
        replaces="matcher iou-tie",
        is_rare=True,
    )


@matching(
    "Pairs are taken by falling IoU, not by falling score.",
    RULE,
    "C6 V4",
    replaces="matcher turns",
)
def pairs_by_iou(protocol: Protocol) -> Protocol:
    unranked = preferring(protocol, earlier_detection)
    return among_the_free(preferring(unranked, higher_overlap, higher_overlap, earlier_detection))


@matching(
    "Each detection tries its best object, which goes to the highest IoU, not the highest score.",
    RULE,
    "C6 V4",
    replaces="matcher turns",
)
def highest_iou_keeps_object(protocol: Protocol) -> Protocol:
    return replace(pairs_by_iou(protocol), match=match_best_object)


@matching(
    "Objects choose, in their listed order, the free detection that overlaps them most.",
    RULE,
    "C6 V4",
    replaces="matcher turns iou-tie",
)
def objects_choose_by_iou(protocol: Protocol) -> Protocol:
    return preferring(pairs_by_iou(protocol), higher_overlap, earlier_object, higher_overlap)


@matching(
    "Detections and objects are assigned for the greatest total IoU, whatever the scores.",
    RULE,
    "C6 V4",
    replaces="matcher turns iou-tie",
)
def optimal_assignment(protocol: Protocol) -> Protocol:
    return replace(protocol, match=match_greatest_total)


@matching("Detections choose their objects in file order.", RULE, "C6 V4", replaces="turns")
def matched_in_file_order(protocol: Protocol) -> Protocol:
    def earlier_in_file(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
        return dataset.detections.position[pairs.detection]

    return preferring(protocol, earlier_detection, earlier_in_file)


@matching(
    "Detections choose in the order of their best IoU, not of their score.",
    RULE,
    "C6 V4",
    replaces="turns",
    is_rare=True,
)
def turns_by_best_iou(protocol: Protocol) -> Protocol:
    def higher_best_overlap(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
        best = np.zeros(len(dataset.detections))
        np.maximum.at(best, pairs.detection, pairs.overlap)
        return -best[pairs.detection]

    return preferring(protocol, earlier_detection, higher_best_overlap, earlier_detection)


@matching("Detections choose by rising score.", RULE, "C6 V4", replaces="turns", is_rare=True)
def turns_by_rising_score(protocol: Protocol) -> Protocol:
    return preferring(protocol, earlier_detection, lambda _, pairs, __: -pairs.detection)


@matching(
    "Objects choose, in their listed order, the free detection with the highest score.",
    RULE,
    "C6 V4",
    replaces="matcher turns iou-tie",
    is_rare=True,
)
def objects_choose_by_score(protocol: Protocol) -> Protocol:
    unranked = preferring(protocol, earlier_detection)
    return among_the_free(preferring(unranked, higher_overlap, earlier_object, earlier_detection))
