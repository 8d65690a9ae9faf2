"""Seeded cases, for the faults that small worked cases cannot show."""

from collections.abc import Iterator
from functools import partial

from ..case import Case, Tier
from .recipe import Recipe, case_from
from .small import small_question


def generated_cases(protocol: str, iou_type: str, seed: int) -> Iterator[Case]:
    """The same cases for a seed on every Python and numpy, each made when it is asked for."""
    for number in range(1, 41):
        yield case_from(random_recipe(number, "required"), protocol, iou_type, seed)


def random_case(protocol: str, iou_type: str, seed: int, tier: Tier = "required") -> Case:
    """A small case, of 2 to 25 boxes. In the convention tier it has ties or exact thresholds."""
    return case_from(random_recipe(seed, tier), protocol, iou_type, seed)


def random_recipe(number: int, tier: Tier) -> Recipe:
    if tier == "robustness":
        raise ValueError("random cases are of the tier required or convention")
    has_ties = tier == "convention"
    return Recipe(
        f"{'ties' if has_ties else 'random'}-{number}",
        "A small random scene" + " with ties and exact thresholds" * has_ties,
        "Conventions that combine." if has_ties else "Rules that hold alone and fail together.",
        "C3 C4 C7 C11 V3 V5 V9" if has_ties else "S2 S3 S4 S5 S6 V4 C6",
        partial(small_question, tier=tier),
        tier,
    )
