"""Mistakes in how boxes are read and how their overlap is measured."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Floats
from refmap.overlap.pairs import everywhere
from refmap.protocols.record import Protocol

from .box_arithmetic import computing
from .edits import adjusting_overlaps, selecting, with_detections, with_objects
from .record import BOXES, COCO, VOC, Kind, Parameter

geometry = Kind("geometry", iou_types=BOXES)

SIDES = "Use one rule for every side: as given under COCO, max − min + 1 under VOC."
LAYOUT = "Convert each box to one layout, once, where it is read."
AS_GIVEN = "Keep coordinates as they are given, as doubles."


@geometry(
    "A pixel is added to every side, as VOC does.",
    "Use widths and heights as they are given.",
    "C1",
    protocols=COCO,
    replaces="pixel",
)
def extra_pixel_added(protocol: Protocol) -> Protocol:
    return computing(protocol, pixel_in_intersection=1, pixel_in_areas=1)


@geometry(
    "A side is taken as max − min, without VOC's extra pixel.",
    "Add 1 to every width and height, in the areas and in the intersection.",
    "V1",
    protocols=VOC,
    replaces="pixel",
)
def extra_pixel_left_out(protocol: Protocol) -> Protocol:
    return computing(protocol, pixel_in_intersection=0, pixel_in_areas=0)


@geometry(
    "The extra pixel is in the intersection but not in the areas.", SIDES, "C1 V1", replaces="pixel"
)
def extra_pixel_in_intersection_only(protocol: Protocol) -> Protocol:
    mistaken = computing(protocol, pixel_in_intersection=1, pixel_in_areas=0, when_empty=math.inf)
    return replace(mistaken, windows=everywhere)


@geometry(
    "The extra pixel is in the areas but not in the intersection.", SIDES, "C1 V1", replaces="pixel"
)
def extra_pixel_in_areas_only(protocol: Protocol) -> Protocol:
    return computing(protocol, pixel_in_intersection=0, pixel_in_areas=1)


@geometry(
    "The intersection's sides are not clamped at 0, so boxes apart on a diagonal overlap.",
    "Take max(0, side) of the intersection's width and of its height before multiplying.",
    "C1 V1",
)
def sides_not_clamped(protocol: Protocol) -> Protocol:
    return replace(computing(protocol, least_side=-math.inf), windows=everywhere)


@geometry(
    "About {} is added to the union, so an IoU that equals a threshold falls short of it.",
    "Divide by the union itself, and give 0 where the intersection is 0.",
    "C1 V1",
    masks="float32-iou",  # in which the epsilon is lost on all but tiny boxes
    parameter=Parameter((1e-6, 1e-7, 1e-9, 1), (1e-16, 1e-12, 1e-10, 1e-8, 1e-5, 1e-4, 1e-3)),
)
def epsilon_in_union(protocol: Protocol, epsilon: float) -> Protocol:
    return computing(protocol, epsilon=epsilon)


@geometry(
    "Two empty boxes match, because their IoU of 0/0 is taken as 1, or as a NaN that passes.",
    "Give an IoU of 0 where the intersection is 0.",
    "C1 V1",
    protocols=COCO,
    latent_in=VOC,
    replaces="empty",
)
def empty_boxes_match(protocol: Protocol) -> Protocol:
    return replace(computing(protocol, when_empty=1.0), windows=everywhere)


@geometry(
    "Two empty boxes that touch match, because their IoU of 0/0 is taken as 1.",
    "Give an IoU of 0 where the intersection is 0.",
    "C1 V1",
    protocols=COCO,
    latent_in=VOC,
    replaces="empty",
)
def touching_empty_boxes_match(protocol: Protocol) -> Protocol:
    return computing(empty_boxes_match(protocol), checks_apart=True)


@geometry(
    "IoU is computed in float32, so one on a threshold can land on its other side.",
    "Compute IoU in float64.",
    "C3 V11",
    tier="convention",
    replaces="float-width",
)
def float32_iou(protocol: Protocol) -> Protocol:
    return computing(protocol, width=np.float32, areas_from_corners=True)


@geometry(
    "Corners are cast to float32 and IoU is computed in it, which moves one on a threshold.",
    "Keep corners in float64, and compute IoU in it.",
    "C3 V11",
    tier="convention",
    replaces="float-width",
)
def float32_corner_iou(protocol: Protocol) -> Protocol:
    return computing(float32_iou(protocol), narrows_corners=True)


@geometry(
    "Areas are rebuilt from corners, which rounds otherwise than width × height.",
    "Multiply the given width and height.",
    "C3",
    tier="convention",
    protocols=COCO,
)
def areas_from_corners(protocol: Protocol) -> Protocol:
    return computing(protocol, areas_from_corners=True)


@geometry(
    "IoU is rounded to {} decimals before it is compared.",
    "Compare the unrounded IoU.",
    "C2 V2",
    parameter=Parameter((2, 1, 3)),
)
def iou_rounded(protocol: Protocol, decimals: float) -> Protocol:
    mistaken = adjusting_overlaps(protocol, lambda overlaps, *_: overlaps.round(int(decimals)))
    return replace(mistaken, windows=everywhere)


def editing_boxes(protocol: Protocol, edit: Callable[[Floats, Floats], Floats]) -> Protocol:
    """`edit` is given boxes, and the size of each one's image."""

    def edited(dataset: Dataset) -> Dataset:
        objects, detections, sizes = dataset.objects, dataset.detections, dataset.images.sizes
        dataset = with_objects(dataset, box=edit(objects.box, sizes[objects.image]))
        return with_detections(dataset, box=edit(detections.box, sizes[detections.image]))

    return selecting(protocol, edited)


def corners(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])


def from_corners(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, 2:] - box[:, :2]])


@geometry("Width and height are read as the far corner.", LAYOUT, "S1", replaces="layout")
def sizes_read_as_corners(protocol: Protocol) -> Protocol:
    return replace(editing_boxes(protocol, lambda box, _: from_corners(box)), windows=everywhere)


@geometry("The far corner is read as width and height.", LAYOUT, "S1", replaces="layout")
def corners_read_as_sizes(protocol: Protocol) -> Protocol:
    return replace(editing_boxes(protocol, lambda box, _: corners(box)), windows=everywhere)


@geometry("A box's midpoint is read as its top-left corner.", LAYOUT, "S1", replaces="layout")
def midpoint_read_as_corner(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box + np.pad(box[:, 2:] / 2, ((0, 0), (0, 2))))


@geometry("A box's top-left corner is read as its midpoint.", LAYOUT, "S1", replaces="layout")
def corner_read_as_midpoint(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box - np.pad(box[:, 2:] / 2, ((0, 0), (0, 2))))


@geometry("Corners are cut to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def corners_truncated(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: from_corners(np.trunc(corners(box))))


@geometry("x, y, width and height are cut to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def boxes_truncated(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: np.trunc(box))


@geometry("Corners are rounded to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def corners_rounded(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: from_corners(corners(box).round()))


@geometry("x, y, width and height are rounded to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def boxes_rounded(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box.round())


@geometry(
    "Boxes are held in float32, which moves an IoU that lies on a threshold.",
    AS_GIVEN,
    "C3 V11",
    tier="convention",
    replaces="digits float-width",
)
def float32_boxes(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box.astype(np.float32).astype(np.float64))


@geometry(
    "Corners are held in float32, and sizes taken from them, which moves an IoU on a threshold.",
    AS_GIVEN,
    "C3 V11",
    tier="convention",
    replaces="digits float-width",
)
def float32_corners(protocol: Protocol) -> Protocol:
    return editing_boxes(
        protocol, lambda box, _: from_corners(corners(box).astype(np.float32)).astype(np.float64)
    )


@geometry("Boxes are clipped to the image.", AS_GIVEN, "S1", replaces="clipping")
def boxes_clipped(protocol: Protocol) -> Protocol:
    def clipped(box: Floats, size: Floats) -> Floats:
        return from_corners(np.fmin(np.maximum(corners(box), 0), np.tile(size, 2)))

    return editing_boxes(protocol, clipped)


@geometry("Negative coordinates are raised to 0.", AS_GIVEN, "S1", replaces="clipping")
def boxes_clipped_at_zero(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: from_corners(np.maximum(corners(box), 0)))
