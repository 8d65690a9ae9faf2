"""A number as it was printed: its digits say how closely a value must come to it."""

import re
from dataclasses import dataclass

from refmap.errors import InputError

NUMBER = re.compile(
    r"(?P<whole>\d{0,3})(?:[.,](?P<decimals>\d{1,30}))?\s*(?P<percent>%?)", re.ASCII
)
NOISE = 2e-7  # of an evaluator that works in float32


@dataclass(frozen=True)
class Reported:
    text: str
    value: float  # as a fraction of 1
    unit: float  # of its last digit

    def is_rounded_from(self, value: float) -> bool:
        return abs(value - self.value) <= self.unit / 2 + NOISE

    def is_cut_from(self, value: float) -> bool:
        """Its later digits were dropped, as with the often printed 24.56 % for 0.245687."""
        return not self.is_rounded_from(value) and 0 <= value - self.value < self.unit - NOISE

    def admits(self, value: float | None) -> bool:
        return value is not None and (self.is_rounded_from(value) or self.is_cut_from(value))


def parse_reported(text: str) -> Reported:
    """0.512, 51.2 % or, since no AP is above 1, plain 51.2."""
    parts = NUMBER.fullmatch(text.strip())
    if parts and (parts["whole"] or parts["decimals"]):
        decimals = parts["decimals"] or ""
        value = float(f"{parts['whole'] or 0}.{decimals or 0}")
        scale = 100 if parts["percent"] or value > 1 else 1
        if value <= scale:
            return Reported(text.strip(), value / scale, 10.0 ** -len(decimals) / scale)
    raise InputError(f"{text!r} is not an AP: give it with the digits printed, as 0.512 or 51.2%")
