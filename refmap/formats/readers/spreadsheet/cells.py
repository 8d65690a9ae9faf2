"""From a spreadsheet's lines to its cells: a few rows at a time, laid end to end."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ....errors import InputError
from ...files import LARGEST_TEXT
from ...table import brief

DELIMITERS = ",;\t| "
MOST_TITLE_LINES = 50
MOST_COLUMNS = 1000
ROWS_AT_A_TIME = 300  # their cells fit in the processor's cache


@contextmanager
def cells_of_any_length() -> Iterator[None]:
    """A column that is not read may hold a mask."""
    before = csv.field_size_limit(LARGEST_TEXT)
    try:
        yield
    finally:
        csv.field_size_limit(before)


@dataclass(eq=False)
class Sheet:
    path: Path
    lines: list[str]
    delimiter: str
    header: list[str]
    header_line: int  # from 1
    line: int = 0  # on which the latest row ended

    def rows(self) -> Iterator[list[str]]:
        """As wide as the header, without empty ones, comments or repeats of the header."""
        header, width, start = self.header, len(self.header), self.header_line
        reader = csv.reader(self.lines[start:], delimiter=self.delimiter, skipinitialspace=True)
        self.line = start
        for cells in reader:
            self.line += 1
            if self.line < start + reader.line_num:
                self.check_quotes(start + reader.line_num)
            if len(cells) == width and cells[0].lstrip()[:1] not in ("", "#") and cells != header:
                yield cells
            elif not any(map(str.strip, cells)) or cells == header:
                continue
            elif not cells[0].startswith("# " if len(cells) == width else "#"):  # see left_out.py
                yield self.as_wide_as_the_header(cells)

    def check_quotes(self, last_line: int) -> None:
        """Of a row of several lines: a quote that was left open would swallow the rows after it."""
        lines = self.lines[self.line - 1 : last_line]
        try:
            next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(f"{self.path}, line {self.line}: {error}: check its quotes") from None
        self.line = last_line

    def as_wide_as_the_header(self, cells: list[str]) -> list[str]:
        width = len(self.header)
        if len(cells) < 3 or any(map(str.strip, cells[width:])):
            raise InputError(
                f"{self.path}, line {self.line}: it has {len(cells)} cells, and the header has "
                f"{width}: complete it, or quote any cell that holds {self.delimiter!r}"
            )
        return (cells + [""] * width)[:width]

    def batches(self) -> Iterator[list[str]]:
        rows = self.rows()
        while cells := list(chain.from_iterable(islice(rows, ROWS_AT_A_TIME))):
            yield cells

    def locate(self, row: int) -> str:
        with cells_of_any_length():
            next(islice(self.rows(), row, None))
        return f"{self.path}, line {self.line}"


def sheet_of(
    lines: list[str], path: Path, is_header: Callable[[list[str]], bool], if_none: str
) -> Sheet:
    """Finds its header and its delimiter. What stands above the header is a title."""
    for number, line in enumerate(lines[:MOST_TITLE_LINES], start=1):
        for delimiter in DELIMITERS:
            if line.count(delimiter) < MOST_COLUMNS and len(line) < csv.field_size_limit():
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if is_header(names):
                    return Sheet(path, lines, delimiter, names, number)
    raise InputError(f"{path} {if_none}; it begins with {brief(lines[0])}")
