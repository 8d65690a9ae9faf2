"""From a recipe and a seed to a case, whose answer is the reference's."""

from collections.abc import Callable
from dataclasses import dataclass

from ..case import Case, Question, Tier, reference_answer
from ..conventions import accidents_in, conventions_in, without_conventions
from .dice import Dice
from .draft import Draft


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    catches: str
    rules: str  # with spaces between; those of the other protocol are left out of the case
    make: Callable[[Draft], Question]
    tier: Tier = "required"
    protocols: tuple[str, ...] = ("coco", "voc2007", "voc2010")


def case_from(recipe: Recipe, protocol: str, iou_type: str, seed: int) -> Case:
    question = question_from(recipe, protocol, iou_type, seed)
    other_protocol = "V" if protocol == "coco" else "C"
    return Case(
        f"generated/{recipe.name}",
        recipe.tier,
        question,
        reference_answer(question),
        title=recipe.title,
        catches=recipe.catches,
        rules=tuple(rule for rule in recipe.rules.split() if rule[0] != other_protocol),
    )


def question_from(recipe: Recipe, protocol: str, iou_type: str, seed: int) -> Question:
    """Draws until the question belongs to the recipe's tier. Each recipe has dice of its own."""
    dice = Dice(recipe.name, seed)
    while True:
        question = recipe.make(Draft(protocol, iou_type, dice))
        if recipe.tier == "required":
            question = settled(question)
        is_in_tier = recipe.tier == "required" or conventions_in(question)
        if is_in_tier and question["ground_truth"]["annotations"] and not accidents_in(question):
            return question


def settled(question: Question) -> Question:
    """Free of conventions, and under voc2010 of those of 2007's recall grid too."""
    sampled = "voc2007" if question["protocol"] == "voc2010" else question["protocol"]
    return without_conventions(question | {"protocol": sampled}) | {
        "protocol": question["protocol"]
    }
