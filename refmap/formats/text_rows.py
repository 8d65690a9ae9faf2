"""Folders of text files whose rows are a name followed by numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..dataset import Floats, Integers
from ..errors import InputError
from .decimals import is_number, with_decimal_points
from .files import read_text
from .table import brief

SEPARATORS = re.compile(r"[,;|]")


@dataclass(frozen=True, eq=False)
class TextRows:
    files: list[Path]
    file: Integers  # of each row
    lines: list[str]
    warnings: list[str]


def read_text_rows(files: list[Path]) -> TextRows:
    lines: list[str] = []
    counts = []
    warnings: list[str] = []
    for path in files:
        rows = list(filter(str.strip, data_lines(path, warnings)))
        counts.append(len(rows))
        lines += rows
    return TextRows(files, np.arange(len(files)).repeat(counts), lines, warnings[:1])


def line_of(files: list[Path], file: Integers, row: int) -> str:
    """Line numbers are needed only for a refusal, so the file is read again for them."""
    path = files[file[row]]
    numbered = [number for number, line in enumerate(data_lines(path, []), 1) if line.strip()]
    return f"{path}, line {numbered[row - file.searchsorted(file[row])]}"


def data_lines(path: Path, warnings: list[str]) -> list[str]:
    """Every line, with spaces between its fields. A comment, a title or a header is left empty."""
    text = read_text(path)
    if "#" in text:
        text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    if '"' in text:
        text = text.replace('"', "")
    if "," in text or ";" in text or "|" in text:
        last_line = text.rstrip(", \t\n").rpartition("\n")[2]
        if sum(not field.endswith(",") for field in re.findall(r"[^\s;|]+", last_line)) >= 5:
            text = with_decimal_points(text, path)  # the fields are apart without the commas
        text = SEPARATORS.sub(" ", text)
    lines = text.split("\n")
    for index, line in enumerate(lines):
        count = sum(map(is_number, line.split(None, 40)))
        if count > 1:
            return [""] * index + lines[index:] if index else lines
        if count:
            warnings.append(f"{path}, line {index + 1}: {brief(line)} was skipped as a title")
    if text.strip():
        raise InputError(f"{path} has no row of a class and a box: move it out of the folder")
    return []


def regular_rows(lines: Sequence[str], count: int) -> tuple[list[str], Floats] | None:
    """The usual rows, of one word and `count` numbers, in one call; None for any others."""
    if not lines:
        return [], np.empty((0, count))
    if not all(map(str.strip, lines)):  # numpy would skip such a row, and misplace all the rest
        return None
    try:
        rows = np.loadtxt(
            lines, [("name", object), ("values", float, count)], comments=None, ndmin=1
        )
    except ValueError:
        return None
    return rows["name"].tolist(), rows["values"].copy()


def split_rows(
    rows: TextRows, lines: Sequence[str], count: int, form: str
) -> tuple[list[str], Floats]:
    """Each line's last numbers, and what comes before them: a name may have spaces in it."""
    if regular := regular_rows(lines, count):
        return regular
    try:
        heads = [line.rsplit(None, count)[-count - 1] for line in lines]
        return heads, np.loadtxt(lines, usecols=range(-count, 0), comments=None, ndmin=2)
    except (IndexError, ValueError):
        for row, line in enumerate(lines):
            fields = line.split()
            if len(fields) <= count or not all(map(is_number, fields[-count:])):
                raise wrong_row(rows, row, form) from None
        raise InputError(f"{rows.files[0].parent}: each row must be {form}") from None


def wrong_row(rows: TextRows, row: int, form: str) -> InputError:
    line = " ".join(rows.lines[row].split())
    return InputError(f"{line_of(rows.files, rows.file, row)}: {brief(line)} must be {form}")
