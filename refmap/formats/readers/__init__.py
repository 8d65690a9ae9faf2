"""One reader a format, each giving a Table; here, which of them an input needs."""

import codecs
import os
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ..files import LARGEST_JSON, LARGEST_TEXT, as_path, files_in, opened, text_of
from ..options import Side
from ..table import Table
from .json_file import read_json
from .memory import read_memory

SPREADSHEETS = (".csv", ".tsv", ".tab")


class Origin(NamedTuple):
    source: str
    format: str
    layout: str
    files: list[Path]  # none for data in memory


def read_side(given: Any, side: Side) -> Table:
    if not isinstance(given, str | os.PathLike):
        table = read_memory(given, side, f"the {side.name}")
    else:
        path = as_path(given, f"the {side.name}")
        table = (read_folder if os.path.isdir(path) else read_file)(path, side)  # noqa: PTH112
    if side.iou_type.shapes and table.shape is None:
        raise InputError(
            f"{table.source} is read as {table.format}, which gives only boxes: "
            f"{side.iou_type.name} needs COCO's format, or a dict for each image"
        )
    return table


def read_file(path: Path, side: Side) -> Table:
    suffix = path.suffix.lower()
    if suffix == ".xml":
        from .voc_xml import read_voc_xml

        return read_voc_xml(path, [path], side)
    if suffix == ".txt" and side.is_detections:
        from .text_folder import is_voc_results, read_voc_results

        if side.layout == "voc-results" or is_voc_results(path):
            return read_voc_results(path, [path], side)
    with opened(
        path, LARGEST_TEXT if suffix in (".txt", *SPREADSHEETS) else LARGEST_JSON
    ) as stream:
        start = stream.read(4096).removeprefix(codecs.BOM_UTF8).lstrip()
        stream.seek(0)
        if start.startswith((b"[", b"{")) and suffix not in SPREADSHEETS:
            table = read_json(stream, side, str(path))
        elif suffix in (".txt", *SPREADSHEETS) or not (suffix or path.is_file()):
            from .spreadsheet import read_spreadsheet

            table = read_spreadsheet(text_of(stream, path), side, path)
        elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{path} is not UTF-8 text: save it as UTF-8")
        elif not start:
            raise InputError(f"{path} is empty: a JSON file with no records holds []")
        elif suffix == ".json":
            raise InputError(f"{path} is not valid JSON: it must begin with [ or {{")
        else:
            raise InputError(
                f"{path} is not JSON, CSV or VOC XML: give such a file, or a folder of label files"
            )
    table.files = [path]
    return table


def read_folder(folder: Path, side: Side) -> Table:
    from .text_folder import read_text_folder
    from .voc_xml import read_voc_xml

    files = files_in(folder)
    xml, text = ([path for path in files if path.suffix.lower() == end] for end in (".xml", ".txt"))
    if xml and not (text and (side.is_detections or side.layout == "yolo")):
        return read_voc_xml(folder, xml, side)
    if text:
        return read_text_folder(folder, text, side)
    if side.is_detections and not files and not any(map(Path.is_dir, folder.iterdir())):
        return read_memory([], side, str(folder))  # nothing was detected
    raise InputError(
        f"{folder} holds no .xml or .txt file: give the folder that holds the label files "
        "themselves, or one JSON or CSV file"
    )
