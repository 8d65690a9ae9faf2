"""The same boxes as Python values: lists of plain dicts, converted by type a piece at a time."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from ...options import Side
from ...table import Table
from ..coco import name_keys
from ..packed import field_arrays
from . import data_set, results
from .pieces import NOT_DECODED, Arrays, are_exact, end_to_end

RECORDS_IN_A_PIECE = 2000


def converted(records: Any, kind: type[msgspec.Struct], side: Side) -> Arrays | None:
    if not (side.iou_type.scores_boxes and type(records) is list and records):
        return None
    if type(records[0]) is not dict or "rbox" in records[0]:
        return None
    pieces = (
        records[start : start + RECORDS_IN_A_PIECE]
        for start in range(0, len(records), RECORDS_IN_A_PIECE)
    )
    form = list[kind]  # type: ignore[valid-type]
    try:
        return end_to_end([field_arrays(msgspec.convert(each, form), kind) for each in pieces])
    except NOT_DECODED:
        return None


def read_plain_results(records: list[Any], side: Side, source: str) -> Table | None:
    if not side.is_detections or any(name_keys(records[0], ("image_id", "category_id"))):
        return None
    fields = converted(records, results.Result, side)
    # Unlike JSON, Python has NaN, which here must not pass for something left out.
    if fields is None or np.isnan(fields["bbox"]).any():
        return None
    is_plain = are_exact(fields["image_id"]) and are_exact(fields["category_id"])
    return results.table_of(fields, side, source) if is_plain else None


def read_plain_data_set(data: Mapping[str, Any], side: Side, source: str) -> Table | None:
    annotations = None if side.is_detections else data["annotations"]
    fields = converted(annotations, data_set.Annotation, side)
    if fields is None or np.isnan(fields["area"]).any() or not data_set.is_plain(fields):
        return None
    return data_set.table_of(fields, data.get("images"), data.get("categories"), side, source)
