"""A list of COCO results: boxes, compressed masks or keypoints."""

import sys
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from ....columns import as_objects
from ....engine.cores import each
from ...options import Side
from ...table import Table, keys, numbered, numeric_keys
from ..coco import NO_BOX, add_own_lists, name_keys
from ..packed import Box, box_array, field_arrays, float_array, float_rows
from .pieces import NOT_DECODED, Arrays, Piece, are_exact, content_of, end_to_end, pieces_of

BLOCKS_IN_A_PIECE = {"segm": 3}  # checking masks takes many steps, however few they are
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


class Size(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    height: float
    width: float


class CompressedMask(msgspec.Struct, gc=False):
    size: Size
    counts: str


class MaskResult(NamedResult, gc=False, kw_only=True):
    segmentation: CompressedMask


class KeypointResult(NamedResult, gc=False, kw_only=True):
    keypoints: list[float]


def column(results: list[Any], name: str) -> list[Any]:
    return list(map(attrgetter(name), results))


def common_fields(results: list[Any]) -> Arrays:
    images = [result.image_id for result in results]
    are_numbers = set(map(type, images)) == {int} and max(map(abs, images)) < 2**53
    return {
        "image_id": np.array(images) if are_numbers else as_objects(images),
        "category_id": float_array([result.category_id for result in results]),
        "bbox": box_array([result.bbox or ABSENT for result in results]),
        "score": float_array([result.score for result in results]),
    }


def masks(results: list[Any]) -> Arrays:
    """They are checked here, while their text is in the processor's cache."""
    from ....geometry.masks.reading import usual_masks

    written = [result.segmentation for result in results]
    sizes = float_rows([mask.size for mask in written], 2)
    fields = usual_masks([mask.counts for mask in written], sizes)
    return common_fields(results) | {f"shape.{name}": each for name, each in fields.items()}


def keypoints(results: list[Any]) -> Arrays:
    poses = [result.keypoints for result in results]
    if len(set(map(len, poses))) != 1 or not poses[0]:
        raise ValueError("not one skeleton")
    points = float_rows(poses, len(poses[0]))
    return common_fields(results) | {"shape": points.reshape(len(poses), -1, 3)}


def shapes_in(fields: Arrays) -> NDArray[Any] | None:
    if "shape.source" not in fields:
        return fields.get("shape")
    from ....geometry.masks.column import MASK, fill_in

    shape = np.zeros(len(fields["score"]), MASK)
    own = {name.removeprefix("shape."): fields[name] for name in fields if "." in name}
    fill_in(shape, slice(None), own)
    return shape


Form = tuple[type[msgspec.Struct], Callable[[list[Any]], Arrays]]  # a record, and its columns
FORMS: dict[str, list[Form]] = {
    "bbox": [(Result, partial(field_arrays, kind=Result)), (NamedBox, common_fields)],
    "segm": [(MaskResult, masks)],
    "keypoints": [(KeypointResult, keypoints)],
}


def read_usual_results(stream: BinaryIO, side: Side, source: str) -> Table | None:
    pieces = pieces_of(stream, BLOCKS_IN_A_PIECE.get(side.iou_type.name, 1))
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
        shape=shapes_in(fields),
        has_box=has_box,
        images_by="id",
    )
