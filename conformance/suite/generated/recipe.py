"""From a recipe and a seed to a case, whose answer is the reference's."""

from collections.abc import Callable
from dataclasses import dataclass

from refmap.engine.curves import RECALL_POINTS
from refmap.geometry import DEFAULT_IOU_TYPE, iou_type_named
from refmap.protocols import PROTOCOLS, build_protocol

from ...cases.case import Case, CaseInput, Tier, reference_answer, settings_of
from ...cases.edits import with_settings
from ...cases.rules import rules_under
from ..accidents import accidents_in
from ..conventions import tier_of, without_conventions
from .draft import Draft
from .random_source import RandomSource

ANY_SHAPE = ("bbox", "segm", "keypoints")
Make = Callable[[Draft], CaseInput]


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    catches: str
    rules: str  # with spaces between; those of the other protocol are left out of the case
    make: Make
    iou_types: tuple[str, ...] = ("bbox",)
    only_under: str = "S1"  # it is for each protocol that follows one of these rules
    never_under: str = ""  # and that follows none of these, where its authority would trip on it
    tier: Tier = "required"
    shares_seed_with: str = ""  # another recipe's name, to start from the same scene

    def is_for(self, protocol: str, iou_type: str) -> bool:
        """Any scene of boxes can be turned into oriented boxes."""
        drawn_as = DEFAULT_IOU_TYPE if iou_type_named(iou_type).is_oriented else iou_type
        follows = PROTOCOLS[protocol].follows
        is_wanted = follows(self.only_under) and not follows(self.never_under)
        return is_wanted and drawn_as in self.iou_types


def case_from(recipe: Recipe, protocol: str, iou_type: str, seed: int) -> Case:
    case_input = input_from(recipe, protocol, iou_type, seed)
    return Case(
        f"generated/{recipe.name}",
        recipe.tier,
        case_input,
        reference_answer(case_input),
        title=recipe.title,
        catches=recipe.catches,
        rules=rules_under(protocol, recipe.rules.split()),
    )


def input_from(recipe: Recipe, protocol: str, iou_type: str, seed: int) -> CaseInput:
    """Draws until the input belongs to the recipe's tier."""
    random = RandomSource(recipe.shares_seed_with or recipe.name, seed)
    while True:
        case_input = recipe.make(Draft(protocol, iou_type, random))
        if recipe.tier == "required":
            case_input = settled(case_input)
        if case_input["ground_truth"]["annotations"] and is_in_tier(case_input, recipe.tier):
            return case_input


def is_in_tier(case_input: CaseInput, tier: Tier) -> bool:
    """As tier_of would say, but a settled input need not be searched for conventions again."""
    return not accidents_in(case_input) if tier == "required" else tier_of(case_input) == tier


def settled(case_input: CaseInput) -> CaseInput:
    """Free of conventions, and of those of the 11 recall points if the protocol has no points."""
    has_points = build_protocol(settings_of(case_input)).settings.interpolation in RECALL_POINTS
    on_points = case_input if has_points else with_settings(case_input, interpolation="11-point")
    return without_conventions(on_points) | {"settings": case_input["settings"]}
