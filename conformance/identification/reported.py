"""Numbers as they were printed: the digits say how closely a value must come to each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from refmap.errors import InputError

from .names import USUAL_METRICS, metrics_named

NUMBER = re.compile(
    r"(?P<whole>\d{0,3})(?:[.,](?P<decimals>\d{1,30}))?\s*(?P<percent>%?)", re.ASCII
)
NOISE = 2e-7  # of an evaluator that works in float32

Naming = tuple[str, ...]  # a metric for each reported number


@dataclass(frozen=True)
class Reported:
    text: str
    value: float  # as a fraction of 1
    unit: float  # of its last digit
    metrics: tuple[str, ...]  # that it may be, the likeliest first

    def is_rounded_from(self, value: float) -> bool:
        return abs(value - self.value) <= self.unit / 2 + NOISE

    def is_cut_from(self, value: float) -> bool:
        """Its later digits were dropped, as with the often printed 24.56 % for 0.245687."""
        return not self.is_rounded_from(value) and 0 <= value - self.value < self.unit - NOISE

    def admits(self, value: float) -> bool:
        return self.is_rounded_from(value) or self.is_cut_from(value)


def parse_reported(texts: Sequence[str], metric: str | None, iou_type: str) -> list[Reported]:
    """Each is NUMBER or NAME=NUMBER. `metric` names those that have no name.

    No AP is above 1, so if one number is, then it and the others without a % are percentages.
    """
    named = [text.rpartition("=") for text in texts]
    digits = [digits_of(number) for _, _, number in named]
    are_percentages = any(value > 1 and not has_sign for value, _, has_sign in digits)
    numbers = []
    for (name, _, text), (value, unit, has_sign) in zip(named, digits, strict=True):
        scale = 100 if has_sign or are_percentages else 1
        name = name or metric or ""
        metrics = metrics_named(name, iou_type) if name else USUAL_METRICS
        numbers.append(Reported(text.strip(), value / scale, unit / scale, metrics))
    if not numbers:
        raise InputError("no number was reported: give one, as AP=0.512")
    if not any(namings(numbers)):
        raise InputError(
            f"the numbers {', '.join(texts)} cannot all be different metrics: "
            "give each a name of its own, as AP=0.512 and AP50=0.703"
        )
    return numbers


def digits_of(text: str) -> tuple[float, float, bool]:
    """The value, the unit of its last digit, and whether it has a percent sign."""
    parts = NUMBER.fullmatch(text.strip())
    if parts and (parts["whole"] or parts["decimals"]):
        decimals = parts["decimals"] or ""
        if (value := float(f"{parts['whole'] or 0}.{decimals or 0}")) <= 100:
            return value, 10.0 ** -len(decimals), bool(parts["percent"])
    raise InputError(f"{text!r} is not an AP: give it with the digits printed, as 0.512 or 51.2%")


def namings(numbers: Sequence[Reported]) -> Iterator[Naming]:
    """Each way to take the numbers as different metrics."""
    if sum(len(each.metrics) > 1 for each in numbers) <= len(USUAL_METRICS):
        for naming in product(*(each.metrics for each in numbers)):
            if len(set(naming)) == len(naming):
                yield naming
