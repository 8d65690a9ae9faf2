"""JSON and JSON Lines: the usual ones by type, and any other as the same data in memory."""

import codecs
import io
import re
from pathlib import Path
from typing import Any, BinaryIO, TypedDict

import msgspec

from ...errors import InputError
from ..files import LARGEST_JSON, MEGABYTE, opened
from ..options import Side
from ..table import Table
from .memory import read_memory
from .usual_json import read_usual_data_set, read_usual_results

# JSON Lines. In one JSON document, a comma would stand between the two records.
BETWEEN_LINES = re.compile(rb"\}([ \t]*[\r\n]\s*\{)")
LONGEST_FIRST_LINE = MEGABYTE // 4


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


class RequiredLists(TypedDict):
    annotations: list[BoxAnnotation]


class BoxDataSet(RequiredLists, total=False):
    images: Any
    categories: Any


def read_json_file(path: Path, side: Side) -> Table:
    with opened(path, LARGEST_JSON, side.seen) as stream:
        return read_json(stream, side, str(path))


def read_json(stream: BinaryIO, side: Side, source: str) -> Table:
    start = stream.read(LONGEST_FIRST_LINE).removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"{") and BETWEEN_LINES.search(start):
        stream.seek(0)
        lines = stream.read().removeprefix(codecs.BOM_UTF8)
        stream = io.BytesIO(b"[%b]" % BETWEEN_LINES.sub(rb"},\1", lines))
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
