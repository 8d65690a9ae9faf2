"""A text file for each image, plain or YOLO's."""

from pathlib import Path

import numpy as np

from ...dataset import Floats
from ...errors import InputError
from ..files import read_text
from ..options import SWAPPED, Side, option
from ..table import Table
from .class_names import Description
from .decimals import is_number
from .other_formats import refuse_other_text
from .text_rows import (
    TextRows,
    box_and_score,
    per_image_table,
    read_text_rows,
    refuse_extra_numbers,
    split_rows,
)
from .yolo import begin_as_yolo_rows, places, read_yolo


def read_text_folder(folder: Path, files: list[Path], side: Side, given: Description) -> Table:
    """`given` is what the caller, or else the ground truth, says of the data set."""
    labels = [path for path in files if path.suffix.lower() == ".txt"]
    rows = read_text_rows([path for path in labels if path.name.lower() != "classes.txt"], side)
    own = Description()
    if begin_as_yolo_rows(rows) or len(rows.files) < len(labels) or side.layout == "yolo":
        own = (
            given
            if given.is_yaml and not side.is_detections
            else places.description_of(folder, files)
        )
    is_labels = (
        side.iou_type.is_oriented
        or places.is_place_of_labels(folder)
        or (any(own) and not side.is_detections)
    )
    if side.layout == "yolo" or (side.layout is None and is_labels and begin_as_yolo_rows(rows)):
        described = Description(None, given.skeleton or own.skeleton, given.is_yaml or own.is_yaml)
        table = read_yolo(folder, rows, side, described)
    else:
        table = read_plain(folder, rows, side)
    if table.is_normalised and not side.is_detections:
        table.image_folder = places.picture_folder(folder)
    # Predictions are often kept inside a data set, whose YAML does not speak for the model.
    is_named = not (side.is_detections and own.is_yaml)
    if is_named and all(map(is_number, map(str, table.category.values))):
        table.classes = own.classes
    return table


def read_plain(folder: Path, rows: TextRows, side: Side) -> Table:
    """class a b c d [difficult], and for detections a confidence before the box or after it."""
    if rows.lines and len(rows.lines[0].split()) > 8:  # its commas tell, so it is read again
        path = rows.files[rows.file[0]]
        refuse_other_text(path, read_text(path).partition("\n")[0])
    layout = side.named_layout(str(folder)) if rows.lines else side.layout or "xywh"
    lines, is_difficult = rows.lines, None
    if side.is_detections:
        form = f"a class, a confidence and the four numbers of a box; {SWAPPED}"
    else:
        form = f"a class and the four numbers of a box, with no confidence; {SWAPPED}"
        is_difficult = np.array(
            [line.rstrip().lower().endswith("difficult") for line in lines], bool
        )
        lines = [
            line.rstrip()[: -len("difficult")] if is_marked else line
            for line, is_marked in zip(lines, is_difficult, strict=True)
        ]
    names, values = split_rows(rows, lines, 4 + side.is_detections, form)
    box, score, confidence = values, None, None
    if side.is_detections:
        confidence = side.confidence or only_confidence(values, folder)
        box, score = box_and_score(values, confidence)
    table = per_image_table(folder, rows, "text", names, box, layout)
    refuse_extra_numbers(rows, table.category, form)
    table.score, table.is_difficult, table.confidence = score, is_difficult, confidence
    table.first_cell = "class"
    return table


def only_confidence(values: Floats, folder: Path) -> str:
    """The one end of the rows that holds fractions, where the other goes past 1."""
    if not len(values) or not np.isfinite(values).all():  # refused later, with its line
        return "first"
    first, last = values[:, 0], values[:, 4]
    for name, column, other in (("first", first, last), ("last", last, first)):
        is_like_scores = (column % 1).any() or (column == 1).all()
        if is_like_scores and 0 <= column.min() <= column.max() <= 1 < other.max():
            return name
    raise InputError(
        f"{folder}: the confidence could come before the box or after it: set "
        f"{option('confidence')} to first or last"
    )
