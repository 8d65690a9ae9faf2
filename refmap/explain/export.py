"""Tables as CSV."""

import csv
import io
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

from ..writing import write_whole

FORMAT_VERSION = 1
FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell


def write_csv(
    path: str | PathLike[str], records: Sequence[Struct], kind: type[Struct] = Struct
) -> None:
    """A row for each record and a column for each field. `kind` heads a table that is empty."""
    fields = (records[0] if records else kind).__struct_fields__
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*fields, "format_version"])
    writer.writerows(
        [*(as_text(cell) if type(cell) is str else cell for cell in cells), FORMAT_VERSION]
        for cells in map(astuple, records)
    )
    write_whole(Path(path), text.getvalue().encode(errors="backslashreplace"))
