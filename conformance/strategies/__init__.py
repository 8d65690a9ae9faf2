"""Hypothesis strategies for property tests of an evaluator."""

from collections.abc import Collection, Iterable

from hypothesis import assume
from hypothesis import strategies as st

from ..cases.case import Case, Question, reference_case
from ..cases.features import features_of
from ..suite.accidents import accidents_in
from ..suite.conventions import tier_of, without_conventions
from ..suite.generated.dice import Dice
from ..suite.generated.draft import Draft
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
    iou_type: str = "bbox",
    *,
    strict: bool = False,
    without: Iterable[str] = (),
) -> st.SearchStrategy[Question]:
    """What an adapter is given: valid input with at least one detection.

    Every correct evaluator agrees on it, unless `strict` lets ties and exact thresholds in.
    No question has a feature whose tag is in `without`.
    """
    scope = checked_scope(protocol, iou_type, without=without)
    return changed_scenes(scope.protocol, scope.iou_type, strict, scope.without)


def cases(
    protocol: str = "coco",
    iou_type: str = "bbox",
    *,
    strict: bool = False,
    without: Iterable[str] = (),
) -> st.SearchStrategy[Case]:
    """The same questions as `case.question`, with the reference's answer as `case.expected`."""
    return questions(protocol, iou_type, strict=strict, without=without).map(drawn_case)


def drawn_case(question: Question) -> Case:
    return reference_case("drawn", question, tier_of(question))


@st.composite
def changed_scenes(
    draw: st.DrawFn, protocol: str, iou_type: str, strict: bool, without: Collection[str]
) -> Question:
    """A scene, and then any few of the changes that take it away from the plain."""

    def is_wanted(question: Question) -> bool:
        return not without or features_of(question).isdisjoint(without)

    def scene() -> Question:
        draft = Draft(protocol, iou_type, Dice(draw(SEEDS)))
        return draw(st.sampled_from(SCENES))(draw, draft, strict)

    question = next(filter(is_wanted, (scene() for _ in range(5))), None)
    assume(question)
    assert question
    changes = [id_changes(), score_changes(strict), setting_changes(question), order_changes()]
    if iou_type == "bbox":
        changes.append(coordinate_changes())
    for change in draw(st.lists(st.one_of(changes), max_size=3)):
        if is_wanted(changed := change(question)):
            question = changed
    if not strict:
        question = without_conventions(question)
    assume(not accidents_in(question) and is_wanted(question))
    return question
