"""Folders of text files whose rows are a name followed by numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from ...dataset import Floats, Integers
from ...errors import InputError
from ..files import read_text
from ..table import brief
from .decimals import is_number, numbers_in, with_decimal_points

SEPARATORS = re.compile(r"[,;|]")
ROWS_AT_A_TIME = 500  # their fields fit in the processor's cache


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
            [text] = with_decimal_points([text], path)  # the fields are apart without the commas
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


def split_rows(
    rows: TextRows, lines: Sequence[str], count: int, form: str
) -> tuple[list[str], Floats]:
    """Each line's last numbers, and what comes before them: a name may have spaces in it."""
    names: list[str] = []
    values = np.empty((len(lines), count))
    for start in range(0, len(lines), ROWS_AT_A_TIME):
        some = lines[start : start + ROWS_AT_A_TIME]
        fields = list(chain.from_iterable(map(str.rsplit, some, repeat(None), repeat(count))))
        is_whole = len(fields) == len(some) * (1 + count)
        names += fields[:: 1 + count]
        del fields[:: 1 + count]
        numbers = numbers_in("\n".join(fields)) if is_whole else None
        if numbers is None:
            wrong = (row for row, line in enumerate(some) if not ends_in_numbers(line, count))
            raise wrong_row(rows, start + next(wrong, 0), form)
        values[start : start + len(some)] = numbers.reshape(-1, count)
    return names, values


def ends_in_numbers(line: str, count: int) -> bool:
    fields = line.split()
    return len(fields) > count and all(map(is_number, fields[-count:]))


def wrong_row(rows: TextRows, row: int, form: str) -> InputError:
    line = " ".join(rows.lines[row].split())
    return InputError(f"{line_of(rows.files, rows.file, row)}: {brief(line)} must be {form}")
