"""Seeded cases, for the faults that small worked cases cannot show."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from refmap.geometry import iou_type_named

from ...cases.case import Case, Tier
from ...cases.rules import rules_under
from . import coordinates, counts, labels, ordinary, realistic, scores, sequences, shaped
from .invariants import INVARIANTS
from .random_source import RandomSource
from .recipe import ANY_SHAPE, Recipe, case_from
from .scenes import plain
from .small import small_input

RANDOM_CASES: dict[Tier, int] = {"required": 40, "convention": 12}


def generated_cases(protocol: str, iou_type: str, seed: int) -> Iterator[Case]:
    """The same cases for a seed on every Python and numpy, each made when it is asked for.

    Small ones come first. The last few have tens of thousands of boxes.
    """
    for tier, count in RANDOM_CASES.items():
        for number in range(1, count + 1):
            yield case_from(random_recipe(number, tier), protocol, iou_type, seed)
    yield from invariant_cases(protocol, iou_type, seed)
    for topic in (scores, labels, coordinates, sequences, ordinary, shaped, realistic, counts):
        for recipe in topic.RECIPES:
            if recipe.is_for(protocol, iou_type):
                yield case_from(recipe, protocol, iou_type, seed)


def random_case(protocol: str, iou_type: str, seed: int, tier: Tier = "required") -> Case:
    """A small case, of 2 to 25 boxes. In the convention tier it has ties or exact thresholds."""
    return case_from(random_recipe(f"from-seed-{seed}", tier), protocol, iou_type, seed)


def random_recipe(label: object, tier: Tier) -> Recipe:
    has_ties = tier == "convention"
    return Recipe(
        f"{'ties' if has_ties else 'random'}-{label}",
        "A small random scene" + " with ties and exact thresholds" * has_ties,
        "Conventions that combine." if has_ties else "Rules that hold alone and fail together.",
        "C3 C4 C7 C11 V3 V5 V9" if has_ties else "S2 S3 S4 S5 S6 V4 C6",
        partial(small_input, tier=tier),
        ANY_SHAPE,
        tier=tier,
    )


def invariant_cases(protocol: str, iou_type: str, seed: int) -> Iterator[Case]:
    """One scene, and then each change to it that must leave its answer as it was."""
    recipe = Recipe(
        "invariant-original", "The scene that the invariants change", "Any mistake.", "S6", plain
    )
    original = case_from(recipe, protocol, iou_type, seed)
    assert original.expected
    yield original
    for invariant in INVARIANTS:
        if iou_type_named(iou_type).has_boxes or not invariant.needs_boxes:
            case_input = invariant.change(original.question, RandomSource(invariant.name, seed))
            yield replace(
                original,
                name=f"generated/invariant-{invariant.name}",
                question=case_input,
                expected=invariant.carried(original.expected, original.question, case_input),
                title=invariant.statement,
                catches=f"An answer other than the original's (condition: {invariant.condition}).",
                rules=rules_under(protocol, invariant.rules.split()),
            )
