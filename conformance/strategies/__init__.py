"""Hypothesis strategies for property tests of an evaluator."""

from collections.abc import Collection, Iterable

from hypothesis import assume
from hypothesis import strategies as st

from refmap.geometry import iou_type_named

from ..cases.case import Case, CaseInput, reference_case
from ..cases.features import features_of
from ..suite.accidents import accidents_in
from ..suite.conventions import tier_of, without_conventions
from ..suite.generated.draft import Draft
from ..suite.generated.random_source import RandomSource
from ..suite.scope import checked_scope
from .changes import (
    SEEDS,
    coordinate_changes,
    id_changes,
    order_changes,
    score_changes,
    setting_changes,
)
from .scenes import SCENES, boxes

__all__ = ["boxes", "cases", "questions"]


def questions(
    protocol: str = "coco",
    iou_type: str | None = None,
    *,
    strict: bool = False,
    without: Iterable[str] = (),
) -> st.SearchStrategy[CaseInput]:
    """What an adapter is given: valid input with at least one detection.

    Every correct evaluator agrees on it, unless `strict` lets ties and exact thresholds in.
    No input has a feature whose tag is in `without`.
    """
    scope = checked_scope(protocol, iou_type, without=without)
    return changed_scenes(scope.protocol, scope.iou_type, strict, scope.without)


def cases(
    protocol: str = "coco",
    iou_type: str | None = None,
    *,
    strict: bool = False,
    without: Iterable[str] = (),
) -> st.SearchStrategy[Case]:
    """The same inputs as `case.question`, with the reference's answer as `case.expected`."""
    return questions(protocol, iou_type, strict=strict, without=without).map(drawn_case)


def drawn_case(case_input: CaseInput) -> Case:
    return reference_case("drawn", case_input, tier_of(case_input))


@st.composite
def changed_scenes(
    draw: st.DrawFn, protocol: str, iou_type: str, strict: bool, without: Collection[str]
) -> CaseInput:
    """A scene, and then any few of the changes that take it away from the plain."""

    def is_wanted(case_input: CaseInput) -> bool:
        return not without or features_of(case_input).isdisjoint(without)

    def scene() -> CaseInput:
        draft = Draft(protocol, iou_type, RandomSource(draw(SEEDS)))
        return draw(st.sampled_from(SCENES))(draw, draft, strict)

    case_input = next(filter(is_wanted, (scene() for _ in range(5))), None)
    assume(case_input)
    assert case_input
    changes = [id_changes(), score_changes(strict), setting_changes(case_input), order_changes()]
    if iou_type_named(iou_type).scores_boxes:
        changes.append(coordinate_changes())
    for change in draw(st.lists(st.one_of(changes), max_size=3)):
        if is_wanted(changed := change(case_input)):
            case_input = changed
    if not strict:
        case_input = without_conventions(case_input)
    assume(not accidents_in(case_input) and is_wanted(case_input))
    return case_input
