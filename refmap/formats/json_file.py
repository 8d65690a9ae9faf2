"""JSON files. Clean ones are decoded by type, skipping what is not scored."""

import codecs
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, TypedDict

import msgspec
import numpy as np

from ..errors import InputError
from .coco import read_records
from .memory import read_memory
from .options import Side
from .packed import RESULT, Box, Result, unpacked
from .table import Table, coded_keys, new_codes, numeric_keys

BLOCK = 1 << 17  # its records fit in the processor's cache
BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
NOT_DECODED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class NamedResult(msgspec.Struct, gc=False):
    image_id: Any
    category_id: float
    bbox: Box
    score: float


class Annotation(msgspec.Struct, gc=False):
    image_id: Any
    category_id: Any
    bbox: Box
    id: Any = None
    score: Any = None
    area: Any = None
    iscrowd: Any = None
    difficult: Any = None
    ignore: Any = None


class Image(msgspec.Struct, gc=False):
    id: Any = None
    file_name: Any = None
    width: Any = None
    height: Any = None


class BoxDataSet(TypedDict, total=False):
    images: list[Image]
    categories: Any
    annotations: list[Annotation]


def read_json(stream: BinaryIO, side: Side, source: str) -> Table:
    if side.is_detections and side.iou_type == "bbox":
        for kind in (Result, NamedResult):
            try:
                if table := read_results(stream, kind, side, source):
                    return table
            except NOT_DECODED:
                pass  # whatever is unusual or wrong is met again below, and named there
            stream.seek(0)
    elif side.is_detections and side.iou_type in ("segm", "keypoints"):
        from .shapes.results import decode_results

        try:
            return read_records(decode_results(pieces(stream), side.iou_type), side, source)
        except NOT_DECODED:
            stream.seek(0)
    content = stream.read().removeprefix(codecs.BOM_UTF8)
    try:
        data = msgspec.json.decode(content, type=BoxDataSet if side.iou_type == "bbox" else Any)
    except NOT_DECODED:
        data = decode_leniently(content, source)
    del content
    return read_memory(data, side, source)


def decode_leniently(content: bytes, source: str) -> Any:
    """Python's decoder gives the line of a mistake, and lets NaN reach the check of its record."""
    import json

    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        is_cut = not error.doc[error.pos :].strip() or error.msg.startswith("Unterminated")
        cause = "it ends too early, so was it written whole?" if is_cut else error.msg
        where = f"{source}, line {error.lineno}, column {error.colno}"
        raise InputError(f"{where}: not valid JSON: {cause}") from None
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8 text: save it as UTF-8") from None
    except ValueError:
        raise InputError(f"{source} holds a number with thousands of digits") from None
    except RecursionError:
        raise InputError(f"{source} is past the limit of nesting, some hundreds deep") from None


def pieces(stream: BinaryIO) -> Iterator[bytes]:
    """A long list as short ones. A cut inside a record or a string leaves a piece that is not
    valid JSON, so it cannot go unnoticed."""
    held = [stream.read(BLOCK).removeprefix(codecs.BOM_UTF8)]
    if held[0].lstrip().startswith(b"["):
        while block := stream.read(BLOCK):
            if cut := BETWEEN_RECORDS.search(block):
                yield b"".join([*held, block[: cut.start(1)], b"]"])
                held, block = [b"["], block[cut.end(1) :]
            held.append(block)
    yield b"".join(held)


def read_results(stream: BinaryIO, kind: Any, side: Side, source: str) -> Table | None:
    """A list of COCO results, piece by piece, so that its records never all exist at once."""
    decode = msgspec.json.Decoder(list[kind]).decode
    image_codes = new_codes()
    parts = []
    for piece in pieces(stream):
        results = decode(piece)
        if kind is NamedResult:
            for result in results:
                if not isinstance(result.image_id, int | str):
                    return None
                result.image_id = float(image_codes[result.image_id])
        parts.append(unpacked(results, RESULT, *Result.__struct_fields__))
    image, category, box, score = map(np.concatenate, zip(*parts, strict=True))
    del parts
    if any(max(ids.max(initial=0), -ids.min(initial=0)) >= 2**53 for ids in (image, category)):
        return None  # a float would round such an id

    def locate(row: int) -> str:
        return f"{source}, record {row + 1}"

    return Table(
        source,
        "COCO",
        locate,
        coded_keys(list(image_codes), image.astype(np.intp), "image_id", locate)
        if kind is NamedResult
        else numeric_keys(image, "image_id", locate),
        numeric_keys(category, "category_id", locate),
        box,
        side.layout or "xywh",
        score,
        images_by="id",
    )
