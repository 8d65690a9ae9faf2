"""Recipes that follow one another with the same ids, to show what an evaluator remembers."""

from collections.abc import Callable
from functools import partial

from ...cases.case import CaseInput
from ...cases.edits import with_each, with_scores, with_settings
from .draft import Draft, Place, numbered
from .grid import add_mixture, room_for
from .recipe import ANY_SHAPE, Make, Recipe

CELLS = 4


def scene(draft: Draft, moved: str = "") -> CaseInput:
    """If objects or detections are named, every third of them moves to an empty place."""
    for image in numbered(3):
        for category in numbered(2):
            add_mixture(draft, Place(image, category), CELLS)
    width, height = room_for(CELLS)
    for row in {"objects": draft.objects, "detections": draft.detections}.get(moved, [])[::3]:
        row["bbox"][0] += width
    return draft.finished((2 * width, height))


def with_classes_swapped(case_input: CaseInput) -> CaseInput:
    return with_each(
        case_input, detections=lambda row: row | {"category_id": 3 - row["category_id"]}
    )


def changed(change: Callable[[CaseInput], CaseInput]) -> Make:
    return lambda draft: change(scene(draft))


def recipe(name: str, title: str, catches: str, make: Make = scene) -> Recipe:
    return Recipe(f"state-{name}", title, catches, "S8", make, ANY_SHAPE, shares_seed_with="state")


RECIPES = (
    recipe("1-first", "A scene that the next cases repeat", "Rows left from earlier cases."),
    recipe("2-again", "The same input again", "Objects still marked as taken."),
    recipe(
        "3-other-detections",
        "The same ids, counts and scores, with other detected boxes",
        "Overlaps or results cached by id or by count.",
        partial(scene, moved="detections"),
    ),
    recipe(
        "4-other-objects",
        "The same ids, counts and detections, with other objects",
        "Ground truth cached by id, by count or by file name.",
        partial(scene, moved="objects"),
    ),
    recipe(
        "5-other-scores",
        "The same boxes, with the ranking reversed",
        "An order or a result cached by the boxes.",
        changed(partial(with_scores, score_at=lambda place, count: (count - place) / 100)),
    ),
    recipe(
        "6-other-classes",
        "The same boxes and scores, with the detections' classes swapped",
        "A result cached by the boxes and scores.",
        changed(with_classes_swapped),
    ),
    recipe(
        "7-other-threshold",
        "The same input, at another threshold",
        "A result cached without its settings.",
        changed(partial(with_settings, iou_thresholds=[0.8])),
    ),
    recipe("8-back-again", "The first input once more", "Settings that stay changed."),
)
