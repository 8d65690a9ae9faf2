"""One image: what matched what, and every overlap."""

import math
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from ..dataset import Floats, Identifier
from ..engine.ordering import order_by
from ..geometry import iou_type_named
from .confidence import checked_confidence
from .focus import Focus
from .outcomes import DetectionOutcome, Reason, detection_outcomes, why_ignored


class ImageObject(Struct, frozen=True):
    object: int
    class_name: str
    matched_detection: int | None  # the first, for an object that absorbs many
    outcome: Literal["found", "missed", "ignored"]
    reason: Reason | None  # why it is ignored
    x: float | None  # None if overlaps were given in place of boxes
    y: float | None
    width: float | None
    height: float | None


class ImageDetection(DetectionOutcome, frozen=True, gc=False):
    x: float | None  # None if overlaps were given in place of boxes
    y: float | None
    width: float | None
    height: float | None


class ImageMatches(Struct, frozen=True):
    image: str
    image_id: Identifier
    image_size: tuple[float, float] | None
    iou: float
    size: str
    confidence: float | None
    objects: tuple[ImageObject, ...]  # in the order of the input
    detections: tuple[ImageDetection, ...]  # highest score first
    overlaps: tuple[tuple[float, ...], ...]  # detection × object, whatever their classes
    corners: tuple[list[list[float]], ...] | None = None  # if oriented: objects, then detections


def sides(box: Floats) -> list[float | None]:
    return [None if math.isnan(each) else each for each in box.tolist()]


def image_matches(
    focus: Focus, image: int, category: int | None, confidence: float | None
) -> ImageMatches:
    dataset = focus.dataset
    objects = (dataset.objects.image == image).nonzero()[0]
    rows = (dataset.detections.image == image).nonzero()[0]
    if category is not None:
        objects = objects[dataset.objects.category[objects] == category]
        rows = rows[dataset.detections.category[rows] == category]
    if confidence is not None:
        rows = rows[dataset.detections.score[rows] >= checked_confidence(confidence)]
    rows = rows[order_by([-dataset.detections.score[rows], dataset.detections.position[rows]])]
    detections = tuple(
        ImageDetection(*astuple(detection), *sides(box))
        for detection, box in zip(
            detection_outcomes(focus, rows), dataset.detections.box[rows], strict=True
        )
    )
    taken_by = {each.matched_object: each.detection for each in reversed(detections)}
    reasons = why_ignored(focus)

    def described(row: int) -> ImageObject:
        position = int(dataset.objects.position[row])
        return ImageObject(
            position,
            dataset.classes.names[dataset.objects.category[row]],
            taken_by.get(position),
            "ignored" if reasons[row] else "found" if position in taken_by else "missed",
            reasons[row],
            *sides(dataset.objects.box[row]),
        )

    width, height = dataset.images.sizes[image].tolist()
    overlaps = focus.protocol.overlap(
        dataset, rows.repeat(len(objects)), np.tile(objects, len(rows))
    )
    corners = None
    if iou_type_named(focus.protocol.settings.iou_type).is_oriented:
        assert dataset.objects.shape is not None and dataset.detections.shape is not None
        corners = (
            *dataset.objects.shape[objects].tolist(),
            *dataset.detections.shape[rows].tolist(),
        )
    return ImageMatches(
        image=dataset.images.names[image],
        image_id=dataset.images.ids[image],
        image_size=(width, height) if width > 0 and height > 0 else None,
        iou=focus.threshold,
        size=focus.size,
        confidence=confidence,
        objects=tuple(map(described, objects.tolist())),
        detections=detections,
        overlaps=tuple(map(tuple, overlaps.reshape(len(rows), len(objects)).tolist())),
        corners=corners,
    )
