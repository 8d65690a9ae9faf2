"""A list of COCO results: boxes, compressed masks or keypoints."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec
import numpy as np

from ....columns import COMPRESSED_MASK, as_objects
from ....engine.cores import each
from ...options import Side
from ...table import Table, keys, numbered, numeric_keys
from ..coco import NO_BOX, add_own_lists, name_keys
from ..packed import Box, box_array, field_arrays, float_array
from .pieces import NOT_DECODED, Arrays, Piece, are_exact, content_of, end_to_end, pieces_of

ABSENT = Box(np.nan, np.nan, np.nan, np.nan)  # JSON itself has no NaN


class Result(msgspec.Struct, gc=False):
    image_id: float
    category_id: float
    bbox: Box
    score: float


class NamedResult(msgspec.Struct, gc=False, kw_only=True):
    image_id: int | str
    category_id: float
    bbox: Box | None = None
    score: float


class NamedBox(NamedResult, gc=False, kw_only=True):
    bbox: Box


class CompressedMask(msgspec.Struct, gc=False):
    size: tuple[float, float]
    counts: str


class MaskResult(NamedResult, gc=False, kw_only=True):
    segmentation: CompressedMask


class KeypointResult(NamedResult, gc=False, kw_only=True):
    keypoints: list[float]


def column(results: list[Any], name: str) -> list[Any]:
    return list(map(attrgetter(name), results))


def common_fields(results: list[Any]) -> Arrays:
    return {
        "image_id": as_objects(column(results, "image_id")),
        "category_id": float_array(column(results, "category_id")),
        "bbox": box_array([result.bbox or ABSENT for result in results]),
        "score": float_array(column(results, "score")),
    }


def masks(results: list[Any]) -> Arrays:
    shape = np.empty(len(results), COMPRESSED_MASK)
    shape["counts"] = as_objects(column(results, "segmentation.counts"))
    sizes = chain.from_iterable(column(results, "segmentation.size"))
    shape["height"], shape["width"] = float_array(list(sizes)).reshape(-1, 2).T
    return common_fields(results) | {"shape": shape}


def keypoints(results: list[Any]) -> Arrays:
    poses = column(results, "keypoints")
    if len(set(map(len, poses))) != 1 or not poses[0]:
        raise ValueError("not one skeleton")
    points = float_array(list(chain.from_iterable(poses)))
    return common_fields(results) | {"shape": points.reshape(len(poses), -1, 3)}


Form = tuple[type[msgspec.Struct], Callable[[list[Any]], Arrays]]  # a record, and its columns
FORMS: dict[str, list[Form]] = {
    "bbox": [(Result, partial(field_arrays, kind=Result)), (NamedBox, common_fields)],
    "segm": [(MaskResult, masks)],
    "keypoints": [(KeypointResult, keypoints)],
}


def read_usual_results(stream: BinaryIO, side: Side, source: str) -> Table | None:
    pieces = pieces_of(stream)
    try:
        first = first_record(as_a_list(stream, pieces, pieces[0]))
    except NOT_DECODED:
        return None
    named = name_keys(first, ("image_id", "category_id"))
    for form in FORMS.get(side.iou_type.name, []):
        if "rbox" in first or (any(named) and form[0] is Result):
            continue
        try:
            fields = decoded(stream, pieces, form, list(filter(None, named)))
        except NOT_DECODED:
            continue
        is_named = fields["image_id"].dtype == object
        if (is_named or are_exact(fields["image_id"])) and are_exact(fields["category_id"]):
            table = table_of(fields, side, source)
            names = (
                keys(fields[key].tolist(), key, table.locate) if key else None for key in named
            )
            add_own_lists(table, *names)
            return table
    return None


def as_a_list(stream: BinaryIO, pieces: list[Piece], piece: Piece) -> bytes:
    opening, closing = b"[" * (piece != pieces[0]), b"]" * (piece != pieces[-1])
    return b"".join([opening, content_of(stream, *piece), closing])


def first_record(content: bytes) -> dict[str, Any]:
    records = msgspec.json.decode(content, type=list[msgspec.Raw])
    return msgspec.json.decode(records[0], type=dict[str, Any]) if records else {}


def decoded(stream: BinaryIO, pieces: list[Piece], form: Form, named: list[str]) -> Arrays:
    """`named` are the keys of names that stand beside the ids."""
    kind, columns_of = form
    if named:
        fields = [(key, str) for key in named]
        kind = msgspec.defstruct("Named", fields, bases=(kind,), gc=False, kw_only=True)
    decoder = msgspec.json.Decoder(list[kind])  # type: ignore[valid-type]

    def arrays_in(piece: Piece) -> Arrays:
        results = decoder.decode(as_a_list(stream, pieces, piece))
        names = {key: as_objects(list(map(sys.intern, column(results, key)))) for key in named}
        return columns_of(results) | names

    return end_to_end(each(arrays_in, pieces))


def table_of(fields: Arrays, side: Side, source: str) -> Table:
    locate = numbered(source, "record")
    image, box = fields["image_id"], fields["bbox"]
    has_box = ~np.isnan(box[:, 0])
    box[~has_box] = NO_BOX
    return Table(
        source,
        "COCO",
        locate,
        keys(image.tolist(), "image_id", locate)
        if image.dtype == object
        else numeric_keys(image, "image_id", locate),
        numeric_keys(fields["category_id"], "category_id", locate),
        box,
        side.layout or "xywh",
        fields["score"],
        shape=fields.get("shape"),
        has_box=has_box,
        images_by="id",
    )
