"""One reader a format, each giving a Table; here, which of them an input needs."""

import codecs
import os
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..files import LARGEST_JSON, LARGEST_TEXT, as_path, opened, suffix_of, text_of
from ..options import Side
from ..table import Table
from .class_names import Description
from .json_file import read_json
from .memory import read_memory
from .other_formats import READ_FORMATS

SPREADSHEETS = (".csv", ".tsv", ".tab")


def read_side(given: Any, side: Side, described: Description) -> Table:
    if not isinstance(given, str | os.PathLike):
        table = read_memory(given, side, f"the {side.name}")
    elif os.path.isdir(path := as_path(given, f"the {side.name}")):  # noqa: PTH112 (never raises)
        from .folders import read_folder

        table = read_folder(path, side, described)
    else:
        table = read_file(path, side)
    if side.iou_type.shapes and table.shape is None and table.shapes_in is None:
        raise InputError(
            f"{table.source} is read as {table.format}, which gives only boxes: "
            f"{side.iou_type.name} needs COCO's format, YOLO's, or a dict for each image"
        )
    if side.iou_type.is_oriented:
        from .oriented import with_corners

        return with_corners(table, side)
    return table


def read_file(path: Path, side: Side) -> Table:
    suffix = suffix_of(path)
    if suffix == ".xml":
        from .voc_xml import read_voc_xml

        return read_voc_xml(path, [path], side)
    if suffix == ".txt" and side.is_detections:
        from .dota import RESULTS_NAME, read_dota
        from .voc_results import is_named_as_results, read_voc_results

        if RESULTS_NAME.fullmatch(path.stem):
            return read_dota(path, [path], side)
        if side.layout == "voc-results" or is_named_as_results(path):
            return read_voc_results(path, [path], side)
    is_text = suffix in (".txt", *SPREADSHEETS)
    with opened(path, LARGEST_TEXT if is_text else LARGEST_JSON, side.seen) as stream:
        start = stream.read(4096).removeprefix(codecs.BOM_UTF8).lstrip()
        stream.seek(0)
        if start.startswith((b"[", b"{")) and suffix not in SPREADSHEETS:
            return read_json(stream, side, str(path))
        if not start and suffix in (".jsonl", ".ndjson") and side.is_detections:
            return read_memory([], side, str(path))
        if not start and not is_text:
            raise InputError(f"{path} is empty: a JSON file with no records holds []")
        if is_text or not (suffix or path.is_file()):
            from .spreadsheet import read_spreadsheet

            return read_spreadsheet(text_of(stream, path), side, path)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8")
    if suffix == ".json":
        raise InputError(f"{path} is not valid JSON: it must begin with [ or {{")
    if suffix in (".yaml", ".yml"):
        raise InputError(f"{path} holds no labels: give a split's folder, such as labels/val")
    raise InputError(f"{path} is not JSON, CSV or VOC XML: {READ_FORMATS}")
