"""What LVIS and Open Images say of whole images: which classes were checked for in each."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...dataset import Label
from ..files import LARGEST_TEXT, read_text
from ..options import Side
from ..table import Table, WrittenLabels, flags, identifier, keys, numbered

KEYS = {
    Label.NEGATIVE: "neg_category_ids",
    Label.POSITIVE: "pos_category_ids",
    Label.NOT_EXHAUSTIVE: "not_exhaustive_category_ids",
}
COLUMNS = ("ImageID", "LabelName", "Confidence")


def add_listed_labels(table: Table, images: Sequence[Mapping[str, Any]], categories: Any) -> None:
    """From a COCO data set. What is not whole is left out, and only its protocol refuses."""
    present = [label for label, key in KEYS.items() if any(key in image for image in images)]
    if Label.NEGATIVE not in present or len(present) == 1 or table.images is None:
        return
    table.made_for = "LVIS" if Label.NOT_EXHAUSTIVE in present else "Open Images"
    lists: list[Any] = [image.get(KEYS[label]) for label in present for image in images]
    if not all(isinstance(each, list | tuple) for each in lists):
        return
    list_of = np.arange(len(lists)).repeat(list(map(len, lists)))
    image, locate = list_of % len(images), numbered(table.source, "image")
    table.labels = WrittenLabels(
        keys(table.images.ids, "id", locate).of(image),
        keys(
            list(chain.from_iterable(lists)), "a class of its lists", lambda at: locate(image[at])
        ),
        np.array(present, dtype=np.intp)[list_of // len(images)],
    )
    frequencies = {identifier(each.get("id")): each.get("frequency") for each in categories or ()}
    is_whole = frequencies and all(each in ("r", "c", "f") for each in frequencies.values())
    if is_whole and Label.NOT_EXHAUSTIVE in present:
        table.frequencies = frequencies


def read_labels_file(path: Path, side: Side) -> WrittenLabels:
    """Open Images' CSV file. A Confidence of 1 is a positive label, and 0 a negative one."""
    from .spreadsheet.cells import cells_of_any_length, sheet_of

    def is_header(names: list[str]) -> bool:
        given = set(map(plain, names))
        return given.issuperset(map(plain, COLUMNS)) and "xmin" not in given

    lines = read_text(path, LARGEST_TEXT, side.seen).split("\n")
    needed = f"holds no image labels: its header needs {', '.join(COLUMNS)}, and no box"
    sheet = sheet_of(lines, path, is_header, needed)
    with cells_of_any_length():
        cells = list(chain.from_iterable(sheet.batches()))
    names, locate = list(map(plain, sheet.header)), sheet.locate
    image, name, confidence = (cells[names.index(plain(each)) :: len(names)] for each in COLUMNS)
    stated = keys(confidence, "Confidence", locate)
    is_positive = flags(stated.values, "Confidence", lambda code: locate(stated.first_row(code)))
    return WrittenLabels(
        keys(image, "ImageID", locate),
        keys(name, "LabelName", locate),
        np.where(is_positive[stated.codes], Label.POSITIVE, Label.NEGATIVE),
    )


def plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
