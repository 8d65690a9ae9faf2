"""CSV and TSV with a header, and data frames with the same columns."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ....dataset import Floats
from ....errors import InputError
from ...options import Side
from ...table import Table, numbered
from ..decimals import numbers_in, with_decimal_points
from .cells import cells_of, reader_of, records, usual_cells
from .headers import (
    CLASS_ROLES,
    IMAGE_ROLES,
    NEEDED,
    is_header,
    positions_of,
)
from .named_columns import table_of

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
        reader = reader_of(body, delimiter)
        next(islice(records(reader, header, start, path), row, None))
        return f"{path}, line {start + reader.line_num}"

    width = len(header)
    try:
        cells = usual_cells(body, delimiter, header, positions)
        columns = columns_of(cells, width, positions, path)
    except ValueError:
        cells = cells_of(records(reader_of(body, delimiter), header, start, path))
        columns = columns_of(cells, width, positions, path)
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


def columns_of(
    batches: Iterator[list[str]], width: int, positions: dict[str, int], path: Path
) -> dict[str, Any]:
    """An array for each column that is all numbers, and the cells of any other."""
    texts: dict[str, list[str]] = {role: [] for role in positions if role in TEXT_ROLES}
    numeric = [role for role in positions if role not in TEXT_ROLES]
    written = []  # kept as text until the end, since only the whole file shows what commas mean
    one_copy_of = dict[str, str]().setdefault  # a name is repeated in many rows
    for cells in batches:
        for role, column in texts.items():
            some = cells[positions[role] :: width]
            column += some if role == "box" else map(one_copy_of, some, some)
        written += ["\n".join(cells[positions[role] :: width]) for role in numeric]
    written = with_decimal_points(written, path)
    return texts | {
        role: numbers_or_cells(written[at :: len(numeric)]) for at, role in enumerate(numeric)
    }


def numbers_or_cells(parts: list[str]) -> Floats | list[str | None]:
    numbers = [values for values in map(numbers_in, parts) if values is not None]
    if parts and len(numbers) == len(parts):
        return np.concatenate(numbers)
    return [cell.strip() or None for part in parts for cell in part.split("\n")]


def read_frame(frame: Any, side: Side, source: str) -> Table:
    """Of pandas or polars."""
    names = list(frame.columns)
    if not is_header(names):
        raise InputError(f"{source} needs {NEEDED}")
    positions = positions_of(names, side, source)
    columns = {role: values_of(frame[names[at]]) for role, at in positions.items()}
    return table_of(columns, side, source, numbered(source, "row"))


def values_of(series: Any) -> list[Any]:
    """With None for what is missing, which pandas spells in several ways."""
    if getattr(series, "hasnans", False):
        series = series.astype(object).where(series.notna(), None)
    values: list[Any] = series.to_list()
    return values
