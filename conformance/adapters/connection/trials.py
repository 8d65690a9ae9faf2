"""Changes to a case that would each undo one mistake in an adapter."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

from refmap.geometry import iou_type_named

from ...cases.case import CaseInput, Row
from ...cases.edits import Box, ids_of, part_of, with_each, with_ids, with_parts
from ...suite.scope import Scope
from ..standalone.images import LAYOUTS, laid_out
from .probes import IMAGE_SIZE

SIDES = {
    "the": ("annotations", "detections"),
    "the detections'": ("detections",),
    "the objects'": ("annotations",),
}
Move = Callable[[Box], Box]


class Trial(NamedTuple):
    words: list[str]  # each completes "It fits if ..."
    change: Callable[[CaseInput], CaseInput]


def trials(scope: Scope) -> list[list[Trial]]:
    """In rounds: no change, one change, and then two."""
    labels, layouts, scales = list(label_trials()), box_trials(layout_moves()), box_trials(SCALES)
    if not iou_type_named(scope.iou_type).scores_boxes:
        layouts, scales = [], []
    pairs = [*product(labels, layouts + scales), *product(scales, layouts)]
    return [[Trial([], dict)], labels + layouts + scales, [both(*pair) for pair in pairs]]


def both(first: Trial, second: Trial) -> Trial:
    return Trial(first.words + second.words, lambda asked: second.change(first.change(asked)))


def label_trials() -> Iterator[Trial]:
    """A view's label is a place among the listed classes, so an unused class moves it."""
    yield Trial(["labels count from 1, not from 0"], partial(with_unused_class, is_first=True))
    yield Trial(["labels count from 0, not from 1"], partial(with_unused_class, is_first=False))
    yield Trial(["category ids count from 0, not from 1"], from_zero)
    yield Trial(["the detections' labels are 1 higher"], partial(with_raised, part="detections"))
    yield Trial(["the objects' labels are 1 higher"], partial(with_raised, part="annotations"))


def with_unused_class(case_input: CaseInput, is_first: bool) -> CaseInput:
    ids = ids_of(case_input, "categories")
    listed = part_of(case_input, "categories")
    unused = listed[0] | {"id": ids[-1] + 1, "name": f"class{ids[-1] + 1}"}
    longer = with_parts(case_input, categories=[unused, *listed] if is_first else [*listed, unused])
    return with_ids(longer, "categories", [*ids, ids[-1] + 1])


def from_zero(case_input: CaseInput) -> CaseInput:
    return with_ids(case_input, "categories", range(len(part_of(case_input, "categories"))))


def with_raised(case_input: CaseInput, part: str) -> CaseInput:
    def raised(row: Row) -> Row:
        return row | {"category_id": row["category_id"] + 1}

    return with_each(with_unused_class(case_input, is_first=False), **{part: raised})


def box_trials(moves: dict[str, Move]) -> list[Trial]:
    return [
        Trial([f"{whose} {words}"], partial(with_moved, parts=parts, move=move))
        for whose, parts in SIDES.items()
        for words, move in moves.items()
    ]


def with_moved(case_input: CaseInput, parts: Sequence[str], move: Move) -> CaseInput:
    def moved(row: Row) -> Row:
        return row | {"bbox": list(move(row["bbox"]))}

    return with_each(case_input, **dict.fromkeys(parts, moved))


def layout_moves() -> dict[str, Move]:
    moves: dict[str, Move] = {
        f"boxes are given as {wanted}, not as {given}": partial(relaid, given, wanted)
        for given, wanted in permutations(LAYOUTS, 2)
    }
    return moves | {
        "boxes have x and y swapped": lambda box: [box[1], box[0], box[3], box[2]],
        "boxes are given as x1, x2, y1, y2": lambda box: box_from(
            "xyxy", [box[0], box[0] + box[2], box[1], box[1] + box[3]]
        ),
    }


def relaid(given: str, wanted: str, box: Box) -> Box:
    """The box whose numbers in the given layout are this box's in the wanted one."""
    return box_from(given, laid_out(list(box), wanted))


def box_from(layout: str, numbers: Box) -> Box:
    a, b, c, d = numbers
    return {"xyxy": [a, b, c - a, d - b], "cxcywh": [a - c / 2, b - d / 2, c, d]}.get(
        layout, numbers
    )


def scaled(power: int, box: Box) -> Box:
    return [value * side**power for value, side in zip(box, IMAGE_SIZE * 2, strict=True)]


SCALES: dict[str, Move] = {
    "boxes are fractions of the image's size, not pixels": partial(scaled, -1),
    "boxes are pixels, not fractions of the image's size": partial(scaled, 1),
}
