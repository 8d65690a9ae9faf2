"""Data in memory: COCO's own forms, lists of dicts, rows, and a dict for each image."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...columns import as_array
from ...errors import InputError
from ..options import Side
from ..table import Keys, Listing, Table, flags, keys, numbered, numbers, numeric_keys, wrong
from .coco import NO_BOX, is_box, raw_shapes, read_data_set, read_records


def read_memory(data: Any, side: Side, source: str) -> Table:
    if isinstance(getattr(data, "dataset", None), dict):  # a pycocotools COCO object
        data = data.dataset
    if isinstance(data, Mapping):
        if "labels" in data and "annotations" not in data:
            return read_per_image([data], side, source)
        return read_data_set(data, side, source)
    if hasattr(data, "columns") and hasattr(data, "to_dict"):  # a data frame
        from .spreadsheet import read_frame

        return read_frame(data, side, source)
    if hasattr(data, "__array__"):
        data = as_array(data, source)
        if data.ndim == 2 and len(data):
            return read_rows(data, side, source)
        data = data.tolist()
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError(f"{source}: {wrong('it', data)}; it must be a path, a list or a COCO dict")
    records = data if isinstance(data, list) else list(data)
    if records and not isinstance(records[0], Mapping):
        return read_rows(records, side, source)
    if records and ("boxes" in records[0] or "labels" in records[0]):
        return read_per_image(records, side, source)
    return read_records(records, side, source)


def read_rows(rows: Any, side: Side, source: str) -> Table:
    """[image, class, score, a, b, c, d]. Ground truth needs no score."""
    locate = numbered(source, "row")
    is_numeric = isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf"
    if not is_numeric:
        rows = equal_rows(rows, source)
    width = rows.shape[1]
    if width != 7 and (width != 6 or side.is_detections):
        form = "image, class, score" if side.is_detections else "image, class"
        raise InputError(f"{source} has rows of {width} values: each must be [{form}, a, b, c, d]")
    layout = side.named_layout(source)
    is_score_last = side.confidence == "last" and side.is_detections
    box = rows[:, 2:6] if is_score_last else rows[:, -4:]
    read_keys = numeric_keys if is_numeric else keys
    table = Table(
        source,
        "rows",
        locate,
        read_keys(rows[:, 0], "the image", locate),
        read_keys(rows[:, 1], "the class", locate),
        numbers(box, "the box", locate, (4,)),
        layout,
    )
    if width == 7:
        score = numbers(rows[:, 6 if is_score_last else 2], "the score", locate)
        if side.is_detections:
            table.score = score
        elif (score != 1).any() and (score.max() > 1 or np.isin(table.box[:, 3], (0, 1)).all()):
            raise InputError(
                f"{source} has rows of 7 values whose third is not a score: "
                "each must be [image, class, a, b, c, d]"
            )
    return table


def equal_rows(rows: Any, source: str) -> Any:
    """As an array of objects, in which names stay names and long ids keep every digit."""
    if isinstance(rows, np.ndarray):
        return rows.astype(object)
    if not set(map(type, rows)) <= {list, tuple}:
        rows = [row.tolist() if hasattr(row, "tolist") else row for row in rows]
        for number, row in enumerate(rows, start=1):
            if not isinstance(row, list | tuple):
                raise InputError(f"{source}, row {number}: {wrong('it', row)}; it must be a list")
    width = len(rows[0])
    if set(map(len, rows)) != {width}:
        number = next(number for number, row in enumerate(rows, start=1) if len(row) != width)
        raise InputError(f"{source}, row {number}: it must have {width} values, as the first has")
    cells = np.fromiter(chain.from_iterable(rows), object, len(rows) * width)
    return cells.reshape(len(rows), width)


def read_per_image(images: Sequence[Any], side: Side, source: str) -> Table:
    """As torchvision returns them: boxes (xyxy), labels and scores, in a dict for each image."""
    place = numbered(source, "image")

    def locate(row: int) -> str:
        return f"{place(image[row])}, row {row - image.searchsorted(image[row]) + 1}"

    def rows_of(key: str, index: int) -> Any:
        value = images[index].get(key) if isinstance(images[index], Mapping) else None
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
                raise InputError(f"{place(index)} has {count} labels, but {len(found[-1])} {key}")
        return [part for part, count in zip(found, counts, strict=True) if count]

    counts = [len(rows_of("labels", index)) for index in range(len(images))]
    image = np.arange(len(images)).repeat(counts)
    has_ids = any(each.get("image_id") is not None for each in images)
    listed = keys([each.get("image_id") for each in images] if has_ids else [], "image_id", place)
    ids = [listed.values[code] for code in listed.codes] if has_ids else list(range(len(images)))
    boxes = end_to_end(parts("boxes", side.iou_type.scores_boxes, fill=NO_BOX))
    has_box = np.array([each.get("boxes") is not None for each in images])[image]
    if side.has_given_overlaps and not all(is_box(box, side) for box in boxes):
        boxes, has_box = np.zeros((len(image), 4)), np.zeros(len(image), dtype=bool)
    table = Table(
        source,
        "per-image",
        locate,
        Keys(ids, image),
        keys(as_list(end_to_end(parts("labels"))), "the label", locate),
        numbers(boxes, "the box", locate, (4,)),
        side.layout or "xyxy",
        has_box=has_box,
        images_by="either" if has_ids else "position",
        images=Listing(ids, [None] * len(ids)),
    )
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
