"""From a spreadsheet's lines to its cells: a few rows at a time, laid end to end."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from ....errors import InputError
from ...files import LARGEST_TEXT
from .headers import box_roles

if TYPE_CHECKING:
    from _csv import Reader

ROWS_AT_A_TIME = 300  # their cells fit in the processor's cache


def usual_cells(
    body: list[str], delimiter: str, header: list[str], positions: dict[str, int]
) -> Iterator[list[str]]:
    """With no step for each row. It raises ValueError unless each line is one full row."""
    box_at = positions[box_roles(list(positions))[0]]
    filled = filter(str.strip, body)
    while lines := list(islice(filled, ROWS_AT_A_TIME)):
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        if len(rows) < len(lines) or set(map(len, rows)) != {len(header)}:
            raise ValueError("a row of another length, or an open quote that swallows rows")
        cells = list(chain.from_iterable(rows))
        boxes = list(map(str.strip, cells[box_at :: len(header)]))
        if "" in boxes or header[box_at].strip() in boxes or "# " in "".join(cells[:: len(header)]):
            raise ValueError("an empty row, the header again, or a comment")
        yield cells


@contextmanager
def cells_of_any_length() -> Iterator[None]:
    """A column that is not read may hold a mask."""
    before = csv.field_size_limit(LARGEST_TEXT)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def cells_of(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    while cells := list(chain.from_iterable(islice(rows, ROWS_AT_A_TIME))):
        yield cells


def reader_of(lines: list[str], delimiter: str) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def records(reader: "Reader", header: list[str], start: int, path: Path) -> Iterator[list[str]]:
    """Rows as wide as the header, without empty ones, comments or repeats of the header."""
    width = len(header)
    try:
        for cells in reader:
            if not any(map(str.strip, cells)) or cells == header:
                continue
            if cells[0].startswith("# " if len(cells) == width else "#"):  # see left_out.py
                continue
            if len(cells) < 3 or any(map(str.strip, cells[width:])):
                raise InputError(
                    f"{path}, line {start + reader.line_num}: it has {len(cells)} cells, and the "
                    f"header has {width}: complete it, or quote any cell that holds "
                    f"{reader.dialect.delimiter!r}"
                )
            yield cells if len(cells) == width else (cells + [""] * width)[:width]
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + reader.line_num}: {error}: check its quotes"
        ) from None
