"""Folders of text files whose rows are a name followed by numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, repeat
from pathlib import Path

import numpy as np

from ...dataset import Floats, Integers
from ...errors import InputError
from ..files import LARGEST_TEXT, read_text
from ..names import label_stems
from ..options import Side
from ..table import Keys, Listing, Table, brief, keys
from .decimals import is_number, numbers_in, with_decimal_points

SEPARATORS = re.compile(r"[,;|]")
QUOTED = re.compile(r'(?<![^\s,;|])"([^"\n]*)"(?![^\s,;|])')  # but not the inches in bolt 1/2"
# A line such as "#2 plastic 0.9 10 10 50 50" may be a row. The join decides: see left_out.py.
COMMENT = re.compile(
    r"(?m)^[ \t]*#(?![^\s#].*(?:[ \t,;|][-+.0-9eE]{1,40}){4}(?: difficult)?\s*$).*"
)
ROWS_AT_A_TIME = 500  # their fields fit in the processor's cache


@dataclass(frozen=True, eq=False)
class TextRows:
    files: list[Path]
    file: Integers  # of each row
    line_numbers: Integers
    lines: list[str]
    warnings: list[str]

    def locate(self, row: int) -> str:
        return f"{self.files[self.file[row]]}, line {self.line_numbers[row]}"

    def without_comments(self) -> "TextRows":
        """For rows that begin with a number."""
        if "#" not in "".join(self.lines):
            return self
        is_row = np.array([not line.lstrip().startswith("#") for line in self.lines])
        lines = list(compress(self.lines, is_row))
        return replace(
            self, file=self.file[is_row], line_numbers=self.line_numbers[is_row], lines=lines
        )


def read_text_rows(files: list[Path], side: Side) -> TextRows:
    warnings: list[str] = []
    by_file = [data_lines(path, side, warnings) for path in files]
    counts = np.array(list(map(len, by_file)), dtype=np.intp)
    lines = list(chain.from_iterable(by_file))
    is_row = np.fromiter(map(bool, map(str.strip, lines)), bool, len(lines))
    file = np.arange(len(files)).repeat(counts)[is_row]
    line_numbers = is_row.nonzero()[0] - (counts.cumsum() - counts)[file] + 1
    return TextRows(files, file, line_numbers, list(compress(lines, is_row.tolist())), warnings[:1])


def data_lines(path: Path, side: Side, warnings: list[str]) -> list[str]:
    """Every line, with spaces between its fields. A comment, a title or a header is left empty."""
    text = read_text(path, LARGEST_TEXT, side.seen)
    if "#" in text:
        text = COMMENT.sub("", text)
    if '"' in text:
        text = QUOTED.sub(r"\1", text)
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


def split_numbers(rows: TextRows, form: str) -> tuple[list[str], Floats, Integers]:
    """Each line's first word, all the numbers after those, and how many each line has."""
    names: list[str] = []
    counts: list[int] = []
    values = [np.zeros(0)]
    for start in range(0, len(rows.lines), ROWS_AT_A_TIME):
        some = list(map(str.split, rows.lines[start : start + ROWS_AT_A_TIME]))
        names += map(list.pop, some, repeat(0))
        counts += map(len, some)
        numbers = numbers_in("\n".join(chain.from_iterable(some)))
        if numbers is None or min(counts[start:]) < 4:
            is_right = (len(fields) >= 4 and all(map(is_number, fields)) for fields in some)
            raise wrong_row(
                rows, start + next((at for at, it in enumerate(is_right) if not it), 0), form
            )
        values.append(numbers)
    return names, np.concatenate(values), np.array(counts, dtype=np.intp)


def ends_in_numbers(line: str, count: int) -> bool:
    fields = line.split()
    return len(fields) > count and all(map(is_number, fields[-count:]))


def wrong_row(rows: TextRows, row: int, form: str) -> InputError:
    line = " ".join(rows.lines[row].split())
    return InputError(f"{rows.locate(row)}: {brief(line)} must be {form}")


def refuse_extra_numbers(rows: TextRows, names: Keys, form: str) -> None:
    """A number too many would otherwise pass for the end of a name with spaces."""
    for code, name in enumerate(names.values):
        words = str(name).split()
        if len(words) > 1 and is_number(words[-1]):
            raise wrong_row(rows, names.first_row(code), form)


def box_and_score(values: Floats, confidence: str) -> tuple[Floats, Floats]:
    if confidence == "first":
        return values[:, 1:].copy(), values[:, 0].copy()
    return values[:, :4].copy(), values[:, 4].copy()


def per_image_table(
    folder: Path, rows: TextRows, format: str, names: list[str], box: Floats, layout: str
) -> Table:
    stems = label_stems(rows.files, folder)
    return Table(
        str(folder),
        format,
        rows.locate,
        Keys(stems, rows.file),
        keys(names, "the class", rows.locate),
        box,
        layout,
        images_by="name",
        images=Listing(stems, [None] * len(stems), is_complete=False),
        warnings=rows.warnings,
    )
