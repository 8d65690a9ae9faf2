"""DOTA's files: a file of labels for each image, and a file of results for each class."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..files import LARGEST_TEXT, read_text
from ..names import label_stems
from ..options import SWAPPED, Side
from ..table import Keys, Listing, Table, keys
from .decimals import is_number, numbers_in
from .rotated import refuse_rotated
from .text_rows import TextRows, wrong_row
from .voc_results import read_class_files

RESULTS_NAME = re.compile(r"task1_(.+)", re.IGNORECASE)
HEADER = re.compile(r"\s*(imagesource|gsd|acquisition dates?)\s*:|\s*#|\s*$", re.IGNORECASE)
MOST_TRIED = 20  # files, for one that is not empty


def are_dota_files(files: list[Path], side: Side) -> bool:
    if all(RESULTS_NAME.fullmatch(path.stem) for path in files):
        return True
    if side.is_detections and side.iou_type.is_oriented and side.layout == "voc-results":
        return True
    texts = (read_text(path).strip() for path in islice(files, MOST_TRIED))
    first_line = next(filter(None, texts), "").partition("\n")[0]
    fields = first_line.split()
    if len(fields) in (9, 10) and all(map(is_number, fields[:8])):
        is_in_pixels = side.iou_type.is_oriented and max(map(float, fields[1:8])) > 2
        return not is_number(fields[8]) or (is_in_pixels and not side.is_detections)
    return first_line.lower().startswith(("imagesource:", "gsd:"))


def read_dota(source: Path, files: list[Path], side: Side) -> Table:
    are_results = side.layout == "voc-results" or RESULTS_NAME.fullmatch(files[0].stem) is not None
    if not side.iou_type.is_oriented:
        refuse_rotated(str(source), "they are DOTA's", "; DOTA's own metric is --protocol dota")
    if are_results and not side.is_detections:
        raise InputError(f"{source} holds DOTA's results: {SWAPPED}")
    if side.is_detections and not are_results:
        raise InputError(
            f"{source} holds DOTA's labels, which have no scores: results go in a file for each "
            f"class, named Task1_CLASS.txt; {SWAPPED}"
        )
    return read_results(source, files, side) if are_results else read_labels(source, files, side)


def read_labels(folder: Path, files: list[Path], side: Side) -> Table:
    found = [
        (at, number, line)
        for at, path in enumerate(files)
        for number, line in enumerate(read_text(path, LARGEST_TEXT, side.seen).split("\n"), start=1)
        if not HEADER.match(line)
    ]
    file, line_numbers = (np.array([each[at] for each in found], dtype=np.intp) for at in (0, 1))
    rows = TextRows(files, file, line_numbers, [each[2] for each in found], [])
    fields = [line.split() for line in rows.lines]
    written = "\n".join(number for each in fields for number in each[:8])
    corners = numbers_in(written) if fields else np.zeros(0)
    if corners is None or not all(map(has_class_and_flag, fields)):
        is_right = (has_class_and_flag(each) and all(map(is_number, each[:8])) for each in fields)
        row = next((at for at, it_is in enumerate(is_right) if not it_is), 0)
        raise wrong_row(rows, row, "x1 y1 x2 y2 x3 y3 x4 y4, a class, and perhaps a whole number")
    stems = label_stems(files, folder)
    return Table(
        str(folder),
        "DOTA",
        rows.locate,
        Keys(stems, file),
        keys([each[8] for each in fields], "the class", rows.locate),
        np.zeros((len(fields), 4)),
        "xywh",
        is_difficult=np.array([len(each) == 10 and int(each[9]) != 0 for each in fields], bool),
        shape=corners.reshape(-1, 8),
        images_by="name",
        # Every image has a file. So a name that has none is a fault, such as that of a tile.
        images=Listing(stems, [None] * len(stems)),
        made_for="DOTA",
    )


def has_class_and_flag(fields: list[str]) -> bool:
    return len(fields) == 9 or (
        len(fields) == 10 and bool(re.fullmatch(r"-?[0-9]{1,9}", fields[9]))
    )


def read_results(source: Path, files: list[Path], side: Side) -> Table:
    classes = [each[1] if (each := RESULTS_NAME.fullmatch(p.stem)) else p.stem for p in files]
    table = read_class_files(source, files, classes, side, "x1 y1 x2 y2 x3 y3 x4 y4")
    score, corners = table.box[:, 0].copy(), table.box[:, 1:]
    box = np.zeros((len(score), 4))
    return replace(table, format="DOTA results", box=box, score=score, shape=corners)
