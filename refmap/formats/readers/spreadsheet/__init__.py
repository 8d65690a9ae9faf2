"""CSV and TSV with a header, and data frames or flat records with the same columns."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ....dataset import Floats
from ....errors import InputError
from ...options import Side
from ...table import Table, numbered
from ..coco import BOX_KEYS, IMAGE_KEYS
from ..coco import columns_of as columns_of_records
from ..decimals import numbers_in, with_decimal_points
from ..other_formats import refuse_other_text
from .cells import cells_of_any_length, sheet_of
from .headers import (
    CLASS_ROLES,
    IMAGE_ROLES,
    NEEDED,
    is_header,
    is_run,
    is_within,
    positions_of,
    role_of,
)
from .named_columns import table_of

TEXT_ROLES = (*IMAGE_ROLES, *CLASS_ROLES, "box", "iscrowd", "group", "difficult")


def is_text(role: str) -> bool:
    return role in TEXT_ROLES or is_within(role) or is_run(role)


def read_spreadsheet(text: str, side: Side, path: Path) -> Table:
    lines = text.split("\n")
    if "predictionstring" in lines[0][:100].lower():
        from ..prediction_strings import read_prediction_strings

        return read_prediction_strings(lines, side, path)
    refuse_other_text(path, lines[0])
    folder = ", or give the folder if it is one image's file" * (path.suffix.lower() == ".txt")
    sheet = sheet_of(lines, path, is_header, f"needs {NEEDED}{folder}")
    header = sheet.header
    positions = positions_of(header, side, str(path))
    with cells_of_any_length():
        columns = columns_of(sheet.batches(), len(header), positions, path)
    table = table_of(columns, side, str(path), sheet.locate)
    first_role = role_of(header[0])
    if first_role == next(filter(positions.__contains__, IMAGE_ROLES)):
        table.first_cell = "image"
    elif first_role and first_role == next(filter(positions.__contains__, CLASS_ROLES), None):
        table.first_cell = "class"
    return table


def columns_of(
    batches: Iterator[list[str]], width: int, positions: dict[str, int], path: Path
) -> dict[str, Any]:
    """An array for each column that is all numbers, and the cells of any other."""
    texts: dict[str, list[str]] = {role: [] for role in positions if is_text(role)}
    numeric = [role for role in positions if not is_text(role)]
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


def read_flat_records(records: list[Any], side: Side, source: str) -> Table | None:
    """Dicts whose keys are such a header, as supervision's JSONSink writes. None for others."""
    column, locate = columns_of_records(records, source, "record")
    cells = {key: partial(column, key) for key in records[0]}
    for key in BOX_KEYS:
        if isinstance(box := records[0].get(key), Mapping):  # as in {"box": {"x1": 10, ...}}
            part, _ = columns_of_records(cells.pop(key)(), source, "record")
            cells |= {f"box_{name}": partial(part, name) for name in box}
    # A key that is empty or nested is no column.
    names = [key for key in cells if key in BOX_KEYS or is_cell(records[0].get(key, 0))]
    roles = list(map(role_of, names))
    is_listed = "box" in roles and not set(IMAGE_KEYS).isdisjoint(names)
    if not is_header(names) or (is_listed and not any(is_within(r) or is_run(r) for r in roles)):
        return None
    columns = {role: cells[names[at]]() for role, at in positions_of(names, side, source).items()}
    table = table_of(columns, side, source, locate)
    table.format = "records"
    return table


def is_cell(value: Any) -> bool:
    return not (isinstance(value, list | dict) or (isinstance(value, str) and not value))


def values_of(series: Any) -> list[Any]:
    """With None for what is missing, which pandas spells in several ways."""
    if getattr(series, "hasnans", False):
        series = series.astype(object).where(series.notna(), None)
    values: list[Any] = series.to_list()
    return values
