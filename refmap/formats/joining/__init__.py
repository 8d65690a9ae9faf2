"""From two tables to one Dataset: checks the boxes, and joins the images and the classes."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ...dataset import Dataset, Detections, Floats, Images, Integers, Objects
from ...errors import InputError
from ..options import ReadOptions, Side, option
from ..table import Listing, Table
from .boxes import checked_boxes
from .classes import join_classes, pool_classes
from .image_parts import with_whole_names
from .image_set import named_image_set
from .images import join_images
from .left_out import without_comments, without_padding

Rows = TypeVar("Rows", Objects, Detections)


class Joins(NamedTuple):
    """How the two sides were joined."""

    images_by: str  # id, name or position
    image_set: Path | None  # a list of images that the detections' own files named
    classes_by: str  # for people
    class_offset: int
    are_classes_named: bool  # by the detections themselves
    are_classes_listed: bool  # so that the detections can add none


def prepared(truth: Table, found: Table, is_as_given: bool) -> tuple[Table, Table]:
    """Without rows that stand for nothing, and with names that tell all images apart."""
    truth, found = without_comments(truth, found), without_comments(found, truth)
    truth, found = without_padding(truth, truth), without_padding(found, truth)
    return with_whole_names(truth, found, is_as_given)


def assemble(
    truth: Table,
    found: Table,
    sides: tuple[Side, Side],
    options: ReadOptions,
    named: Listing | None,
) -> tuple[Dataset, Joins]:
    object_box, detection_box = checked_boxes(truth, sides[0]), checked_boxes(found, sides[1])
    image_set = None if sides[1].is_as_given else named_image_set(truth, found, options)
    images, object_image, detection_image, images_by = join_images(truth, found, options, image_set)
    join = join_classes if sides[0].needs_classes else pool_classes
    classes, object_class, detection_class, class_join = join(truth, found, options, named)
    if (given := options.get("image_sizes")) is not None or truth.image_folder:
        from .image_sizes import with_sizes

        images = with_sizes(
            images, truth.image_folder if given is None else given, given is not None
        )
    for table, image in ((truth, object_image), (found, detection_image)):
        if table.shapes_in:
            table.shape = table.shapes_in(sizes_of(table, image, images))

    is_in_pixels = can_be_in_pixels(images, [(truth, object_image), (found, detection_image)])
    if is_in_pixels:
        object_box = in_pixels(truth, object_box, object_image, images)
        detection_box = in_pixels(found, detection_box, detection_image, images)
        for table, image in ((truth, object_image), (found, detection_image)):
            if sides[0].iou_type.is_oriented and table.is_normalised and table.shape is not None:
                table.shape = table.shape * sizes_of(table, image, images)[:, None]
    object_area = object_box[:, 2] * object_box[:, 3]
    if truth.area is not None and is_in_pixels and not truth.is_normalised:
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
        has_ignore_key=truth.has_ignore_key,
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
    dataset = Dataset(images, classes, objects, detections, is_in_pixels)
    return dataset, Joins(images_by, image_set, *class_join)


def sizes_of(table: Table, image: Integers, images: Images) -> Floats:
    """Of each row's image, for shapes that are normalised."""
    sizes: Floats = np.concatenate([images.sizes, [(1.0, 1.0)]])[image]  # the last: left out
    if (lacks_size := np.isnan(sizes).any(axis=1)).any():
        row = int(lacks_size.argmax())
        raise InputError(
            f"{table.locate(row)}: its points are normalised, and the size of image "
            f"{images.names[image[row]]!r} is unknown: give {option('image_sizes')}"
        )
    return sizes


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
        if not table.is_normalised:
            continue
        unsized = np.flatnonzero(np.isnan(images.sizes).any(axis=1))
        lacks_size = np.isin(image, unsized)
        if not lacks_size.any():
            continue
        if all(each.is_normalised or not len(each.box) for each, _ in placed):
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
    if not table.is_normalised or not len(images.ids):
        return box
    scaled: Floats = box * np.tile(images.sizes, 2)[image]
    return scaled
