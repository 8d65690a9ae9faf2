"""Recipes that follow one another with the same ids, to show what an evaluator remembers."""

from collections.abc import Callable
from functools import partial

from ..case import Question
from ..edits import part_of, with_each, with_parts, with_scores, with_settings
from ..questions import Row
from .draft import Draft, numbered
from .grid import mixtures
from .recipe import ANY_SHAPE, Recipe, settled

SHAPE = ("bbox", "area", "segmentation", "keypoints", "num_keypoints")


def passed_along(question: Question, part: str) -> Question:
    """Each row keeps its ids and its score, and takes the shape of the row before."""
    rows = part_of(question, part)
    shapes: list[Row] = [{key: row[key] for key in SHAPE if key in row} for row in rows]
    return with_parts(question, **{part: [row | shapes[at - 1] for at, row in enumerate(rows)]})


def with_classes_swapped(question: Question) -> Question:
    return with_each(question, detections=lambda row: row | {"category_id": 3 - row["category_id"]})


def recipe(name: str, title: str, catches: str, change: Callable[[Question], Question]) -> Recipe:
    def make(draft: Draft) -> Question:
        return change(settled(mixtures(draft, numbered(3), numbered(2), cells=4)))

    return Recipe(f"state-{name}", title, catches, "S8", make, ANY_SHAPE, shares_dice_with="state")


RECIPES = (
    recipe("1-first", "A scene that the next cases repeat", "Rows left from earlier cases.", dict),
    recipe("2-again", "The same question again", "Objects still marked as taken.", dict),
    recipe(
        "3-other-detections",
        "The same ids, counts and scores, with other detected boxes",
        "Overlaps or results cached by id or by count.",
        partial(passed_along, part="detections"),
    ),
    recipe(
        "4-other-objects",
        "The same ids, counts and detections, with other objects",
        "Ground truth cached by id, by count or by file name.",
        partial(passed_along, part="annotations"),
    ),
    recipe(
        "5-other-scores",
        "The same boxes, with the ranking reversed",
        "An order or a result cached by the boxes.",
        partial(with_scores, score_at=lambda place, count: (count - place) / 100),
    ),
    recipe(
        "6-other-classes",
        "The same boxes and scores, with the detections' classes swapped",
        "A result cached by the boxes and scores.",
        with_classes_swapped,
    ),
    recipe(
        "7-other-threshold",
        "The same input, at another threshold",
        "A result cached without its settings.",
        partial(with_settings, iou_thresholds=[0.8]),
    ),
    recipe("8-back-again", "The first question once more", "Settings that stay changed.", dict),
)
