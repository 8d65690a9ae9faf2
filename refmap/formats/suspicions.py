"""What is meaningless under the settings, and what is legal but probably a mistake."""

from collections.abc import Iterator

import numpy as np

from ..dataset import Dataset, Detections, Floats, Objects
from ..errors import InputError
from ..settings import Settings
from .options import option
from .origin import Origin

SAMPLE = 64  # rows that settle most questions before the rest are looked at


def findings(dataset: Dataset, origins: tuple[Origin, Origin], settings: Settings) -> Iterator[str]:
    if settings.iou_type == "bbox":
        if settings.coordinates == "pixel":
            refuse_extra_pixel(dataset, origins[0].source)
        if dataset.is_in_pixels:
            yield from odd_boxes(dataset, dataset.objects, origins[0], option("gt_layout"))
            yield from odd_boxes(dataset, dataset.detections, origins[1], option("dt_layout"))
    if shift := class_shift(dataset):
        yield (
            f"{origins[1].source}: class ids look shifted by one: where a detection covers an "
            f"object, its class id is {'higher' if shift > 0 else 'lower'} by 1; if so, change "
            f"{option('class_offset')} by {shift:+d}"
        )
    if settings.protocol == "coco":
        if count := np.count_nonzero(dataset.objects.is_difficult & ~dataset.objects.is_crowd):
            yield f"COCO has no difficult objects, so those marked difficult ({count}) count"
    elif count := np.count_nonzero(dataset.objects.is_crowd):
        yield f"VOC has no crowds, so those marked iscrowd ({count}) are treated as difficult"


def refuse_extra_pixel(dataset: Dataset, source: str) -> None:
    if dataset.is_in_pixels:
        if not looks_normalised(dataset.objects.box, dataset.detections.box):
            return
        box = np.concatenate([dataset.objects.box, dataset.detections.box])
        if (box[:, :2] + box[:, 2:]).max() > 1.05:
            return
    raise InputError(
        f"{source}: every box lies within 0..1, where VOC's extra pixel has no meaning: give a "
        f"normalised layout with {option('image_sizes')}, or set {option('coordinates')} to "
        "continuous"
    )


def looks_normalised(*boxes: Floats) -> bool:
    """Within 0..1, give or take an edge. Whole numbers are pixels, even there."""
    if any(len(box) and (box[0, 2] > 1.05 or np.abs(box).max() > 1.05) for box in boxes):
        return False
    return any((box % 1).any() for box in boxes)


def odd_boxes(
    dataset: Dataset, rows: Objects | Detections, origin: Origin, layout_option: str
) -> Iterator[str]:
    if looks_normalised(rows.box):
        yield (
            f"{origin.source}: every box lies within 0..1, but they are scored as pixels: if they "
            f"are normalised, set {layout_option} to say so"
        )
    elif origin.layout == "xywh" and looks_like_corners(dataset, rows):
        yield (
            f"{origin.source}: the boxes look like corners (x1, y1, x2, y2), but are read as x, y, "
            f"width, height: if they are corners, set {layout_option} to xyxy"
        )


def looks_like_corners(dataset: Dataset, rows: Objects | Detections) -> bool:
    """Every "size" is past its corner, and the boxes fit their images only as corners."""
    box = rows.box
    if not len(box) or any((part[:, 2:] < part[:, :2]).any() for part in (box[:SAMPLE], box)):
        return False
    sizes = dataset.images.sizes[rows.image]
    if np.isnan(sizes).all():  # then only a long run of such boxes tells
        return len(np.unique(box[(box[:, :2] > 0).all(axis=1), :2], axis=0)) >= 20
    sticks_out = (box[:, :2] + box[:, 2:] > 1.1 * sizes).any(axis=1)
    return bool(sticks_out.mean() >= 0.1 and not (box[:, 2:] > 1.05 * sizes).any())


def class_shift(dataset: Dataset) -> int:
    """1 or −1, if that is how the best detection on an object nearly always differs from it."""
    objects, detections, ids = dataset.objects, dataset.detections, dataset.classes.ids
    if len(ids) < 2 or len(objects) < 2 or not all(isinstance(each, int) for each in ids):
        return 0
    # A shift leaves the lowest or the highest class of the objects with no detection.
    present = sorted(np.bincount(objects.category).nonzero()[0].tolist(), key=ids.__getitem__)
    detected = np.bincount(detections.category, minlength=len(ids))
    if detected[present[0]] and detected[present[-1]]:
        return 0
    shifts = []
    for row in range(0, len(objects), len(objects) // SAMPLE + 1):
        near = (detections.image == objects.image[row]).nonzero()[0]
        box = objects.box[row]
        # Near enough for a hint: each number is off by under a fifth of the object's side.
        near = near[(np.abs(detections.box[near] - box) < box[[2, 3, 2, 3]] / 5).all(axis=1)]
        if len(near):
            best = near[detections.score[near].argmax()]
            shifts.append(int(ids[detections.category[best]]) - int(ids[objects.category[row]]))
    return next((each for each in (1, -1) if shifts.count(each) >= max(2, 0.7 * len(shifts))), 0)
