"""The overlap of boxes. The arithmetic is in each authority's order, so it rounds the same."""

import numpy as np

from ..dataset import Dataset, Flags, Floats, Integers
from ..engine.pairs import Windows
from ..engine.protocol import Protocol
from .record import IouType


def paired_boxes(
    dataset: Dataset, detections: Integers, objects: Integers
) -> tuple[Floats, Floats]:
    """The boxes of each pair, each side as four rows: x, y, width, height."""
    return (
        dataset.detections.box.take(detections, axis=0).T.copy(),
        dataset.objects.box.take(objects, axis=0).T.copy(),
    )


def intersection_area(first: Floats, second: Floats, extra_pixel: int) -> Floats:
    start = np.maximum(first[:2], second[:2])
    end = np.minimum(first[:2] + first[2:], second[:2] + second[2:])
    width, height = np.maximum(end - start + extra_pixel, 0.0)
    area: Floats = width * height
    return area


def area_between_corners(box: Floats, extra_pixel: int) -> Floats:
    start, end = box[:2], box[:2] + box[2:]
    width, height = end - start + extra_pixel
    area: Floats = width * height
    return area


def share(intersection: Floats, whole: Floats) -> Floats:
    """Boxes that share no area overlap by 0, even if both are empty."""
    overlap: Floats = np.divide(
        intersection, whole, out=np.zeros_like(intersection), where=intersection > 0
    )
    return overlap


def over_union_or_detection(
    intersection: Floats, detection_area: Floats, object_area: Floats, is_crowd: Flags
) -> Floats:
    """C8: overlap with a crowd is the part of the detection that lies inside it."""
    union = detection_area + object_area - intersection
    return share(intersection, np.where(is_crowd, detection_area, union))


def coco_overlap(
    dataset: Dataset, detections: Integers, objects: Integers, crowds: bool = True
) -> Floats:
    """C1: sides are as given."""
    detection_box, object_box = paired_boxes(dataset, detections, objects)
    return over_union_or_detection(
        intersection_area(detection_box, object_box, extra_pixel=0),
        detection_box[2] * detection_box[3],
        object_box[2] * object_box[3],
        dataset.objects.is_crowd[objects] & crowds,
    )


def voc_overlap(
    dataset: Dataset,
    detections: Integers,
    objects: Integers,
    extra_pixel: int,
    crowds: bool = False,
) -> Floats:
    """V1: corners name pixels, both inside the box, so a side is max − min + 1."""
    detection_box, object_box = paired_boxes(dataset, detections, objects)
    intersection = intersection_area(detection_box, object_box, extra_pixel)
    detection_area = area_between_corners(detection_box, extra_pixel)
    object_area = area_between_corners(object_box, extra_pixel)
    is_crowd = dataset.objects.is_crowd[objects] & crowds  # O3
    return over_union_or_detection(intersection, detection_area, object_area, is_crowd)


def windows_around_objects(
    dataset: Dataset, lowest_overlap: float, extra_pixel: int = 1
) -> Windows:
    """Where a detection's centre must lie, from left to right, to overlap an object enough.

    An overlap of t puts at least the share t of the detection's width over the object. From
    t = 1/2 up, the centre is over the object; below, it is within (1/2 − t) / t object widths.
    """
    left, width = dataset.objects.box[:, 0], dataset.objects.box[:, 2]
    reach = (width + extra_pixel) * max(0.5 - lowest_overlap, 0.0) / max(lowest_overlap, 1e-30)
    reach += extra_pixel + 1e-6 * (np.abs(left) + width + reach)  # and room for rounding
    centres = dataset.detections.box[:, 0] + dataset.detections.box[:, 2] / 2
    return Windows(centres, left - reach, left + width + reach)


def measure(boxes: Protocol, has_crowds: bool) -> Protocol:
    """Each protocol has its own arithmetic for boxes."""
    return boxes


IOU_TYPE = IouType(name="bbox", measure=measure, scores_boxes=True)
