"""Mistakes about COCO's size ranges. They are ignore rules too."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset
from refmap.engine.curves import IGNORED, Outcomes
from refmap.engine.ordering import by_image_and_class
from refmap.engine.protocol import Candidates, Matching, Protocol, SizeRange
from refmap.engine.steps import is_outside

from ..parameters import just_above, just_below
from ..record import BOXES, MASKS, Kind, Parameter
from ..steps.edits import (
    amending_outcomes,
    matched_again,
    matched_by,
    selecting,
    with_detections,
    with_objects,
)

size_rules = Kind("ignore-rules")

AREA = "Take an object's size from its `area` field."
RANGE = (
    "Match everything first; then ignore objects outside the range, their matches, "
    "and unmatched detections outside it."
)
BOUNDS = "Use areas 0 to 32², 32² to 96² and 96² to 1e10, with both ends included."
INNER_BOUNDS = (32.0**2, 96.0**2)


@size_rules("An object's size is its box's, not its `area`.", AREA, "C9", replaces="area")
def area_from_box(protocol: Protocol) -> Protocol:
    return selecting(
        protocol, lambda data: with_objects(data, area=data.objects.box[:, 2:].prod(1))
    )


@size_rules(
    "An `area` of 0 is read as missing, and the box's is used.",
    AREA,
    "C9",
    iou_types=BOXES,
    replaces="area",
)
def zero_area_replaced(protocol: Protocol) -> Protocol:
    def filled(dataset: Dataset) -> Dataset:
        area, box = dataset.objects.area, dataset.objects.box
        return with_objects(dataset, area=np.where(area == 0, box[:, 2:].prod(1), area))

    return selecting(protocol, filled)


def without_objects_out_of_range(done: Matching) -> Matching:
    is_kept = ~is_outside(done.dataset.objects.area, done.size)
    return matched_again(done, done.pairs.where(is_kept[done.pairs.object]))


@size_rules(
    "Objects outside a size range are dropped before matching, and so are detections.",
    RANGE,
    "C9",
    replaces="size-filter",
)
def sizes_filtered_before_matching(protocol: Protocol) -> Protocol:
    def classify(done: Matching) -> Outcomes:
        is_kept = ~is_outside(done.dataset.detections.area, done.size)
        done = replace(done, pairs=done.pairs.where(is_kept[done.pairs.detection]))
        return protocol.classify(without_objects_out_of_range(done))

    return replace(protocol, classify=classify)


@size_rules(
    "Objects outside a size range are dropped before matching.",
    RANGE,
    "C9",
    replaces="size-filter",
)
def object_sizes_filtered_before_matching(protocol: Protocol) -> Protocol:
    return replace(
        protocol, classify=lambda done: protocol.classify(without_objects_out_of_range(done))
    )


@size_rules(
    "Any free object inside the size range, however far off, stops a detection from matching "
    "one outside it.",
    "Stop at the ignored objects only if a counted one has been matched.",
    "C6 C9",
    iou_types=BOXES,
    replaces="size-filter matcher",
)
def free_object_blocks_ignored(protocol: Protocol) -> Protocol:
    def classify(done: Matching) -> Outcomes:
        groups, is_ignored = by_image_and_class(done.dataset), done.is_ignored.tolist()
        group_of = groups.objects.tolist()

        def match(pairs: Candidates, threshold: float, is_reusable: list[bool]) -> dict[int, int]:
            to_find = Counter(groups.objects[~done.is_ignored].tolist())
            matches: dict[int, int] = {}
            is_free = [True] * len(is_reusable)
            for detection, candidate, overlap in pairs:
                is_open = is_free[candidate] and not (
                    is_ignored[candidate] and to_find[group_of[candidate]]
                )
                if overlap >= threshold and is_open and detection not in matches:
                    matches[detection] = candidate
                    is_free[candidate] = is_reusable[candidate]
                    to_find[group_of[candidate]] -= not is_ignored[candidate]
            return matches

        return protocol.classify(matched_by(match, done))

    return replace(protocol, classify=classify)


@size_rules(
    "Unmatched detections outside a size range count as false in it.",
    RANGE,
    "C9",
    replaces="detection-size",
)
def detections_out_of_range_counted(protocol: Protocol) -> Protocol:
    def classify(done: Matching) -> Outcomes:
        inside = np.full(len(done.dataset.detections), done.size.lowest)
        return protocol.classify(replace(done, dataset=with_detections(done.dataset, area=inside)))

    return replace(protocol, classify=classify)


@size_rules(
    "Detections outside a size range are ignored even when they match an object inside it.",
    RANGE,
    "C9",
    replaces="detection-size",
)
def matches_out_of_range_ignored(protocol: Protocol) -> Protocol:
    def amend(outcomes: Outcomes, done: Matching) -> None:
        outcomes[:, is_outside(done.dataset.detections.area, done.size)] = IGNORED

    return amending_outcomes(protocol, amend)


def moving_bounds(
    protocol: Protocol, lowest: Callable[[float], float], highest: Callable[[float], float]
) -> Protocol:
    metrics = (
        metric._replace(size=SizeRange(name, lowest(low), highest(high)))
        for metric in protocol.metrics
        for name, low, high in [metric.size]
    )
    return replace(protocol, metrics=tuple(metrics))


def replacing_bounds(protocol: Protocol, moves: dict[float, float]) -> Protocol:
    def moved(bound: float) -> float:
        return moves.get(bound, bound)

    return moving_bounds(protocol, moved, moved)


@size_rules(
    "Small objects end at a side of {}, not 32.",
    BOUNDS,
    "C9",
    iou_types=BOXES | MASKS,
    replaces="small-bound",
    parameter=Parameter((30, 36), tuple(side for side in range(8, 65) if side != 32)),
)
def small_bound_moved(protocol: Protocol, side: float) -> Protocol:
    return replacing_bounds(protocol, {INNER_BOUNDS[0]: side**2})


@size_rules(
    "Large objects begin at a side of {}, not 96.",
    BOUNDS,
    "C9",
    replaces="large-bound",
    parameter=Parameter((64, 100, 128), (*range(48, 96), *range(97, 129), 144, 160, 192, 256)),
)
def large_bound_moved(protocol: Protocol, side: float) -> Protocol:
    return replacing_bounds(protocol, {INNER_BOUNDS[1]: side**2})


@size_rules(
    "Areas are compared with 32 and 96, not with their squares.",
    BOUNDS,
    "C9",
    replaces="small-bound large-bound",
)
def bounds_not_squared(protocol: Protocol) -> Protocol:
    return replacing_bounds(protocol, {bound: math.sqrt(bound) for bound in INNER_BOUNDS})


@size_rules("A size range excludes its upper bound.", BOUNDS, "C9", replaces="open-bounds")
def upper_bounds_open(protocol: Protocol) -> Protocol:
    return moving_bounds(protocol, float, just_below)


@size_rules("A size range excludes its lower bound, 0 apart.", BOUNDS, "C9", replaces="open-bounds")
def lower_bounds_open(protocol: Protocol) -> Protocol:
    return moving_bounds(protocol, lambda bound: bound and just_above(bound), float)


@size_rules("A size range excludes both its bounds.", BOUNDS, "C9", replaces="open-bounds")
def both_bounds_open(protocol: Protocol) -> Protocol:
    return moving_bounds(protocol, just_above, just_below)
