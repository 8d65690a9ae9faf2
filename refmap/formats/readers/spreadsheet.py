"""CSV and TSV with a header, and data frames with the same columns."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import InputError
from ..options import Side
from ..table import Table, numbered
from .decimals import cells_with_decimal_points, numbers_in
from .headers import (
    CLASS_ROLES,
    IMAGE_ROLES,
    NEEDED,
    is_header,
    positions_of,
)
from .named_columns import table_of

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = ",;\t| "
MOST_TITLE_LINES = 50
MOST_COLUMNS = 1000
ROWS_AT_A_TIME = 300  # their cells fit in the processor's cache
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

    rows = records(reader_of(body, delimiter), header, start, path)
    return table_of(columns_of(rows, len(header), positions, path), side, str(path), locate)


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
    rows: Iterator[list[str]], width: int, positions: dict[str, int], path: Path
) -> dict[str, Any]:
    """An array for each column that is all numbers, and the cells of any other."""
    columns: dict[str, Any] = {role: [] for role in positions if role in TEXT_ROLES}
    # Kept as text until the end, since only the whole file shows what its commas mean.
    written: dict[str, list[str]] = {role: [] for role in positions if role not in TEXT_ROLES}
    while cells := list(chain.from_iterable(islice(rows, ROWS_AT_A_TIME))):
        for role, column in columns.items():
            column += map(str.strip, cells[positions[role] :: width])
        for role, parts in written.items():
            parts.append("\n".join(cells[positions[role] :: width]))
    count = len(next(iter(columns.values())))
    texts = cells_with_decimal_points(["\n".join(parts) for parts in written.values()], path)
    for role, text in zip(written, texts, strict=True):
        columns[role] = numbers_in(text.replace("\n", ","), count)
        if columns[role] is None:
            columns[role] = [cell.strip() or None for cell in text.split("\n")]
    return columns


def reader_of(lines: list[str], delimiter: str) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def records(reader: "Reader", header: list[str], start: int, path: Path) -> Iterator[list[str]]:
    """Rows as wide as the header, without empty ones, comments or repeats of the header."""
    width = len(header)
    try:
        for cells in reader:
            if len(cells) == width and cells[-1].strip() and cells != header:
                yield cells
            elif holds_data(cells, header):
                if len(cells) < 3 or any(map(str.strip, cells[width:])):
                    raise InputError(
                        f"{path}, line {start + reader.line_num}: it has {len(cells)} cells, and "
                        f"the header has {width}: complete it, or quote any cell that holds "
                        f"{reader.dialect.delimiter!r}"
                    )
                yield (cells + [""] * width)[:width]
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + reader.line_num}: {error}: check its quotes"
        ) from None


def holds_data(cells: list[str], header: list[str]) -> bool:
    if not any(map(str.strip, cells)) or cells == header:
        return False
    return not (cells[0].startswith("#") and len(cells) < len(header))


def read_frame(frame: dict[Any, list[Any]], side: Side, source: str) -> Table:
    if not is_header(list(frame)):
        raise InputError(f"{source} needs {NEEDED}")
    values = list(frame.values())
    columns = {role: values[at] for role, at in positions_of(list(frame), side, source).items()}
    return table_of(columns, side, source, numbered(source, "row"))
