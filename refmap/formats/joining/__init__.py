"""From two tables to one Dataset: checks the boxes, and joins the images and the classes."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...dataset import Dataset, Detections, Floats, Images, Integers, Objects
from ...errors import InputError
from ..options import ReadOptions, Side, option
from ..table import Table
from .boxes import checked_boxes, is_normalised
from .classes import join_classes
from .images import join_images

Rows = TypeVar("Rows", Objects, Detections)


def assemble(truth: Table, found: Table, sides: tuple[Side, Side], options: ReadOptions) -> Dataset:
    object_box, detection_box = checked_boxes(truth, sides[0]), checked_boxes(found, sides[1])
    images, object_image, detection_image = join_images(truth, found, options)
    classes, object_class, detection_class = join_classes(truth, found, options)
    if (given := options.get("image_sizes")) is not None or truth.image_folder:
        from .image_sizes import with_sizes

        images = with_sizes(
            images, truth.image_folder if given is None else given, given is not None
        )

    is_in_pixels = can_be_in_pixels(images, [(truth, object_image), (found, detection_image)])
    if is_in_pixels:
        object_box = in_pixels(truth, object_box, object_image, images)
        detection_box = in_pixels(found, detection_box, detection_image, images)
    object_area = object_box[:, 2] * object_box[:, 3]
    if truth.area is not None and is_in_pixels and not is_normalised(truth):
        object_area = np.where(np.isnan(truth.area), object_area, truth.area)
    unmarked = np.zeros(len(object_box), dtype=bool)
    objects = Objects(
        np.arange(len(object_box)),
        object_image,
        object_class,
        object_box,
        object_area,
        unmarked if truth.is_crowd is None else truth.is_crowd,
        unmarked if truth.is_difficult is None else truth.is_difficult,
        identifier=truth.identifier,
    )
    assert found.score is not None
    detections = Detections(
        np.arange(len(detection_box)),
        detection_image,
        detection_class,
        detection_box,
        detection_box[:, 2] * detection_box[:, 3],
        found.score,
    )
    if not sides[0].iou_type.scores_boxes:
        objects, detections = beside_shapes(objects, truth), beside_shapes(detections, found)
    objects, detections = kept(objects), kept(detections)
    if options.get("ignore_unknown") is not None and len(detection_box) and not len(detections):
        found.warnings.append(f"{found.source}: every detection was left out")
    return Dataset(images, classes, objects, detections, is_in_pixels)


def beside_shapes(rows: Rows, table: Table) -> Rows:
    """With masks or keypoints as they were written, and NaN for what only those can supply."""
    has_box = np.ones(len(rows), dtype=bool) if table.has_box is None else table.has_box
    stated = np.full(len(rows), np.nan) if table.area is None else table.area
    is_box_area = has_box & (table.shape is None or isinstance(rows, Detections))
    return replace(
        rows,
        box=np.where(has_box[:, None], rows.box, np.nan),
        area=np.where(is_box_area, rows.area, stated),
        shape=table.shape,
    )


def kept(rows: Rows) -> Rows:
    """Without the rows whose image or class is left out."""
    is_kept = (rows.image | rows.category) >= 0
    return rows if np.count_nonzero(is_kept) == len(is_kept) else rows.where(is_kept)


def can_be_in_pixels(images: Images, placed: list[tuple[Table, Integers]]) -> bool:
    """Overlap does not change with scale, so boxes that are all normalised need no sizes."""
    for table, image in placed:
        if not is_normalised(table):
            continue
        unsized = np.flatnonzero(np.isnan(images.sizes).any(axis=1))
        lacks_size = np.isin(image, unsized)
        if not lacks_size.any():
            continue
        if all(is_normalised(each) or not len(each.box) for each, _ in placed):
            if len(unsized) < len(images.ids):
                table.warnings.append(
                    f"the size of image {images.names[image[lacks_size.argmax()]]!r} is unknown, "
                    f"so no box is scaled to pixels: complete {option('image_sizes')}"
                )
            return False
        row = int(lacks_size.argmax())
        raise InputError(
            f"{table.locate(row)}: the box is normalised, the other side's are in pixels, and the "
            f"size of image {images.names[image[row]]!r} is unknown: give {option('image_sizes')}"
        )
    return True


def in_pixels(table: Table, box: Floats, image: Integers, images: Images) -> Floats:
    if not is_normalised(table) or not len(images.ids):
        return box
    scaled: Floats = box * np.tile(images.sizes, 2)[image]
    return scaled
