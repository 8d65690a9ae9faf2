"""YOLO's labels and predictions: boxes, polygons and poses, as fractions of the image's size."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....columns import as_objects
from ....dataset import Flags, Floats
from ....errors import InputError
from ....geometry.checks import as_numbers
from ...options import SWAPPED, Side, option
from ...table import Skeleton, Table
from ..class_names import Description
from ..decimals import is_number
from ..text_rows import TextRows, per_image_table, split_numbers, wrong_row
from .rows import (
    NAME_THE_YAML,
    NO_CONFIDENCE,
    Numbers,
    boxes_around,
    skeleton_in,
    without_track_ids,
)


def begin_as_yolo_rows(rows: TextRows) -> bool:
    """With a number and a normalised box."""
    first_rows = (line.split(None, 5) for line in rows.lines[:100])
    return all(
        is_number(row[0]) and all(abs(float(each)) <= 2 for each in filter(is_number, row[1:5]))
        for row in first_rows
        if not row[0].startswith("#")
    )


def read_yolo(folder: Path, rows: TextRows, side: Side, described: Description) -> Table:
    rows = rows.without_comments()
    form = "a class number, then cx cy w h or a polygon's points"
    form += ", and a confidence" if side.is_detections else ", with no confidence"
    names, values, counts = split_numbers(rows, form)
    numbers = Numbers(values, counts.cumsum() - counts, counts)
    skeleton, score = described.skeleton, np.zeros(0) if side.is_detections else None
    if len(counts):
        if side.confidence == "first" and side.is_detections:
            numbers = with_first_number_last(numbers)
        skeleton = skeleton_in(numbers, described, side, rows.locate(0))
        numbers = without_track_ids(numbers, skeleton, side, rows.file, rows.locate)
        if side.is_detections:
            score, numbers = numbers.last(), numbers.shortened(1)

    is_box = numbers.counts == 4
    is_polygon = (numbers.counts >= 6) & (numbers.counts % 2 == 0) & (skeleton is None)
    is_pose = numbers.counts == (4 + skeleton.width if skeleton else -1)
    refuse_other_rows(rows, ~(is_box | is_polygon | is_pose), numbers, skeleton, side, form)
    box = numbers.table(4)
    if is_polygon.any():
        box[is_polygon] = boxes_around(numbers, is_polygon, side, rows.locate)
        refuse_other_rows(
            rows, is_polygon & np.isnan(box[:, 0] + box[:, 1]), numbers, None, side, form
        )

    table = per_image_table(folder, rows, "YOLO", names, box, "yolo")
    table.score, table.skeleton = score, skeleton
    if side.is_detections:
        table.confidence = side.confidence or "last"
    table.has_polygons = bool(is_polygon.any())
    if side.iou_type.takes_polygons:
        refuse_shapeless(rows, ~is_polygon, "polygon", side)
        table.has_box = np.zeros(len(box), dtype=bool)  # so its size is its mask's
        table.shapes_in = partial(polygons, numbers)
    elif side.iou_type.is_oriented:
        refuse_shapeless(rows, numbers.counts != 8, "four corners", side)
        table.shape = numbers.table(8)
    elif side.iou_type.has_skeleton:
        refuse_shapeless(rows, ~is_pose, "keypoints", side)
        table.shapes_in = partial(poses, numbers, skeleton or Skeleton(1, 3))
    return table


def with_first_number_last(numbers: Numbers) -> Numbers:
    values = np.roll(numbers.values, -1)
    values[numbers.starts + numbers.counts - 1] = numbers.values[numbers.starts]
    return numbers._replace(values=values)


def refuse_other_rows(
    rows: TextRows,
    is_wrong: Flags,
    numbers: Numbers,
    skeleton: Skeleton | None,
    side: Side,
    form: str,
) -> None:
    if not is_wrong.any():
        return
    row = int(is_wrong.argmax())
    extra = numbers.counts[row] - 4
    if side.is_detections and extra + 1 in (0, skeleton.width if skeleton else 0):
        hint = f"these are {NO_CONFIDENCE}; {SWAPPED}"
    elif skeleton and extra not in (1, skeleton.width + 1):
        form = form.replace("or a polygon's points", f"and {skeleton.points} keypoints")
        hint = f"kpt_shape gives each keypoint {skeleton.numbers} numbers"
    elif extra > 2 and not skeleton:
        hint = f"if they are poses, {NAME_THE_YAML}"
    else:
        hint = f"a rotated box needs its four corners, and {option('iou_type')} obb"
        hint += "" if side.is_detections else f"; {SWAPPED}"
    raise wrong_row(rows, row, f"{form}; {hint}")


def refuse_shapeless(rows: TextRows, lacks_shape: Flags, what: str, side: Side) -> None:
    if lacks_shape.any():
        raise InputError(
            f"{rows.locate(int(lacks_shape.argmax()))}: it has no {what}, which "
            f"{side.iou_type.name} needs: score boxes with the iou_type bbox, or {NAME_THE_YAML}"
        )


def with_visibilities(shape: NDArray[Any], skeleton: Skeleton) -> NDArray[Any]:
    """Where a point has two numbers, Ultralytics' JSON has two as well, and not COCO's three."""
    written = [points for points, _ in shape] if shape.dtype == object else shape
    numbers = as_numbers(written)
    if numbers is None or skeleton.numbers == 3 or numbers.size != len(shape) * skeleton.width:
        return shape
    return as_objects([(points, None) for points in numbers.reshape(-1, skeleton.points, 2)])


def polygons(numbers: Numbers, sizes: Floats) -> NDArray[Any]:
    """In pixels, as COCO writes them."""
    scaled = (numbers.of_row(row).reshape(-1, 2) * size for row, size in enumerate(sizes))
    return as_objects([[points.ravel().tolist()] for points in scaled])


def poses(numbers: Numbers, skeleton: Skeleton, sizes: Floats) -> NDArray[Any]:
    """The same. A point of two numbers is labelled unless it is negative, as in Ultralytics."""
    points = numbers.table(4 + skeleton.width)[:, 4:].reshape(-1, skeleton.points, skeleton.numbers)
    if skeleton.numbers == 2:
        points = np.dstack([points, (points >= 0).all(axis=2)])
    points[..., :2] *= sizes[:, None]
    return as_objects([(pose, None) for pose in points.reshape(len(points), 3 * skeleton.points)])
