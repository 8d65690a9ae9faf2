"""Ignore rules of evaluators that read an object's flag afresh for each detection."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Integers, Objects
from refmap.engine.curves import IGNORED, Outcomes
from refmap.engine.ordering import by_image_and_class, order_by, places_within
from refmap.engine.pairs import Pairs
from refmap.engine.protocol import Candidates, Matching, Protocol

from ..record import BOXES, Kind
from ..steps.edits import matched_again, matched_by, measuring
from .ignore_rules import IGNORE, unflagged

flags = Kind("ignore-rules")


@flags(
    "With several detections in an image, the difficult flags are laid against the wrong objects.",
    "Tile the flags, one copy for each detection, instead of repeating each flag.",
    "V6",
    replaces="flag flag-outcome flag-reuse groups",  # its table is of one image and class
)
def difficult_flags_misaligned(protocol: Protocol) -> Protocol:
    def classify(done: Matching) -> Outcomes:
        # Each object gets a difficult twin, and a pair that reads a true flag points at the twin.
        plain = unflagged(done.dataset).objects
        twins = replace(plain, is_difficult=~plain.is_difficult)
        objects = Objects.joined([plain, twins])
        reads_true = done.is_ignored[misread_objects(done.dataset, done.pairs)]
        pairs = replace(done.pairs, object=done.pairs.object + len(plain) * reads_true)
        doubled = replace(
            done, dataset=replace(done.dataset, objects=objects), is_ignored=objects.is_difficult
        )
        return protocol.classify(matched_again(doubled, pairs))

    return replace(protocol, classify=classify)


def misread_objects(dataset: Dataset, pairs: Pairs) -> Integers:
    """Whose flag each pair finds in repeat(flags, detections).reshape(detections, objects)."""
    groups = by_image_and_class(dataset)
    in_file_order = order_by([dataset.detections.position])
    row = np.empty_like(in_file_order)
    row[in_file_order] = places_within(groups.detections[in_file_order])
    group = groups.objects[pairs.object]
    row_count = np.bincount(groups.detections, minlength=groups.count)[group]
    column_count = np.bincount(groups.objects, minlength=groups.count)[group]
    cell = row[pairs.detection] * column_count + places_within(groups.objects)[pairs.object]
    by_group = order_by([groups.objects])
    first: Integers = groups.objects[by_group].searchsorted(group)
    return by_group.take((first + cell // row_count).astype(np.intp))


def excusing_repeats(
    protocol: Protocol, flag_holders: Callable[[Dataset, Pairs], Integers]
) -> Protocol:
    """`flag_holders` gives the object whose crowd flag each pair reads."""

    def classify(done: Matching) -> Outcomes:
        flagged = done.pairs.where(
            done.dataset.objects.is_crowd[flag_holders(done.dataset, done.pairs)]
        )
        may_repeat = set(zip(flagged.detection.tolist(), flagged.object.tolist(), strict=True))
        repeats: list[list[int]] = []  # at each threshold

        def match(pairs: Candidates, threshold: float, _: list[bool]) -> dict[int, int]:
            choices: dict[int, int] = {}
            takers: dict[int, int] = {}
            for detection, candidate, overlap in pairs:
                is_open = candidate not in takers or (detection, candidate) in may_repeat
                if overlap >= threshold and is_open and detection not in choices:
                    choices[detection] = candidate
                    takers.setdefault(candidate, detection)
            repeats.append([each for each, choice in choices.items() if takers[choice] != each])
            return choices

        outcomes = protocol.classify(matched_by(match, done))
        for row, detections in zip(outcomes, repeats, strict=False):  # a later step may match again
            row[detections] = IGNORED
        return outcomes

    return replace(
        measuring(protocol, unflagged),
        ignored=lambda dataset, size: protocol.ignored(unflagged(dataset), size),
        classify=classify,
    )


CROWD_RULES = "flag flag-recall flag-outcome flag-reuse crowd-overlap matcher repeats groups"


@flags(
    "A crowd counts as an ordinary object, except that repeats on it are ignored.",
    IGNORE,
    "C8",
    iou_types=BOXES,
    replaces=CROWD_RULES,
)
def crowds_excuse_only_repeats(protocol: Protocol) -> Protocol:
    return excusing_repeats(protocol, lambda dataset, pairs: pairs.object)


@flags(
    "A crowd counts as an ordinary object, and its flag, which only excuses repeats, is laid "
    "against the wrong objects.",
    IGNORE,
    "C8",
    iou_types=BOXES,
    replaces=CROWD_RULES,
)
def crowd_flags_misaligned(protocol: Protocol) -> Protocol:
    return excusing_repeats(protocol, misread_objects)
