"""JSON files: the usual ones by type, and any other as the same data in memory."""

import codecs
from typing import Any, BinaryIO, TypedDict

import msgspec

from ...errors import InputError
from ..options import Side
from ..table import Table
from .memory import read_memory
from .usual_json import read_usual_data_set, read_usual_results


class RequiredKeys(TypedDict):
    image_id: Any
    category_id: Any
    bbox: Any


class BoxAnnotation(RequiredKeys, total=False):
    """What is read when boxes are scored. Segmentations, which are most of a file, are skipped."""

    id: Any
    score: Any
    area: Any
    iscrowd: Any
    difficult: Any
    ignore: Any


class BoxDataSet(TypedDict, total=False):
    images: Any
    categories: Any
    annotations: list[BoxAnnotation]


def read_json(stream: BinaryIO, side: Side, source: str) -> Table:
    read_usual = read_usual_results if side.is_detections else read_usual_data_set
    if table := read_usual(stream, side, source):
        return table
    stream.seek(0)
    content = stream.read().removeprefix(codecs.BOM_UTF8)
    try:
        data = msgspec.json.decode(content, type=BoxDataSet if side.iou_type.scores_boxes else Any)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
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
