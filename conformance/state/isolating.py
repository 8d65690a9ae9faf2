"""Keeps state that instances share from carrying one input into the next."""

from typing import cast

from ..adapters.interface import StatefulEvaluator
from ..cases.case import Answer
from ..cases.edits import with_ids
from .calls import only_images
from .own_answers import OwnAnswers
from .scenes import FIRST, REST, SECOND, Scene


def isolate(own: OwnAnswers, scene: Scene) -> bool:
    """Whether each input is now answered by itself. A sound metric is left as it is."""
    if is_steady(own, scene):
        return True
    evaluator = cast(StatefulEvaluator, own.evaluator)
    evaluator.is_isolated = True
    evaluator.is_isolated = is_steady(own, scene)
    return evaluator.is_isolated or is_steady(own, scene, is_strict=False)


def is_steady(own: OwnAnswers, scene: Scene, is_strict: bool = True) -> bool:
    """Other data under the same ids finds a cache, and under new ids whatever else is kept.

    Unless strict, it may depend on the ids themselves, which is a mistake in the arithmetic.
    """
    asked, other = only_images(scene.data, FIRST), only_images(scene.other, [*FIRST, *SECOND])
    first = own.ask(asked)
    if not isinstance(first, Answer):
        return True
    between = own.ask(other)
    renumbered = own.ask(with_ids(other, "images", REST[:8]))
    has_cache = is_strict and isinstance(between, Answer) and not own.agree(between, renumbered)
    return own.agree(first, own.ask(asked)) and not has_cache
