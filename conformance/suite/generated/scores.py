"""Recipes that vary the scores. Only their order may matter."""

from collections.abc import Callable

from ...cases.case import CaseInput
from ...cases.edits import with_scores
from .draft import Draft, Place
from .grid import GOOD_FIT, add_found, cell, room_for
from .recipe import ANY_SHAPE, Recipe

HITS = 9  # under 10, so that each has a point of even the coarsest grid to itself


def ranked_scene(draft: Draft) -> CaseInput:
    """Hits and false detections alternate, so AP moves if any two neighbours change places.

    The hits are listed first, so a tie that is broken by the list does change places.
    """
    for index in draft.random.shuffled(range(HITS)):
        add_found(draft, Place(), index, GOOD_FIT, merit=index)
    for index in draft.random.shuffled(range(1, HITS)):
        draft.add_detection(Place(), cell(draft, HITS + index), merit=index - 0.5)
    return draft.finished(room_for(2 * HITS))


def recipe(
    name: str,
    title: str,
    catches: str,
    score_at: Callable[[int, int], float],
    never_under: str = "",
) -> Recipe:
    def make(draft: Draft) -> CaseInput:
        return with_scores(ranked_scene(draft), score_at)

    return Recipe(f"scores-{name}", title, catches, "S3", make, ANY_SHAPE, never_under=never_under)


RECIPES = (
    recipe(
        "from-zero-to-one",
        "The lowest score is exactly 0, and the highest exactly 1",
        "A score of 0 read as no detection.",
        lambda place, count: place / (count - 1),
    ),
    recipe(
        "of-both-signs",
        "Scores as logits, −1 and 0 among them",
        "Scores clipped, taken absolute, or −1 read as padding.",
        lambda place, count: (place - count // 2) / 2,
    ),
    recipe(
        "all-negative",
        "Every score is far below 0",
        "A search for the best score that starts from 0 or −1.",
        lambda place, count: 50.0 * (place - count),
        never_under="O5",
    ),
    recipe(
        "above-one",
        "Scores from 2 to about 100",
        "Scores clipped, squashed, or sorted as text.",
        lambda place, count: 2.0 + 6 * place,
    ),
    recipe(
        "huge",
        "Scores in the millions, 1 apart",
        "Scores in half precision, or written with six significant digits.",
        lambda place, count: 8_000_000.0 + place,
    ),
    recipe(
        "tiny",
        "Scores from 1e-30 to about 1e-20",
        "A hidden score threshold, fixed decimals, or ranking by 1 − score.",
        lambda place, count: 2.0 ** (2 * place - 100),
    ),
    recipe(
        "of-every-magnitude",
        "Scores from about 1e-10 to 0.25",
        "Scores in exponent form misread or sorted as text.",
        lambda place, count: 4.0 ** (place - count),
    ),
    recipe(
        "ten-thousandths-apart",
        "Scores 0.0001 apart",
        "Scores binned, or kept to three decimals.",
        lambda place, count: (7000 + place) / 10_000,
    ),
    recipe(
        "neighbours-in-float32",
        "Scores that are consecutive float32 numbers, just under 1",
        "Scores rounded, compared loosely, or nudged to break ties.",
        lambda place, count: 1 - (count - place) / 2**24,
    ),
)
