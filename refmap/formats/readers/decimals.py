"""Numbers as text, with a decimal point or a decimal comma."""

import re

import msgspec
import numpy as np

from ...dataset import Floats
from ...errors import InputError
from .packed import float_array

WITH_COMMA = re.compile(r"(?<![0-9])[0-9]+,[0-9]+")
COULD_BE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


def with_decimal_points(text: str, source: object) -> str:
    """For text in which commas do not separate fields. Refuses one that may mark thousands."""
    if "," not in text:
        return text
    written = (each[0] for each in WITH_COMMA.finditer(text))
    if (first := next(written, None)) is None:
        return text
    may_be_thousands = COULD_BE_THOUSANDS.fullmatch
    if re.search(r"\.[0-9]", text) or (
        may_be_thousands(first) and all(map(may_be_thousands, written))
    ):
        raise InputError(
            f"{source}: the comma in {first[:40]!r} may mark decimals or thousands: write numbers "
            "as 1234.5"
        )
    return text.replace(",", ".")


def cells_with_decimal_points(cells: list[str], source: object) -> list[str]:
    return with_decimal_points("\0".join(cells), source).split("\0") if cells else []


def numbers_in(text: str, count: int) -> Floats | None:
    """None unless the text is this many numbers, with commas between."""
    try:  # several times as fast as Python's own reading of a float
        values = float_array(msgspec.json.decode(f"[{text}]", type=list[float]))
    except msgspec.DecodeError:
        try:  # JSON has no .5, +1, 007 or nan
            values = np.loadtxt([text], delimiter=",", comments=None, ndmin=1)
        except ValueError:
            return None
    return values if len(values) == count else None


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return text.isascii() and "_" not in text  # 2007_000027 is a name
