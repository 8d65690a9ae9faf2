"""Python values, from the caller or from JSON: which form they have, and plain rows."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from ...columns import NOT_NUMBERS, as_array
from ...errors import InputError
from ..options import SWAPPED, Side
from ..table import Table, keys, numbered, numbers, numeric_keys, wrong
from .coco import BOX_KEYS, read_data_set, read_records
from .frameworks import images_in, is_of_an_image
from .other_formats import unknown_json
from .per_image import read_per_image
from .usual_json import read_plain_data_set, read_plain_results


def read_memory(data: Any, side: Side, source: str) -> Table:
    if isinstance(getattr(data, "dataset", None), dict):  # a pycocotools COCO object
        data = data.dataset
        if side.is_detections and side.iou_type.counts_pixels and is_data_set(data):
            data = data | {"annotations": list(map(without_added_box, data["annotations"]))}
    if isinstance(data, Mapping) and is_data_set(data):
        return read_plain_data_set(data, side, source) or read_data_set(data, side, source)
    if hasattr(data, "columns") and hasattr(data, "to_dict"):  # a data frame
        from .spreadsheet import read_frame

        return read_frame(data, side, source)
    if isinstance(data, Mapping) or is_of_an_image(data):
        data = [data]
    if hasattr(data, "__array__"):
        data = as_array(data, source)
        if data.ndim == 2 and len(data):
            return read_rows(data, side, source)
        data = data.tolist()
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError(f"{source}: {wrong('it', data)}; it must be a path, a list or a COCO dict")
    records = data if isinstance(data, list) else list(data)
    if not records:
        return read_records(records, side, source)
    if is_of_an_image(records[0]):
        return read_per_image(images_in(records, side, source), side, source)
    if isinstance(records[0], Mapping):
        return read_dicts(records, side, source)
    return read_rows(records, side, source)


def without_added_box(result: Any) -> Any:
    """M3: loadRes adds a bbox to a mask that had none, and its area stays the count of pixels."""
    try:
        is_added = bool(result["area"] != result["bbox"][2] * result["bbox"][3])
    except (LookupError, *NOT_NUMBERS):  # what is wrong is refused later, with its record
        return result
    return {**result, "bbox": None} if is_added else result


def is_data_set(data: Mapping[Any, Any]) -> bool:
    """One task of Label Studio has annotations too."""
    return data.get("annotations") is not None and ("images" in data or "data" not in data)


def read_dicts(records: list[Any], side: Side, source: str) -> Table:
    """With a list of four numbers for a box, or else with the keys of a spreadsheet's header."""
    first = records[0]
    if not {"image_id", "category_id", "bbox"} <= first.keys() and side.iou_type.scores_boxes:
        from .spreadsheet import read_flat_records

        if table := read_flat_records(records, side, source):
            return table
    # With given overlaps and no classes, a record needs only its image.
    telling = ("image_id",) if side.has_given_overlaps else (side.shape_key, "rbox", "poly")
    if first.keys().isdisjoint((*telling, *BOX_KEYS, "category_id")):
        raise unknown_json(source, first)
    return read_plain_results(records, side, source) or read_records(records, side, source)


def read_rows(rows: Any, side: Side, source: str) -> Table:
    """[image, class, score, a, b, c, d]. Ground truth needs no score."""
    locate = numbered(source, "row")
    is_numeric = isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf"
    if not is_numeric:
        rows = equal_rows(rows, source)
    width = rows.shape[1]
    if width != 7 and (width != 6 or side.is_detections):
        form = "image, class, score" if side.is_detections else "image, class"
        raise InputError(
            f"{source} has rows of {width} values: each must be [{form}, a, b, c, d]"
            + f"; {SWAPPED}" * (width == 6)
        )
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
            table.score, table.confidence = score, side.confidence or "first"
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
