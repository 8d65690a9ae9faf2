"""A text file for each image, plain or YOLO's, and the VOC kit's results file for each class."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from ...dataset import Floats
from ...errors import InputError
from ..names import label_stems
from ..options import Side, option
from ..table import Keys, Listing, Table, keys
from . import yolo
from .decimals import is_number
from .text_rows import TextRows, line_of, read_text_rows, split_rows, wrong_row

# As in comp4_det_test_cat. Some tools add a run's id, or leave out the competition.
RESULTS_NAME = re.compile(
    r"(?:comp\d_(?:.*_)?det_[^_]+|det_(?:train|val|trainval|test))_(.+)", re.I
)


def is_voc_results(path: Path) -> bool:
    return RESULTS_NAME.fullmatch(path.stem) is not None


def read_text_folder(folder: Path, files: list[Path], side: Side) -> Table:
    if side.is_detections and (side.layout == "voc-results" or all(map(is_voc_results, files))):
        return read_voc_results(folder, files, side)
    names_file = next((path for path in files if path.name.lower() == "classes.txt"), None)
    rows = read_text_rows([path for path in files if path is not names_file])
    is_yolo = side.layout == "yolo" or (
        side.layout is None and yolo.is_label_folder(folder, rows, side, names_file)
    )
    classes = yolo.listed_classes(folder, names_file, is_yolo and not side.is_detections)
    if is_yolo:
        table = read_yolo(folder, rows, side, yolo.has_keypoints(folder))
        table.image_folder = yolo.image_folder(folder)
    else:
        table = read_plain(folder, rows, side)
    if all(map(is_number, map(str, table.category.values))):
        table.classes = classes
    return table


def per_image_table(
    folder: Path, rows: TextRows, format: str, names: list[str], box: Floats, layout: str
) -> Table:
    locate = partial(line_of, rows.files, rows.file)
    stems = label_stems(rows.files)
    return Table(
        str(folder),
        format,
        locate,
        Keys(stems, rows.file),
        keys(names, "the class", locate),
        box,
        layout,
        images_by="name",
        images=Listing(stems, [None] * len(stems), is_complete=False),
        files=rows.files,
        warnings=rows.warnings,
    )


def read_plain(folder: Path, rows: TextRows, side: Side) -> Table:
    """class a b c d [difficult], and for detections a confidence before the box or after it."""
    layout = side.named_layout(str(folder)) if rows.lines else side.layout or "xywh"
    lines, is_difficult = rows.lines, None
    if side.is_detections:
        form = "a class, a confidence and the four numbers of a box"
    else:
        form = "a class and the four numbers of a box, with no confidence"
        is_difficult = np.array(
            [line.rstrip().lower().endswith("difficult") for line in lines], bool
        )
        lines = [
            line.rstrip()[: -len("difficult")] if is_marked else line
            for line, is_marked in zip(lines, is_difficult, strict=True)
        ]
    names, values = split_rows(rows, lines, 4 + side.is_detections, form)
    box, score = values, None
    if side.is_detections:
        box, score = box_and_score(values, side.confidence or only_confidence(values, folder))
    table = per_image_table(folder, rows, "text", names, box, layout)
    refuse_extra_numbers(rows, table.category, form)
    table.score, table.is_difficult = score, is_difficult
    return table


def read_yolo(folder: Path, rows: TextRows, side: Side, has_keypoints: bool | None) -> Table:
    confidence = (side.confidence or "last") if side.is_detections else None
    form = "a class number, then cx cy w h or a polygon's points"
    form += ", and a confidence (save_conf=True)" if side.is_detections else ", with no confidence"
    count = 4 + side.is_detections
    names, values = split_rows(rows, rows.lines, count, form)
    if any(len(name.split()) > 1 for name in set(names)):  # some rows hold more than a box
        lines = yolo.box_lines(rows, confidence, has_keypoints, form)
        names, values = split_rows(rows, lines, count, form)
    box, score = box_and_score(values, confidence) if confidence else (values, None)
    table = per_image_table(folder, rows, "YOLO", names, box, "yolo")
    refuse_extra_numbers(rows, table.category, form)
    table.score = score
    return table


def read_voc_results(source: Path, files: list[Path], side: Side) -> Table:
    rows = read_text_rows(files)
    form = "an image, a confidence, and xmin ymin xmax ymax"
    names, values = split_rows(rows, rows.lines, 5, form)
    locate = partial(line_of, files, rows.file)
    image = keys(names, "the image", locate)
    refuse_extra_numbers(rows, image, form)
    classes = [
        named[1] if (named := RESULTS_NAME.fullmatch(path.stem)) else path.stem for path in files
    ]
    if len(set(classes)) < len(classes):
        raise InputError(f"{source} has two results files for one class: keep only one run in it")
    box, score = box_and_score(values, side.confidence or "first")
    return Table(
        str(source),
        "VOC results",
        locate,
        image,
        Keys(list(classes), rows.file),
        box,
        side.layout_that_fits("xyxy", str(source)),
        score,
        images_by="name",
        files=files,
        warnings=rows.warnings,
    )


def box_and_score(values: Floats, confidence: str) -> tuple[Floats, Floats]:
    if confidence == "first":
        return values[:, 1:].copy(), values[:, 0].copy()
    return values[:, :4].copy(), values[:, 4].copy()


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


def refuse_extra_numbers(rows: TextRows, names: Keys, form: str) -> None:
    """A number too many would otherwise pass for the end of a name with spaces."""
    for code, name in enumerate(names.values):
        words = str(name).split()
        if len(words) > 1 and is_number(words[-1]):
            raise wrong_row(rows, int((names.codes == code).argmax()), form)
