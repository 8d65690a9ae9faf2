"""Slips in the formula for the overlap of boxes or masks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Floats, Integers
from refmap.engine.pairs import everywhere
from refmap.engine.protocol import Protocol
from refmap.geometry import iou_type_named
from refmap.geometry.boxes import paired_boxes
from refmap.protocols import PROTOCOLS

from ..kinds.geometry import SIDES
from ..record import BOXES, MASKS, ORIENTED, Kind, Parameter
from ..steps.box_arithmetic import Areas, Ratio, computing, over_union
from ..steps.edits import held_in

overlaps = Kind(
    "geometry",
    iou_types=BOXES,
    family="IoU has another denominator, a pixel too many or too few on some sides, a minimum for "
    "a maximum, a wrong clamp, or areas in a type that overflows.",
)

IOU = "Divide the intersection by the sum of the two areas less the intersection, in doubles."
CROWD = "Divide the intersection with a crowd by the detection's own area, and use IoU otherwise."


def measuring_with(protocol: Protocol, **switches: Any) -> Protocol:
    return replace(computing(protocol, **switches), windows=everywhere)


def with_ratio(ratio: Ratio, protocol: Protocol) -> Protocol:
    if iou_type_named(protocol.settings.iou_type).scores_boxes:
        return measuring_with(protocol, ratio=ratio)
    if iou_type_named(protocol.settings.iou_type).is_oriented:
        from refmap.geometry.quadrilaterals.overlap import paired_areas as areas_of
    else:
        from ..steps.mask_edits import mask_areas as areas_of  # boxes never import pycocotools

    def overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        has_crowds = PROTOCOLS[protocol.settings.protocol].has_crowds
        is_crowd = dataset.objects.is_crowd[objects] & has_crowds
        both, found, true = areas_of(dataset, detections, objects)
        shared, whole = ratio(Areas(both, found, true, is_crowd))
        return np.where(whole != 0, shared / whole, 0)

    return replace(protocol, overlap=overlap)


def add_ratio(name: str, mistake: str, ratio: Ratio, **more: Any) -> None:
    fix, rules = more.pop("fix", IOU), more.pop("rules", "C1 V1")
    details = {"iou_types": BOXES | MASKS | ORIENTED, "replaces": "ratio"} | more
    overlaps.add(name, mistake, fix, rules, partial(with_ratio, ratio), **details)


Whole = Callable[[Areas], Floats]
WHOLES: dict[str, Whole] = {
    "the sum of the areas": lambda of: of.detection + of.object,
    "the sum of the areas and the intersection": lambda of: of.detection + of.object + of.shared,
    "the mean of the areas": lambda of: (of.detection + of.object) / 2,
    "the detection's area": lambda of: of.detection,
    "the object's area": lambda of: of.object,
    "the smaller area": lambda of: np.minimum(of.detection, of.object),
    "the larger area": lambda of: np.maximum(of.detection, of.object),
    "a union with the detection's area twice": lambda of: 2 * of.detection - of.shared,
    "a union with the object's area twice": lambda of: 2 * of.object - of.shared,
    "the area that is not shared": lambda of: of.detection + of.object - 2 * of.shared + 1e-300,
}


def dividing(ordinary: Whole | None, crowd: Whole | None, areas: Areas) -> tuple[Floats, Floats]:
    usual = over_union(areas)[1]
    of_crowd, of_other = (each(areas) if each else usual for each in (crowd, ordinary))
    return areas.shared, np.where(areas.is_crowd, of_crowd, of_other)


for words, whole in WHOLES.items():
    mistake = f"The intersection is divided by {words}, not by the union."
    add_ratio(f"overlap over {words}", mistake, partial(dividing, whole, None))
    if words != "the detection's area":
        add_ratio(
            f"every overlap over {words}",
            f"Every intersection, with a crowd too, is divided by {words}.",
            partial(dividing, whole, whole),
            only_under="C8",
        )

for name, words, is_rare in (
    ("crowd-overlap-over-crowd", "the object's area", False),
    ("crowd-overlap-over-smaller", "the smaller area", True),
):
    add_ratio(
        name,
        f"Overlap with a crowd is divided by {words.replace('object', 'crowd')}.",
        partial(dividing, None, WHOLES[words]),
        fix=CROWD,
        rules="C8",
        kind="ignore-rules",
        replaces="ratio crowd-overlap",
        is_rare=is_rare,
    )
add_ratio(
    "crowd-overlap-inverted",
    "Overlap with a crowd is IoU, and any other is over the detection's area.",
    lambda areas: over_union(areas._replace(is_crowd=~areas.is_crowd)),
    fix=CROWD,
    rules="C8",
    replaces="ratio crowd-overlap",
)

FORMULAS: dict[str, Ratio] = {
    "the union over the intersection": lambda of: (over_union(of)[1], of.shared + 1e-300),
    "the intersection itself": lambda of: (of.shared, of.shared * 0 + 1),
    "rounded down to 0 or 1": lambda of: (of.shared // over_union(of)[1], of.shared * 0 + 1),
    "computed without the brackets around the union": lambda of: (
        of.shared / of.detection + np.where(of.is_crowd, 0, of.object - of.shared),
        of.shared * 0 + 1,
    ),
}
for words, ratio in FORMULAS.items():
    add_ratio(f"IoU is {words}", f"IoU is {words}.", ratio)


@overlaps(
    "The union is taken from the object's `area` field, not from its shape.",
    IOU,
    "C1 V1",
    iou_types=BOXES | MASKS,
    replaces="ratio",
)
def union_from_area_field(protocol: Protocol) -> Protocol:
    def overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        area = dataset.objects.area[objects]
        mistaken = with_ratio(lambda areas: over_union(areas._replace(object=area)), protocol)
        return mistaken.overlap(dataset, detections, objects)

    return replace(with_ratio(over_union, protocol), overlap=overlap)


HELD = {
    "the intersection": ("shared",),
    "the detection's area": ("detection",),
    "the object's area": ("object",),
    "each shape's area": ("detection", "object"),
    "each area and the intersection": ("shared", "detection", "object"),
    "all the arithmetic": ("shared", "detection", "object", "whole"),
    "the union": ("whole",),
}


def narrowed(number_type: str, parts: tuple[str, ...], areas: Areas) -> tuple[Floats, Floats]:
    def held(values: Floats) -> Floats:
        # Whole coordinates make an array of integers. Any others stay floats.
        is_narrowed = (values % 1 == 0) | number_type.startswith("float")
        return np.where(is_narrowed, held_in(number_type, values), values)

    changed: dict[str, Any] = {at: held(getattr(areas, at)) for at in parts if at != "whole"}
    shared, whole = over_union(areas._replace(**changed))
    return shared, held(whole) if "whole" in parts else whole


for number_type, (words, parts) in product(
    ("uint8", "int8", "int16", "uint16", "int32", "float16"), HELD.items()
):
    mistake = f"In IoU, {words} is held in {number_type}."
    add_ratio(f"{words} in {number_type}", mistake, partial(narrowed, number_type, parts))

PARTS = {
    "the intersection": ("shared",),
    "the detection": ("detection",),
    "the object": ("object",),
    "both boxes": ("detection", "object"),
    "both boxes and the intersection": ("shared", "detection", "object"),
}
RESIZINGS: dict[str, Callable[[Floats], Floats]] = {
    **{
        f"{how} {which}": partial(np.add, np.array(by)[:, None] * sign)
        for (how, sign), (which, by) in product(
            (("a pixel too many in", 1), ("a pixel too few in", -1)),
            (("the width", (1, 0)), ("the height", (0, 1)), ("each side", (1, 1))),
        )
    },
    "the width for the height": lambda sides: sides[[0, 0]],
    "the height for the width": lambda sides: sides[[1, 1]],
    "the sum of the sides for the area": lambda sides: np.array([sides.sum(0), sides[0] * 0 + 1]),
}


def resizing(
    parts: tuple[str, ...], change: Callable[[Floats], Floats], protocol: Protocol
) -> Protocol:
    return measuring_with(
        protocol, resized=lambda at, sides: change(sides) if at in parts else sides
    )


for (where, parts), (how, change) in product(PARTS.items(), RESIZINGS.items()):
    # With one pixel on every side of these, the catalogue has names of its own.
    if "each side" not in how or where in ("the detection", "the object"):
        overlaps.add(
            f"{how} of {where}",
            f"IoU has {how} of {where}.",
            SIDES,
            "C1 V1",
            partial(resizing, parts, change),
            replaces="resized",
        )


def meeting(wrong: tuple[int, ...], first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Left, top, right and bottom, of which some take the outer edge."""
    edges = [
        (np.maximum if (edge < 2) != (edge in wrong) else np.minimum)(first[row], second[row])
        for edge, row in enumerate((0, 1, 4, 5))
    ]
    return np.array(edges[:2]), np.array(edges[2:])


EDGES = {"left": (0,), "top": (1,), "right": (2,), "bottom": (3,)}
for edge, wrong in (EDGES | {"left and top": (0, 1), "right and bottom": (2, 3)}).items():
    overlaps.add(
        f"outer {edge} edge in intersection",
        f"At the {edge}, the intersection takes the outer of the two edges.",
        "Take the maximum of the left and top edges, and the minimum of the right and bottom.",
        "C1 V1",
        partial(measuring_with, meet=partial(meeting, wrong)),
    )

CLAMPS: dict[str, tuple[str, Callable[[Floats], Floats]]] = {
    "sides-made-positive": ("lose their sign", np.abs),
    "sides-clamped-at-one": (
        "are at least 1, as when the extra pixel is added after the clamp",
        lambda sides: np.maximum(sides, 1),
    ),
}
for name, (how, clamp) in CLAMPS.items():
    overlaps.add(
        name,
        f"The intersection's sides {how}, so boxes that are apart overlap.",
        "Take max(0, side) of the intersection's width and of its height, last of all.",
        "C1 V1",
        partial(measuring_with, clamp=clamp),
        replaces="clamp",
    )


def penalised(penalty: Callable[..., Floats], protocol: Protocol) -> Protocol:
    """`penalty` takes each pair's boxes, their IoU, and the sides of the box around both."""

    def overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        first, second = paired_boxes(dataset, detections, objects)
        iou = protocol.overlap(dataset, detections, objects)
        end = np.maximum(first[:2] + first[2:], second[:2] + second[2:])
        loss = np.nan_to_num(penalty(first, second, iou, end - np.minimum(first[:2], second[:2])))
        return np.where(dataset.objects.is_crowd[objects], iou, iou - loss)

    return replace(protocol, overlap=overlap)


def empty_share(first: Floats, second: Floats, iou: Floats, around: Floats) -> Floats:
    union = (first[2:].prod(0) + second[2:].prod(0)) / (1 + iou)
    return np.asarray(1 - union / around.prod(0))


def midpoint_distance(first: Floats, second: Floats, iou: Floats, around: Floats) -> Floats:
    offset = first[:2] - second[:2] + (first[2:] - second[2:]) / 2
    return np.asarray((offset**2).sum(0) / (around**2).sum(0))


for loss, penalty in (("GIoU", empty_share), ("DIoU", midpoint_distance)):
    mistake = f"The training loss's {loss} is used for IoU."
    overlaps.add(f"{loss} for IoU", mistake, IOU, "C1 V1", partial(penalised, penalty))


@overlaps(
    "The union is at least {} of the image's area: a floor or an epsilon too large for "
    "normalised boxes.",
    "Divide by the union itself, and give 0 where the intersection is 0.",
    "C1 V1",
    parameter=Parameter((1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)),
)
def floor_under_normalised_union(protocol: Protocol, least: float) -> Protocol:
    def overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        floor = least * dataset.images.sizes[dataset.objects.image[objects]].prod(1)

        def ratio(areas: Areas) -> tuple[Floats, Floats]:
            return areas.shared, np.fmax(over_union(areas)[1], floor)

        return computing(protocol, ratio=ratio).overlap(dataset, detections, objects)

    return replace(protocol, overlap=overlap)
