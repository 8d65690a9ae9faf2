"""What one side's boxes show by themselves. Two sides that are misread alike still fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...dataset import Floats
from ...geometry.checks import as_numbers
from ..joining.boxes import as_corner_and_size
from ..options import plain_layout
from ..table import Table
from .sample import Doubt, Reading, Sample, spread

NEARLY_ALL = 0.9  # a few stray rows do not switch a check off
ABOUT_ONE = 1.05  # a box may cross the edge of its image
MOST_ROWS = 1000
SOME, MANY = 10, 20  # boxes


def doubts(reading: Reading, sample: Sample | None) -> Iterator[Doubt]:
    for side, table in enumerate(reading.tables):
        found = as_fractions(reading, side)
        if found is None and reading.sides[side].layout is None:
            found = as_corners(reading, side) or as_centres(reading, side, sample)
        if found:
            yield Doubt(f"{table.source}: {found.message}", found.is_certain)


def boxes_of(reading: Reading, side: int) -> Floats:
    return (reading.dataset.objects, reading.dataset.detections)[side].box


def are_fractions(box: Floats) -> bool:
    """Within 0..1, give or take an edge. Whole numbers are pixels, even there."""
    if not len(box) or min(box[0, 2], box[-1, 2], box[len(box) // 2, 2], box[len(box) // 3, 2]) > 2:
        return False
    box = box[spread(len(box), MOST_ROWS)]
    is_within = (np.abs(box) <= ABOUT_ONE).all(axis=1)
    return bool(is_within.mean() >= NEARLY_ALL and (box[is_within] % 1).any())


def has_no_pixels(reading: Reading) -> bool:
    """Both sides are fractions of image sizes that are not known."""
    both = [box for side in (0, 1) if len(box := boxes_of(reading, side))]
    return (
        reading.sides[0].iou_type.scores_boxes
        and sum(map(len, both)) >= SOME
        and all(map(are_fractions, both))
        and bool(np.isnan(reading.dataset.images.sizes).all())
    )


def as_fractions(reading: Reading, side: int) -> Doubt | None:
    table, box, other = reading.tables[side], boxes_of(reading, side), boxes_of(reading, 1 - side)
    if table.is_normalised or not are_fractions(box):
        return None
    remedy = f"set {reading.sides[side].layout_option} to normalised-{plain_layout(table.layout)}"
    if has_no_pixels(reading):
        cause = "the boxes lie within 0..1, so they have no size in pixels"
        return Doubt(
            f"{cause}: for the metrics by size, {remedy}, and give the images' sizes", False
        )
    count = len(box) + len(other) * are_fractions(other)
    return Doubt(
        f"the boxes lie within 0..1, but are read as pixels: if they are normalised, {remedy}",
        count >= SOME and reading.sides[side].layout is None,
    )


def share_out_of_place(box: Floats, sizes: Floats) -> float:
    """Of boxes that reach well out of their images, or lie within the first pixel of one."""
    start, end = box[:, :2], box[:, :2] + box[:, 2:]
    sticks_out = ((start < -0.1 * sizes) | (end > 1.1 * sizes) | (end < start)).any(axis=1)
    is_speck = ((end <= 2) & (sizes > 8)).all(axis=1)
    return float((sticks_out | is_speck).mean())


def as_corners(reading: Reading, side: int) -> Doubt | None:
    """Nearly every "size" is past its corner, and the boxes fit their images only as corners."""
    table, dataset = reading.tables[side], reading.dataset
    records = (dataset.objects, dataset.detections)[side]
    if (
        plain_layout(table.layout) not in ("xywh", "cxcywh")
        or table.has_polygons
        or not len(records)
    ):
        return None
    rows = spread(len(records), MOST_ROWS)
    corners = as_corner_and_size(table.box[records.position[rows]], "xyxy")
    is_possible = np.minimum(corners[:, 2], corners[:, 3]) >= 0
    if np.count_nonzero(is_possible) < NEARLY_ALL * len(rows):
        return None
    sizes = dataset.images.sizes[records.image[rows]] if dataset.is_in_pixels else np.ones((1, 2))
    if table.is_normalised:
        corners *= np.tile(sizes, 2)
    if np.isnan(sizes).all():  # then only a long run of such boxes tells
        places = corners[is_possible & (corners[:, :2] > 0).all(axis=1), :2]
        is_likely, is_certain = len(np.unique(places, axis=0)) >= MANY, False
    else:
        as_read, as_such = (share_out_of_place(box, sizes) for box in (records.box[rows], corners))
        is_likely = as_read >= 0.1 and as_such <= min(as_read / 4, 1 - NEARLY_ALL)
        # A poor detector's boxes may be anywhere, so only the fit can refuse those.
        is_certain = side == 0 and as_read * len(rows) >= 3 and len(rows) >= SOME
    layout = "normalised-" * table.is_normalised + "xyxy"
    remedy = f"set {reading.sides[side].layout_option} to {layout}"
    message = (
        f"the boxes look like corners (x1, y1, x2, y2), but are read as {table.layout}: if so, "
        + ("rename their columns" if table.layout_from == "names" else remedy)
    )
    return Doubt(message, is_certain) if is_likely else None


def could_be_centres(reading: Reading, side: int) -> bool:
    """Nothing says what x and y are, and as centres they put no box over its image's edge."""
    if reading.tables[side].layout_from != "habit":
        return False
    box = boxes_of(reading, side)
    rounding = 0.005 if are_fractions(box) else 1.0
    return bool((box[:, :2] >= box[:, 2:] / 2 - rounding).all())


def as_centres(reading: Reading, side: int, sample: Sample | None) -> Doubt | None:
    count = len(boxes_of(reading, side))
    if count < SOME or not could_be_centres(reading, side):
        return None
    is_other_known = reading.tables[1 - side].layout_from != "habit" or (
        side == 1 and not could_be_centres(reading, 0)
    )
    if sample and is_other_known:
        if side:
            moved = replace(
                sample, detection_box=as_corner_and_size(sample.detection_box, "cxcywh")
            )
        else:
            moved = replace(sample, object_box=as_corner_and_size(sample.object_box, "cxcywh"))
        if sample.met > moved.met:
            return None
    message = (
        "x and y may be the top left corner or the centre, since no x is under half the width and "
        f"no y under half the height: set {reading.sides[side].layout_option} to xywh or cxcywh"
    )
    return Doubt(message, count >= MANY)


def shapes_as_fractions(reading: Reading) -> Iterator[Doubt]:
    """Polygons or keypoints within 0..1, where the images or the other side are in pixels."""
    sizes = reading.dataset.images.sizes
    doubted = [table for table in reading.tables if has_fractions_for_points(table)]
    is_alone = len(doubted) == 1 and min(len(table.box) for table in reading.tables) >= SOME
    if doubted and not (sizes <= 8).any() and (is_alone or (sizes > 8).any()):
        cause = f"{doubted[0].source}: its points lie within 0..1, but are read as pixels"
        yield Doubt(f"{cause}: if they are normalised, multiply them by the image's size", True)


def has_fractions_for_points(table: Table) -> bool:
    if table.is_normalised or table.shape is None or len(table.shape) < SOME:
        return False
    points = map(numbers_in, table.shape[spread(len(table.shape), MANY)])
    # A keypoint's visibility may be 2.
    are_within = [np.abs(each).max() <= 2 and (each % 1).any() for each in points if each.any()]
    return bool(len(are_within) >= SOME / 2 and np.mean(are_within) >= NEARLY_ALL)


def numbers_in(shape: object) -> Floats:
    """Of a pose, or of a polygon's first part, as it was written. Run lengths give none."""
    while isinstance(shape, list | tuple) and shape and not np.isscalar(shape[0]):
        shape = shape[0]
    numbers = as_numbers(shape) if isinstance(shape, list | tuple | np.ndarray) else None
    return np.zeros(0) if numbers is None or numbers.size > MOST_ROWS else numbers
