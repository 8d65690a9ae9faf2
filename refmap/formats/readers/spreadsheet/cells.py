"""From a spreadsheet's lines to its cells: a few rows at a time, laid end to end."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ....errors import InputError
from .headers import box_roles

if TYPE_CHECKING:
    from _csv import Reader

ROWS_AT_A_TIME = 300  # their cells fit in the processor's cache


def usual_cells(
    body: list[str], delimiter: str, header: list[str], positions: dict[str, int]
) -> Iterator[list[str]]:
    """The quick way. It raises ValueError unless each line is one full row."""
    box_at = positions[box_roles(list(positions))[0]]
    filled = filter(str.strip, body)
    while lines := list(islice(filled, ROWS_AT_A_TIME)):
        rows = np.loadtxt(lines, object, delimiter=delimiter, quotechar='"', comments=None, ndmin=2)
        if rows.shape != (len(lines), len(header)):  # an open quote swallows rows
            raise ValueError("a row of another length")
        boxes = list(map(str.strip, rows[:, box_at].tolist()))
        if "" in boxes or header[box_at].strip() in boxes:
            raise ValueError("an empty row, or the header again")
        if '"' in (text := "\n".join(lines)) and f'{delimiter} "' in text:
            raise ValueError("a quote that numpy would keep as part of its cell")
        yield rows.ravel().tolist()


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
            if cells[0].startswith("#") and len(cells) < width:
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
