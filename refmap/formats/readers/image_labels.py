"""What LVIS and Open Images say of whole images: which classes were checked for in each."""

import csv
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...dataset import Label
from ...errors import InputError
from ..files import LARGEST_TEXT, read_text
from ..options import Side
from ..table import Keys, Table, WrittenLabels, flags, identifier, keys, numbered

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
    lines = read_text(path, LARGEST_TEXT, side.seen).split("\n")
    delimiter = max(",;\t", key=lines[0].count)
    try:
        header, *rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from None
    names = [name.strip().lower() for name in header]
    if not {each.lower() for each in COLUMNS} <= set(names) or "xmin" in names:
        raise InputError(
            f"{path} holds no image labels: its header needs {', '.join(COLUMNS)}, and no box"
        )
    filled = [at for at, row in enumerate(rows) if any(row)]

    def locate(row: int) -> str:
        return f"{path}, line {filled[row] + 2}"

    for row, at in enumerate(filled):
        if len(rows[at]) != len(header):
            raise InputError(f"{locate(row)}: it must have {len(header)} cells, as the header has")
    positions = [names.index(each.lower()) for each in COLUMNS]
    image, name, confidence = ([rows[at][column] for at in filled] for column in positions)
    stated = keys(confidence, "Confidence", locate)
    is_positive = flags(stated.values, "Confidence", lambda code: locate(first_row(stated, code)))
    return WrittenLabels(
        keys(image, "ImageID", locate),
        keys(name, "LabelName", locate),
        np.where(is_positive[stated.codes], Label.POSITIVE, Label.NEGATIVE),
    )


def first_row(column: Keys, code: int) -> int:
    return int((column.codes == code).argmax())
