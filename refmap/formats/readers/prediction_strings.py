"""Predictions as the Open Images Challenge took them: one row an image, with a PredictionString."""

import re
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..options import SWAPPED, Side
from ..table import Table, keys, numbers

FORM = "LabelName Confidence XMin YMin XMax YMax, again and again"


def read_prediction_strings(lines: list[str], side: Side, path: Path) -> Table:
    if not side.is_detections:
        raise InputError(f"{path} holds predictions: {SWAPPED}")
    images, line_numbers, fields = [], [], []
    for number, line in enumerate(lines[1:], start=2):
        image, *rest = re.split("[,;\t]", line.replace('"', ""))
        words = " ".join(rest).split()
        # Other contests use this header for other numbers, so each label must be Open Images' own.
        if len(rest) > 1 or len(words) % 6 or not all(each[0] == "/" for each in words[::6]):
            raise InputError(
                f"{path}, line {number}: it must be an image, and then {FORM}; a PredictionString "
                "is read only in that form, Open Images': else write a row for each detection"
            )
        images += [image] * (len(words) // 6)
        line_numbers += [number] * (len(words) // 6)
        fields += words

    def locate(row: int) -> str:
        return f"{path}, line {line_numbers[row]}"

    score, *box = (
        numbers(fields[at::6], FORM.split()[at].strip(","), locate) for at in range(1, 6)
    )
    return Table(
        str(path),
        "CSV",
        locate,
        keys(images, "the image", locate),
        keys(fields[::6], "the label", locate),
        np.column_stack(box),
        side.layout_that_fits("xyxy", str(path)),
        score,
        layout_from="names",
    )
