"""A dict for each image, as torchvision has them: boxes (xyxy), labels and scores."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...columns import as_array
from ...errors import InputError
from ..options import SWAPPED, Side, no_class
from ..table import Keys, Listing, Table, flags, keys, numbered, numbers, own_list, wrong
from .coco import NO_BOX, is_box, raw_shapes


def read_per_image(images: Sequence[dict[str, Any]], side: Side, source: str) -> Table:
    place = numbered(source, "image")

    def locate(row: int) -> str:
        return f"{place(image[row])}, row {row - image.searchsorted(image[row]) + 1}"

    def rows_of(key: str, index: int) -> Any:
        value = images[index].get(key)
        rows = value if isinstance(value, list) else as_array(value, f"{place(index)}: {key}")
        if not isinstance(rows, list) and rows.ndim == 0:
            raise InputError(f"{place(index)}: {wrong(key, value)}; it must be a list or an array")
        return rows

    def parts(key: str, is_needed: bool = True, fill: Any = None) -> list[Any]:
        found = []
        for index, count in enumerate(counts):
            is_given = images[index].get(key) is not None or (is_needed and count)
            found.append(rows_of(key, index) if is_given else [fill] * count)
            if len(found[-1]) != count and (count or np.size(found[-1])):
                raise InputError(f"{place(index)} has {count} rows, but {len(found[-1])} {key}")
        return [part for part, count in zip(found, counts, strict=True) if count]

    def lacking(key: str) -> int | None:
        return next((at for at, each in enumerate(images) if counts[at] and key not in each), None)

    counted_keys = ("labels", "boxes", "masks", "keypoints")
    counts = [
        len(rows_of(next(filter(each.__contains__, counted_keys), "labels"), index))
        for index, each in enumerate(images)
    ]
    if side.is_detections and (index := lacking("scores")) is not None:
        raise InputError(f"{place(index)}: scores is missing; {SWAPPED}")
    label_key = (
        "labels"
        if lacking("labels") is None or lacking("class_names") is not None
        else "class_names"
    )
    if side.needs_classes and (index := lacking(label_key)) is not None:
        raise no_class(place(index))
    image = np.arange(len(images)).repeat(counts)
    has_ids = any(each.get("image_id") is not None for each in images)
    listed = keys([each.get("image_id") for each in images] if has_ids else [], "image_id", place)
    ids = [listed.values[code] for code in listed.codes] if has_ids else list(range(len(images)))
    boxes = end_to_end(parts("boxes", side.iou_type.scores_boxes, fill=NO_BOX))
    has_box = np.array([each.get("boxes") is not None for each in images])[image]
    if (side.has_given_overlaps or side.iou_type.is_oriented) and not all(
        is_box(box, side) for box in boxes
    ):
        boxes, has_box = np.zeros((len(image), 4)), np.zeros(len(image), dtype=bool)
    table = Table(
        source,
        "per-image",
        locate,
        Keys(ids, image),
        keys(as_list(end_to_end(parts(label_key, False, fill=0))), "the label", locate),
        numbers(boxes, "the box", locate, (4,)),
        side.layout or "xyxy",
        has_box=has_box,
        images_by="either" if has_ids else "position",
        images=Listing(ids, [None] * len(ids)),
    )
    if len(image) and lacking("class_names") is None:
        names = keys(as_list(end_to_end(parts("class_names"))), "the class name", locate)
        table.classes = own_list(table.category, names, "class", locate)
    if side.is_detections:
        table.score = numbers(end_to_end(parts("scores")), "the score", locate)
    else:
        if len(set(ids)) < len(ids):
            raise InputError(f"{source} has several dicts with one image_id: give each its own")
        table.area = numbers(end_to_end(parts("area", False)), "area", locate)
        table.is_crowd, table.is_difficult = (
            flags(as_list(end_to_end(parts(key, False))), key, locate)
            for key in ("iscrowd", "difficult")
        )
    if shapes := side.iou_type.shapes:
        written = list(chain.from_iterable(parts(shapes.per_image_key)))
        table.shape = raw_shapes(
            lambda key: written if key == shapes.keys[0] else [None] * len(written), shapes
        )
    return table


def end_to_end(parts: list[Any]) -> Any:
    is_alike = all(isinstance(part, np.ndarray) and part.dtype.kind in "biuf" for part in parts)
    if is_alike and len({part.shape[1:] for part in parts}) == 1:
        return np.concatenate(parts)
    return list(chain.from_iterable(parts))


def as_list(column: Any) -> list[Any]:
    return column if isinstance(column, list) else list(column.tolist())
