"""COCO data sets and lists of records, once they are Python values."""

from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...columns import as_objects
from ...errors import InputError
from ...geometry.record import Shapes
from ..options import SWAPPED, Side, no_class
from ..table import (
    Keys,
    Listing,
    Locate,
    Table,
    flag,
    flags,
    identifier,
    keys,
    numbered,
    numbers,
    one_class,
    optional_numbers,
    own_list,
    wrong,
)
from .image_labels import add_listed_labels
from .rotated import RECORD_KEYS, refuse_rotated

Column = Callable[[str], list[Any]]  # each record's value for a key; None where it has none

IMAGE_NAME_KEYS = ("file_name", "filename", "image_name", "image_path", "img_path")
IMAGE_KEYS = ("image_id", "image", *IMAGE_NAME_KEYS)
CLASS_NAME_KEYS = (
    "category_name",
    "class_name",
    "label_name",
    "category",
    "name",
    "label",
    "class",
)
CLASS_KEYS = ("category_id", "class_id", "class", "label", *CLASS_NAME_KEYS[:4])
BOX_KEYS = ("bbox", "box")
NO_BOX = (0.0, 0.0, 0.0, 0.0)  # passes the checks; has_box says that it means nothing
SCORE_KEYS = ("score", "confidence")


def columns_of(records: Any, source: str, what: str) -> tuple[Column, Locate]:
    locate = numbered(source, what)
    if not isinstance(records, list | tuple):
        raise InputError(f"{source}: {wrong(f'the {what} list', records)}; it must be a list")
    if not all(issubclass(kind, Mapping) for kind in set(map(type, records))):
        row = next(row for row, each in enumerate(records) if not isinstance(each, Mapping))
        raise InputError(f"{locate(row)}: {wrong('it', records[row])}; it must have named fields")
    return lambda key: [record.get(key) for record in records], locate


def key_in_use(records: Sequence[Any], spellings: tuple[str, ...]) -> str:
    """The first record shows how a field is spelt."""
    for key in spellings if records else ():
        if records[0].get(key) is not None:
            return key
    return spellings[0]


def name_keys(record: Mapping[str, Any], id_keys: tuple[str, str]) -> list[str | None]:
    """Where a record has a name beside its image's id, and where one beside its class's."""
    texts = {key for key, value in record.items() if isinstance(value, str) and value}

    def beside(id_key: str, spellings: tuple[str, ...]) -> str | None:
        is_id = id_key.endswith("_id") or id_key not in texts
        return next((key for key in spellings if key in texts and key != id_key and is_id), None)

    return (
        [*map(beside, id_keys, ((*IMAGE_NAME_KEYS, "image"), CLASS_NAME_KEYS))]
        if texts
        else [None] * 2
    )


def add_own_lists(table: Table, image_names: Keys | None, class_names: Keys | None) -> None:
    if image_names:
        table.images = own_list(table.image, image_names, "image", table.locate)
    if class_names:
        table.classes = own_list(table.category, class_names, "class", table.locate)


def read_records(records: Any, side: Side, source: str, is_in_data_set: bool = False) -> Table:
    column, locate = columns_of(records, source, "annotation" if is_in_data_set else "record")
    first = records[0] if records else {}
    image_key, class_key = key_in_use(records, IMAGE_KEYS), key_in_use(records, CLASS_KEYS)
    box_key, score_key = key_in_use(records, BOX_KEYS), key_in_use(records, SCORE_KEYS)
    # Only COCO's own spelling promises COCO's layout.
    is_coco = is_in_data_set or (class_key, box_key, score_key) == ("category_id", "bbox", "score")
    if side.iou_type.scores_boxes:
        refuse_rotated_record(first, box_key, locate(0))
    image = keys(column(image_key), image_key, locate)
    if not records or first.get(class_key) is not None:
        category = keys(column(class_key), class_key, locate)
    elif side.needs_classes:
        raise no_class(locate(0))
    else:
        category = one_class(len(records))

    boxes, has_box = column(box_key), None
    if not side.iou_type.scores_boxes:
        has_box = np.array([is_box(box, side) for box in boxes], dtype=bool)
        for row in np.flatnonzero(~has_box).tolist():
            boxes[row] = NO_BOX
    elif boxes and is_absent(boxes[0]):
        raise InputError(
            f"{locate(0)}: {box_key} is missing; to score masks or keypoints, set the IoU type "
            "to segm or keypoints"
        )
    is_layout_open = not is_coco and (has_box is None or has_box.any())
    table = Table(
        source,
        "COCO" if is_coco else "records",
        locate,
        image,
        category,
        numbers(boxes, box_key, locate, (4,)),
        side.named_layout(source) if is_layout_open else side.layout or "xywh",
        shape=raw_shapes(column, side.iou_type.shapes) if side.iou_type.shapes else None,
        has_box=has_box,
        images_by="id" if is_coco and image_key == "image_id" else "either",
    )
    if side.is_detections or not is_in_data_set:
        named = name_keys(first, (image_key, class_key))
        add_own_lists(table, *(keys(column(key), key, locate) if key else None for key in named))
    if side.is_detections:
        scores = column(score_key)
        if scores and scores[0] is None:
            raise InputError(f"{locate(0)}: {score_key} is missing; {SWAPPED}")
        table.score = numbers(scores, score_key, locate)
        if side.has_given_overlaps:
            table.area = numbers(column("area"), "area", locate)
    else:
        if is_coco and not is_in_data_set and any(each is not None for each in column("score")):
            raise InputError(f"{source} holds scored results: {SWAPPED}")
        add_object_fields(table, column)
    return table


def refuse_rotated_record(record: Mapping[str, Any], box_key: str, where: str) -> None:
    box = record.get(box_key)
    if isinstance(box, list | tuple) and len(box) in (5, 8):
        evidence = f"its {box_key} has {len(box)} numbers"
        refuse_rotated(where, evidence, f"; if they are upright, the {box_key} must be 4 numbers")
    for key in RECORD_KEYS:
        if record.get(key) is not None and (key == "rbox" or is_absent(box)):
            refuse_rotated(where, f"it has {key}")


def is_box(box: Any, side: Side) -> bool:
    """Where overlaps are given, a box may be of any kind, such as rotated, and is not read."""
    if side.iou_type.is_oriented:
        return False
    if side.has_given_overlaps:
        return isinstance(box, Sized) and len(box) == 4
    return not is_absent(box)


def is_absent(box: Any) -> bool:
    return box is None or (type(box) in (list, tuple) and not box)


def raw_shapes(column: Column, shapes: Shapes) -> NDArray[np.object_]:
    """Each record's shape as written; where it has several keys, a tuple of their values."""
    columns = [column(key) for key in shapes.keys]
    return as_objects(columns[0] if len(columns) == 1 else list(zip(*columns, strict=True)))


def add_object_fields(table: Table, column: Column) -> None:
    ids = column("id")
    if set(map(type, ids)) == {int} and -(2**63) <= min(ids) <= max(ids) < 2**63:
        table.identifier = np.array(ids, dtype=np.intp)
    areas = column("area")
    table.area = numbers(areas, "area", table.locate)
    for row in np.isnan(table.area).nonzero()[0].tolist():
        if areas[row] is not None:
            raise InputError(f"{table.locate(row)}: area is NaN; correct it, or leave it out")
    table.is_crowd = flags(column("iscrowd"), "iscrowd", table.locate)
    table.is_difficult = flags(column("difficult"), "difficult", table.locate)
    if any(marks := [mark is not None and bool(flag(mark)) for mark in column("ignore")]):
        table.has_ignore_key = np.array(marks)


def read_data_set(data: Mapping[str, Any], side: Side, source: str) -> Table:
    table = read_records(data["annotations"], side, source, is_in_data_set=True)
    add_lists(table, data.get("images"), data.get("categories"))
    return table


def add_lists(table: Table, images: Any, categories: Any) -> None:
    if images is not None:
        column, locate = columns_of(images, table.source, "image")
        sizes = optional_numbers([column("width"), column("height")]).T
        table.images = Listing(listed_ids(column, locate), as_names(column("file_name")), sizes)
    if categories is not None:
        column, locate = columns_of(categories, table.source, "category")
        table.classes = Listing(listed_ids(column, locate), as_names(column("name")))
    if images and table.score is None:
        add_listed_labels(table, images, categories)


def listed_ids(column: Column, locate: Locate) -> list[Any]:
    given = column("id")
    ids = list(map(identifier, given))
    if None in ids:
        row = ids.index(None)
        raise InputError(
            f"{locate(row)}: {wrong('id', given[row])}; it must be a whole number or a name"
        )
    return ids


def as_names(names: list[Any]) -> list[str | None]:
    return [None if name is None else str(name) for name in map(identifier, names)]
