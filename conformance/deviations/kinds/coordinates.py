"""Mistakes in how boxes are read and held. They are mistakes of geometry too."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Floats
from refmap.engine.pairs import everywhere
from refmap.engine.protocol import Protocol

from ..record import BOXES, Kind
from ..steps.edits import rounded_to, selecting, with_detections, with_objects

coordinates = Kind("geometry", iou_types=BOXES)

Edit = Callable[[Floats, Floats], Floats]  # takes boxes, and the size of each one's image

LAYOUT = "Convert each box to one layout, once, where it is read."
AS_GIVEN = "Keep coordinates as they are given, as doubles."


def editing_detections(protocol: Protocol, edit: Edit) -> Protocol:
    def edited(dataset: Dataset) -> Dataset:
        found = dataset.detections
        return with_detections(dataset, box=edit(found.box, dataset.images.sizes[found.image]))

    return selecting(protocol, edited)


def editing_boxes(protocol: Protocol, edit: Edit) -> Protocol:
    def edited(dataset: Dataset) -> Dataset:
        objects = dataset.objects
        return with_objects(dataset, box=edit(objects.box, dataset.images.sizes[objects.image]))

    return selecting(editing_detections(protocol, edit), edited)


def corners(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])


def from_corners(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, 2:] - box[:, :2]])


def truncated(box: Floats, size: Floats) -> Floats:
    return from_corners(np.trunc(corners(box)))


def rounded(box: Floats, size: Floats) -> Floats:
    return from_corners(corners(box).round())


def clipped(box: Floats, size: Floats) -> Floats:
    return from_corners(np.fmin(np.maximum(corners(box), 0), np.tile(size, 2)))


@coordinates("Width and height are read as the far corner.", LAYOUT, "S1", replaces="layout")
def sizes_read_as_corners(protocol: Protocol) -> Protocol:
    return replace(editing_boxes(protocol, lambda box, _: from_corners(box)), windows=everywhere)


@coordinates("The far corner is read as width and height.", LAYOUT, "S1", replaces="layout")
def corners_read_as_sizes(protocol: Protocol) -> Protocol:
    return replace(editing_boxes(protocol, lambda box, _: corners(box)), windows=everywhere)


@coordinates("A box's midpoint is read as its top-left corner.", LAYOUT, "S1", replaces="layout")
def midpoint_read_as_corner(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box + np.pad(box[:, 2:] / 2, ((0, 0), (0, 2))))


@coordinates("A box's top-left corner is read as its midpoint.", LAYOUT, "S1", replaces="layout")
def corner_read_as_midpoint(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box - np.pad(box[:, 2:] / 2, ((0, 0), (0, 2))))


@coordinates("Corners are cut to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def corners_truncated(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, truncated)


@coordinates("Detections' corners are cut to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def detections_truncated(protocol: Protocol) -> Protocol:
    return editing_detections(protocol, truncated)


@coordinates("x, y, width and height are cut to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def boxes_truncated(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: np.trunc(box))


@coordinates("Corners are rounded to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def corners_rounded(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, rounded)


@coordinates("Detections' corners are rounded to whole numbers.", AS_GIVEN, "S1", replaces="digits")
def detections_rounded(protocol: Protocol) -> Protocol:
    return editing_detections(protocol, rounded)


@coordinates(
    "x, y, width and height are rounded to whole numbers.", AS_GIVEN, "S1", replaces="digits"
)
def boxes_rounded(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: box.round())


@coordinates(
    "Boxes are held in float32, which moves an IoU that lies on a threshold.",
    AS_GIVEN,
    "C3 V11",
    tier="convention",
    replaces="digits float-width",
)
def float32_boxes(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: rounded_to(np.float32, box))


@coordinates(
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


@coordinates("Boxes are clipped to the image.", AS_GIVEN, "S1", replaces="clipping")
def boxes_clipped(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, clipped)


@coordinates("Detections are clipped to the image.", AS_GIVEN, "S1", replaces="clipping")
def detections_clipped(protocol: Protocol) -> Protocol:
    return editing_detections(protocol, clipped)


@coordinates("Negative coordinates are raised to 0.", AS_GIVEN, "S1", replaces="clipping")
def boxes_clipped_at_zero(protocol: Protocol) -> Protocol:
    return editing_boxes(protocol, lambda box, _: from_corners(np.maximum(corners(box), 0)))
