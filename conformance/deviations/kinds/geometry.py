"""Mistakes in how the overlap of boxes is measured."""

import math
from dataclasses import replace

import numpy as np

from refmap.engine.pairs import everywhere
from refmap.engine.protocol import Protocol

from ..record import BOXES, ORIENTED, Kind, Parameter
from ..steps.box_arithmetic import computing
from ..steps.edits import adjusting_overlaps

geometry = Kind("geometry", iou_types=BOXES)

SIDES = {
    "V1": "Take every side as max − min + 1, in the areas and in the intersection.",
    "C1 O3": "Take every side as max − min, in the areas and in the intersection.",
}


@geometry(
    "A pixel is added to every side, as VOC does.",
    "Use widths and heights as they are given.",
    "C1 O3",
    replaces="pixel",
)
def extra_pixel_added(protocol: Protocol) -> Protocol:
    return computing(protocol, pixel_in_intersection=1, pixel_in_areas=1)


@geometry(
    "A side is taken as max − min, without VOC's extra pixel.",
    "Add 1 to every width and height, in the areas and in the intersection.",
    "V1",
    replaces="pixel",
)
def extra_pixel_left_out(protocol: Protocol) -> Protocol:
    return computing(protocol, pixel_in_intersection=0, pixel_in_areas=0)


@geometry(
    "The extra pixel is in the intersection but not in the areas.",
    SIDES,
    "C1 V1",
    replaces="pixel",
)
def extra_pixel_in_intersection_only(protocol: Protocol) -> Protocol:
    mistaken = computing(protocol, pixel_in_intersection=1, pixel_in_areas=0, when_empty=math.inf)
    return replace(mistaken, windows=everywhere)


@geometry(
    "The extra pixel is in the areas but not in the intersection.",
    SIDES,
    "C1 V1",
    replaces="pixel",
)
def extra_pixel_in_areas_only(protocol: Protocol) -> Protocol:
    return computing(protocol, pixel_in_intersection=0, pixel_in_areas=1)


@geometry(
    "The intersection's sides are not clamped at 0, so boxes apart on a diagonal overlap.",
    "Take max(0, side) of the intersection's width and of its height before multiplying.",
    "C1 V1",
)
def sides_not_clamped(protocol: Protocol) -> Protocol:
    return replace(computing(protocol, clamp=np.asarray), windows=everywhere)


@geometry(
    "About {} is added to the union, so an IoU that equals a threshold falls short of it.",
    "Divide by the union itself, and give 0 where the intersection is 0.",
    "C1 V1",
    tier="convention",
    may_be_required=True,  # unless it is near 1e-16
    # In float32 the epsilon is lost on all but tiny boxes.
    hides="float32-iou float32-corner-iou float32-thresholds",
    parameter=Parameter((1e-6, 1e-7, 1e-9, 1), (1e-16, 1e-12, 1e-10, 1e-8, 1e-5, 1e-4, 1e-3)),
)
def epsilon_in_union(protocol: Protocol, epsilon: float) -> Protocol:
    return computing(protocol, epsilon=epsilon)


@geometry(
    "Two empty boxes match, because their IoU of 0/0 is taken as 1, or as a NaN that passes.",
    "Give an IoU of 0 where the intersection is 0.",
    "C1 V1",
    latent_under="V1",
    replaces="empty",
    only_under="C1",
    never_under="L2",
)
def empty_boxes_match(protocol: Protocol) -> Protocol:
    return replace(computing(protocol, when_empty=1.0), windows=everywhere)


@geometry(
    "Two empty boxes that touch match, because their IoU of 0/0 is taken as 1.",
    "Give an IoU of 0 where the intersection is 0.",
    "C1 V1",
    latent_under="V1",
    replaces="empty",
    only_under="C1",
    never_under="L2",
)
def touching_empty_boxes_match(protocol: Protocol) -> Protocol:
    return computing(empty_boxes_match(protocol), checks_apart=True)


@geometry(
    "IoU is computed in float32, so one on a threshold can land on its other side.",
    "Compute IoU in float64.",
    "C3 V11",
    tier="convention",
    replaces="float-width",
    hides="float32-thresholds",  # both sides of the comparison then round alike
)
def float32_iou(protocol: Protocol) -> Protocol:
    return computing(protocol, width=np.float32, areas_from_corners=True)


@geometry(
    "Corners are cast to float32 and IoU is computed in it, which moves one on a threshold.",
    "Keep corners in float64, and compute IoU in it.",
    "C3 V11",
    tier="convention",
    replaces="float-width",
    hides="float32-thresholds",
)
def float32_corner_iou(protocol: Protocol) -> Protocol:
    return computing(float32_iou(protocol), narrows_corners=True)


@geometry(
    "Areas are rebuilt from corners, which rounds otherwise than width × height.",
    "Multiply the given width and height.",
    "C3",
    tier="convention",
)
def areas_from_corners(protocol: Protocol) -> Protocol:
    return computing(protocol, areas_from_corners=True)


@geometry(
    "IoU is rounded to {} decimals before it is compared.",
    "Compare the unrounded IoU.",
    "C2 V2",
    iou_types=BOXES | ORIENTED,
    parameter=Parameter((2, 1, 3)),
)
def iou_rounded(protocol: Protocol, decimals: float) -> Protocol:
    mistaken = adjusting_overlaps(protocol, lambda overlaps, *_: overlaps.round(int(decimals)))
    return replace(mistaken, windows=everywhere)
