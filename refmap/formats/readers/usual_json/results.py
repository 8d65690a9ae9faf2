"""A list of COCO results: boxes, compressed masks or keypoints."""

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec
import numpy as np

from ....columns import COMPRESSED_MASK, as_objects
from ....engine.cores import each
from ...options import Side
from ...table import Table, keys, numbered, numeric_keys
from ..coco import NO_BOX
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


def numbered_boxes(content: bytes) -> Arrays:
    return field_arrays(msgspec.json.decode(content, type=list[Result]), Result)


def named_boxes(content: bytes) -> Arrays:
    return common_fields(msgspec.json.decode(content, type=list[NamedBox]))


def masks(content: bytes) -> Arrays:
    results = msgspec.json.decode(content, type=list[MaskResult])
    shape = np.empty(len(results), COMPRESSED_MASK)
    shape["counts"] = as_objects(column(results, "segmentation.counts"))
    sizes = chain.from_iterable(column(results, "segmentation.size"))
    shape["height"], shape["width"] = float_array(list(sizes)).reshape(-1, 2).T
    return common_fields(results) | {"shape": shape}


def keypoints(content: bytes) -> Arrays:
    results = msgspec.json.decode(content, type=list[KeypointResult])
    poses = column(results, "keypoints")
    if len(set(map(len, poses))) != 1 or not poses[0]:
        raise ValueError("not one skeleton")
    points = float_array(list(chain.from_iterable(poses)))
    return common_fields(results) | {"shape": points.reshape(len(poses), -1, 3)}


DECODERS = {"bbox": [numbered_boxes, named_boxes], "segm": [masks], "keypoints": [keypoints]}


def read_usual_results(stream: BinaryIO, side: Side, source: str) -> Table | None:
    pieces = pieces_of(stream)
    for decode in DECODERS.get(side.iou_type.name, []):
        try:
            fields = decoded(stream, pieces, decode)
        except NOT_DECODED:
            continue
        is_named = fields["image_id"].dtype == object
        if (is_named or are_exact(fields["image_id"])) and are_exact(fields["category_id"]):
            return table_of(fields, side, source)
    return None


def decoded(stream: BinaryIO, pieces: list[Piece], decode: Callable[[bytes], Arrays]) -> Arrays:
    def as_a_list(piece: Piece) -> Arrays:
        opening, closing = b"[" * (piece != pieces[0]), b"]" * (piece != pieces[-1])
        return decode(b"".join([opening, content_of(stream, *piece), closing]))

    return end_to_end(each(as_a_list, pieces))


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
