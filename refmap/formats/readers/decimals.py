"""Numbers as text, with a decimal point or a decimal comma."""

import re

import msgspec
import numpy as np

from ...dataset import Floats
from ...errors import InputError
from .packed import float_array

WITH_COMMA = re.compile(r"(?<![0-9])[0-9]+,[0-9]+")
WITH_POINT = re.compile(r"\.[0-9]")
COULD_BE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


def with_decimal_points(texts: list[str], source: object) -> list[str]:
    """For texts in which commas do not separate fields. Refuses one that may mark thousands."""
    written = (each[0] for text in texts if "," in text for each in WITH_COMMA.finditer(text))
    if (first := next(written, None)) is None:
        return texts
    may_be_thousands = COULD_BE_THOUSANDS.fullmatch
    if any(WITH_POINT.search(text) for text in texts if "." in text) or (
        may_be_thousands(first) and all(map(may_be_thousands, written))
    ):
        raise InputError(
            f"{source}: the comma in {first[:40]!r} may mark decimals or thousands: write numbers "
            "as 1234.5"
        )
    return [text.replace(",", ".") for text in texts]


def numbers_in(text: str) -> Floats | None:
    """None unless each line of the text is one number."""
    if "," in text or not text.strip():
        return None
    text = text.replace("\n", ",")
    try:  # several times as fast as Python's own reading of a float
        return float_array(msgspec.json.decode(f"[{text}]", type=list[float]))
    except msgspec.DecodeError:
        pass
    try:  # JSON has no .5, +1, 007 or nan
        return np.loadtxt([text], delimiter=",", comments=None, ndmin=1)
    except ValueError:
        return None


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return text.isascii() and "_" not in text  # 2007_000027 is a name
