"""CSV and TSV with a header, and data frames with the same columns."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .decimals import cells_with_decimal_points
from .headers import (
    CLASS_ROLES,
    IMAGE_ROLES,
    NEEDED,
    is_header,
    positions_of,
)
from .named_columns import table_of
from .options import Side
from .table import Table

DELIMITERS = ",;\t| "
MOST_TITLE_LINES = 50
MOST_COLUMNS = 1000
TEXT_ROLES = (*IMAGE_ROLES, *CLASS_ROLES, "box", "iscrowd", "difficult")


def read_spreadsheet(text: str, side: Side, path: Path) -> Table:
    lines = text.split("\n")
    start, delimiter, header = find_header(lines, path)
    positions = positions_of(header, side, str(path))
    body = lines[start:]

    def locate(row: int) -> str:
        number, _ = next(islice(records(body, delimiter, header, start, path), row, None))
        return f"{path}, line {number}"

    columns = None
    if f'{delimiter} "' not in text:  # numpy would keep such quotes as part of the cell
        columns = clean_columns(body, delimiter, len(header), positions)
    if columns is None:
        rows = [cells for _, cells in records(body, delimiter, header, start, path)]
        columns = {role: [row[at].strip() for row in rows] for role, at in positions.items()}
        numeric = [role for role in columns if role not in TEXT_ROLES]
        cells = cells_with_decimal_points(
            [cell for role in numeric for cell in columns[role]], path
        )
        for at, role in enumerate(numeric):
            columns[role] = [cell or None for cell in cells[at * len(rows) : (at + 1) * len(rows)]]
    return table_of(columns, side, str(path), locate)


def find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The number of its line, the delimiter, and its names. What stands above it is a title."""
    for number, line in enumerate(lines[:MOST_TITLE_LINES], start=1):
        for delimiter in DELIMITERS:
            if line.count(delimiter) < MOST_COLUMNS and len(line) < csv.field_size_limit():
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if is_header(names):
                    return number, delimiter, names
    folder = ", or give the folder if it is one image's file" * (path.suffix.lower() == ".txt")
    raise InputError(f"{path} needs {NEEDED}{folder}")


def clean_columns(
    body: list[str], delimiter: str, width: int, positions: dict[str, int]
) -> dict[str, Any] | None:
    """The usual file, in one call; None for any other."""
    numeric = {at for role, at in positions.items() if role not in TEXT_ROLES}
    kinds = [(str(at), float if at in numeric else object) for at in range(width)]
    count = len(body) - body.count("")
    if not count or not any(map(str.strip, body)):
        return None
    try:
        rows = np.loadtxt(body, kinds, delimiter=delimiter, quotechar='"', comments=None, ndmin=1)
    except ValueError:
        return None
    # An open quote swallows rows, which the count shows.
    return {role: rows[str(at)] for role, at in positions.items()} if len(rows) == count else None


def records(
    body: list[str], delimiter: str, header: list[str], start: int, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, without empty rows, comments or repeats of the header."""
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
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
                    f"header has {width}: complete it, or quote any cell that holds {delimiter!r}"
                )
            yield start + reader.line_num, cells + [""] * (width - len(cells))
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + reader.line_num}: {error}: check its quotes"
        ) from None


def read_frame(frame: dict[Any, list[Any]], side: Side, source: str) -> Table:
    if not is_header(list(frame)):
        raise InputError(f"{source} needs {NEEDED}")
    values = list(frame.values())
    columns = {role: values[at] for role, at in positions_of(list(frame), side, source).items()}
    return table_of(columns, side, source, lambda row: f"{source}, row {row + 1}")
