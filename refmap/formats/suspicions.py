"""What is meaningless under the settings, and what is legal but probably a mistake."""

from collections.abc import Iterator

import numpy as np

from ..dataset import Dataset, Detections, Floats, Objects
from ..errors import InputError
from ..geometry import iou_type_named
from ..settings import Settings
from .options import option
from .readers import Origin

ABOUT_ONE = 1.05  # a box may cross the edge of its image
SAMPLE = 64  # rows that settle most inputs before the rest are looked at


def findings(dataset: Dataset, origins: tuple[Origin, Origin], settings: Settings) -> Iterator[str]:
    if iou_type_named(settings.iou_type).scores_boxes:
        if settings.coordinates == "pixel":
            refuse_extra_pixel(dataset, origins)
        if dataset.is_in_pixels:
            yield from odd_boxes(dataset, dataset.objects, origins[0], option("gt_layout"))
            yield from odd_boxes(dataset, dataset.detections, origins[1], option("dt_layout"))
    if shift := class_shift(dataset):
        yield (
            f"{origins[1].source}: class ids look shifted by one: where a detection covers an "
            f"object, its class id is {'higher' if shift > 0 else 'lower'} by 1; if so, change "
            f"{option('class_offset')} by {shift:+d}"
        )


def refuse_extra_pixel(dataset: Dataset, origins: tuple[Origin, Origin]) -> None:
    sides = dataset.objects.box, dataset.detections.box
    for box, other, origin in zip(sides, sides[::-1], origins, strict=True):
        # Beside boxes in pixels, one or two may really be specks in the corner.
        judged = (box,) if len(box) >= 3 else (box, other)
        if not dataset.is_in_pixels or (
            len(box)
            and looks_normalised(*judged)
            and all((each[:, :2] + each[:, 2:] <= ABOUT_ONE).all() for each in judged)
        ):
            raise InputError(
                f"{origin.source}: every box lies within 0..1, where VOC's extra pixel has no "
                f"meaning: give a normalised layout with {option('image_sizes')}, or set "
                f"{option('coordinates')} to continuous"
            )


def looks_normalised(*boxes: Floats) -> bool:
    """Within 0..1, give or take an edge. Whole numbers are pixels, even there."""
    if any(len(box) and (box[0, 2] > ABOUT_ONE or np.abs(box).max() > ABOUT_ONE) for box in boxes):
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
    elif (origin.format, origin.layout) == ("CSV", "xywh") and looks_like_centres(
        dataset, rows is dataset.detections
    ):
        yield (
            f"{origin.source}: x and y are read as the top left corner, but the boxes fit better "
            f"with them as the centre: if so, set {layout_option} to cxcywh"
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
    return bool(sticks_out.mean() >= 0.1 and not (box[:, 2:] > ABOUT_ONE * sizes).any())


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
    shifts = [
        int(ids[detections.category[found]]) - int(ids[objects.category[row]])
        for row, found in covered(dataset)
    ]
    return next((each for each in (1, -1) if shifts.count(each) >= max(2, 0.7 * len(shifts))), 0)


def looks_like_centres(dataset: Dataset, is_of_detections: bool) -> bool:
    """The two sides meet far more often if one's x and y are taken for the centre."""
    as_centres = covered(dataset, 0.5 if is_of_detections else -0.5)
    return len(as_centres) >= max(2, 3 * len(covered(dataset)))


def covered(dataset: Dataset, move: float = 0) -> list[tuple[int, int]]:
    """A sample of objects, each moved by a share of its size, with the best detection on it."""
    objects, detections = dataset.objects, dataset.detections
    sample = np.arange(0, len(objects), len(objects) // SAMPLE + 1)
    is_sampled = np.zeros(len(dataset.images.ids), dtype=bool)
    is_sampled[objects.image[sample]] = True
    nearby = is_sampled[detections.image].nonzero()[0]
    images = detections.image[nearby]
    pairs = []
    for row in sample.tolist():
        sides = objects.box[row, [2, 3, 2, 3]]
        box = objects.box[row] + sides * (move, move, 0, 0)
        near = nearby[images == objects.image[row]]
        # Near enough for a hint: each number is off by under a fifth of the object's side.
        near = near[(np.abs(detections.box[near] - box) < sides / 5).all(axis=1)]
        if len(near):
            pairs.append((row, int(near[detections.score[near].argmax()])))
    return pairs
