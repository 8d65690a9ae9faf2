"""Keeps state that instances share from carrying one input into the next."""

from typing import cast

from ..adapters.interface import StatefulEvaluator
from ..cases.case import Answer
from ..cases.edits import with_ids
from .calls import only_images, with_calls
from .own_answers import OwnAnswers
from .scenes import FIRST, REST, SECOND, THIRD, Scene
from .sequences import SHARING


def isolate(own: OwnAnswers, scene: Scene) -> bool:
    """Whether each input is now answered by itself. A sound metric is left as it is."""
    first = own.to(scene.sample)  # the answer of an evaluator that had seen nothing
    if not isinstance(first, Answer):
        return True
    other = only_images(scene.other, [*FIRST, *SECOND, *THIRD])

    def is_steady(is_strict: bool) -> bool:
        """A cache by image id gives other data under these ids another answer than under new ones.

        So may a mistake in the arithmetic, which is why that is not always held against it.
        """
        between, renumbered = own.ask(other), own.ask(with_ids(other, "images", REST[:12]))
        has_cache = is_strict and isinstance(between, Answer) and not own.agree(between, renumbered)
        return own.agree(first, own.ask(scene.sample)) and not has_cache

    if is_steady(is_strict=True):
        return True
    evaluator = cast(StatefulEvaluator, own.evaluator)
    evaluator.is_isolated = True
    # Unless a state case shows the fault, isolation would hide it from the verdict.
    graded = (own.graded("", with_calls(scene.data, e.calls, scene.other)) for e in SHARING)
    if is_steady(is_strict=True) and any(each.outcome == "failed" for each in graded):
        return True
    evaluator.is_isolated = False
    own.known.clear()
    return is_steady(is_strict=False)
