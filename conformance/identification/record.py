"""What `identify` found. A fit is "consistent with", never "certified"."""

from typing import Literal

from msgspec import Struct

Conclusion = Literal[
    "consistent",  # every fit has the same values
    "too-few-digits",  # more digits would rule some out
    "nothing-fits",
]


class Way(Struct, frozen=True, kw_only=True):
    description: str
    kind: str  # how common it is: a Rarity, in lower case
    protocol: str
    evaluator: str | None
    title: str | None  # the evaluator's, with its versions
    deviations: list[str]
    values: dict[str, float]  # for each reported number in turn, under the metric that it is
    metric: str  # the first of these
    value: float
    is_cut: bool  # it fits only if a reported number was cut short, not rounded
    needs_tie_order: bool  # it fits with tied scores in another order, which its sort allows


class Gap(Struct, frozen=True):
    metric: str
    reported: str | None  # as it was given
    official: float | None
    points: float | None  # reported less official


class Step(Struct, frozen=True):
    """One way in which the likeliest fit departs from the official number."""

    what: str
    points: float


class Identification(Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    reported: str
    conclusion: Conclusion
    protocol: str  # whose numbers are the official ones
    gaps: list[Gap]
    fits: list[Way]  # likeliest first; no change is listed on top of a way that fits without it
    steps: list[Step]  # from the official number to the first fit's, largest first
    nearest: list[Way]  # if nothing fits; else any far commoner way that only just misses
    # Of the mistakes that could be made under the first fit's settings and metrics:
    not_exposed: list[str]  # those that leave the numbers on this data as they are
    within_the_digits: list[str]  # and those that move them by less than the digits show
    tried: int
    is_exhaustive: bool  # if not, the search ended at a fit, and the two lists above are empty
    not_tried: list[str]  # too slow on this data
    warnings: list[str]
