"""Boxes in the cells of a grid: quick to make by the thousand, and never near a threshold.

Every image and class uses the same cells, so an evaluator that confuses two of them finds
matches that are not there, and objects already taken.
"""

from collections.abc import Sequence
from math import isqrt

from ...cases.case import CaseInput
from ...cases.edits import Box
from .draft import Draft, Place

SIDE = 37  # pixels; a prime, so a share of it is never a round number
PITCH = 40
ANY_FIT = range(15, SIDE + 1)  # widths that pass from none of COCO's thresholds to all
GOOD_FIT = (36, 37)


def cell(draft: Draft, index: int, width: int = SIDE) -> Box:
    """Cells fill ever larger squares, so the first n need an image about √n cells across."""
    shell = isqrt(index)
    step = index - shell * shell
    column, row = (shell, step) if step <= shell else (step - shell - 1, shell)
    return [
        1 + PITCH * column,
        1 + PITCH * row,
        width - draft.extra_pixel,
        SIDE - draft.extra_pixel,
    ]


def room_for(cells: int) -> tuple[int, int]:
    side = PITCH * (isqrt(cells) + 1)
    return side + PITCH, side


def add_found(
    draft: Draft, place: Place, index: int, fits: Sequence[int], merit: float | None = None
) -> None:
    draft.add_object(place, cell(draft, index))
    draft.add_detection(place, cell(draft, index, draft.random.pick(fits)), merit)


def add_mixture(draft: Draft, place: Place, cells: int) -> None:
    """One object is found. Each other cell has one that is found or missed, or a false alarm."""
    random = draft.random
    first = random.whole(0, cells - 1)
    add_found(draft, place, first, ANY_FIT[-12:])
    for index in range(cells):
        if index == first:
            continue
        kind = random.pick(("found", "missed", "false"))
        if kind == "found":
            add_found(draft, place, index, ANY_FIT)
        elif kind == "missed":
            draft.add_object(place, cell(draft, index))
        else:
            draft.add_detection(place, cell(draft, index))


def mixtures(
    draft: Draft, images: Sequence[int], classes: Sequence[int], cells: int = 3
) -> CaseInput:
    for image in images:
        for category in classes:
            add_mixture(draft, Place(image, category), cells)
    return draft.finished(room_for(cells), images=images, classes=classes)


def signatures(draft: Draft, images: Sequence[int], classes: Sequence[int]) -> CaseInput:
    """Each image and class spells its own number in binary: a missed object is 1, a false alarm 0.

    So of any two, one has a false alarm just where the other has an object to spare.
    """
    places = [Place(image, category) for image in images for category in classes]
    digits = len(places).bit_length()
    for number, place in enumerate(places):
        for digit in range(digits):
            if number >> digit & 1:
                draft.add_object(place, cell(draft, digit))
            else:
                draft.add_detection(place, cell(draft, digit))
        for index in (digits, digits + 1):
            add_found(draft, place, index, ANY_FIT[-12:], merit=draft.random.fraction() - 0.6)
    return draft.finished(room_for(digits + 2), images=images, classes=classes)
