"""From a recipe and a seed to a case, whose answer is the reference's."""

from collections.abc import Callable
from dataclasses import dataclass

from ...cases.case import Case, Question, Tier, reference_answer
from ...cases.rules import rules_under
from ..accidents import accidents_in
from ..conventions import tier_of, without_conventions
from .dice import Dice
from .draft import Draft

VOC = ("voc2007", "voc2010")
ANY_SHAPE = ("bbox", "segm", "keypoints")
Make = Callable[[Draft], Question]


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    catches: str
    rules: str  # with spaces between; those of the other protocol are left out of the case
    make: Make
    iou_types: tuple[str, ...] = ("bbox",)
    protocols: tuple[str, ...] = ("coco", *VOC)
    tier: Tier = "required"
    shares_dice_with: str = ""  # another recipe's name, to start from the same scene


def case_from(recipe: Recipe, protocol: str, iou_type: str, seed: int) -> Case:
    question = question_from(recipe, protocol, iou_type, seed)
    return Case(
        f"generated/{recipe.name}",
        recipe.tier,
        question,
        reference_answer(question),
        title=recipe.title,
        catches=recipe.catches,
        rules=rules_under(protocol, recipe.rules.split()),
    )


def question_from(recipe: Recipe, protocol: str, iou_type: str, seed: int) -> Question:
    """Draws until the question belongs to the recipe's tier."""
    dice = Dice(recipe.shares_dice_with or recipe.name, seed)
    while True:
        question = recipe.make(Draft(protocol, iou_type, dice))
        if recipe.tier == "required":
            question = settled(question)
        if question["ground_truth"]["annotations"] and is_in_tier(question, recipe.tier):
            return question


def is_in_tier(question: Question, tier: Tier) -> bool:
    """As tier_of would say, but a settled question need not be searched for conventions again."""
    return not accidents_in(question) if tier == "required" else tier_of(question) == tier


def settled(question: Question) -> Question:
    """Free of conventions, and under voc2010 of those of 2007's recall grid too."""
    own = question["protocol"]
    on_a_grid = question | {"protocol": "voc2007" if own == "voc2010" else own}
    return without_conventions(on_a_grid) | {"protocol": own}
