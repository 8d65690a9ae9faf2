"""One operand of the formula for the overlap of two boxes is the wrong one."""

from collections.abc import Callable
from functools import partial
from itertools import permutations, product

import numpy as np

from refmap.dataset import Floats
from refmap.engine.protocol import Protocol

from ..record import BOXES, Kind
from ..steps.box_arithmetic import inner_edges
from .overlaps import measuring_with

operands = Kind(
    "geometry",
    iou_types=BOXES,
    family="In the intersection, or in a box's area, one edge or side stands for another.",
)

FORMULA = "Check each operand: left and right go with the width, top and bottom with the height."
ROWS = {"left edge": 0, "top edge": 1, "right edge": 4, "bottom edge": 5}  # of a held box
WHOSE = {
    "the detection": ("detection",),
    "the object": ("object",),
    "each box": ("detection", "object"),
}

Slip = Callable[[Floats], Floats]  # takes x, y, width, height and the far corner, as rows


def with_row(row: int, parts: tuple[int, ...], box: Floats) -> Floats:
    """That row becomes the sum of these."""
    changed = box.copy()
    changed[row] = box[list(parts)].sum(0)
    return changed


def with_sides_as_far_corner(box: Floats) -> Floats:
    return box[[0, 1, 2, 3, 2, 3]]


def with_corner_added_again(box: Floats) -> Floats:
    return np.concatenate([box[:4], box[4:] + box[:2]])


SLIPS: dict[str, Slip] = {
    **{
        f"the {used} for the {meant}": partial(with_row, ROWS[meant], (ROWS[used],))
        for meant, used in permutations(ROWS, 2)
    },
    "x plus the height for the right edge": partial(with_row, 4, (0, 3)),
    "y plus the width for the right edge": partial(with_row, 4, (1, 2)),
    "y plus the width for the bottom edge": partial(with_row, 5, (1, 2)),
    "x plus the height for the bottom edge": partial(with_row, 5, (0, 3)),
    "the width for the right edge": partial(with_row, 4, (2,)),
    "the height for the bottom edge": partial(with_row, 5, (3,)),
    "the sides for the far corner": with_sides_as_far_corner,
    "the sum of the corners for the far corner": with_corner_added_again,
}


def in_intersection(slip: Slip, whose: tuple[str, ...], protocol: Protocol) -> Protocol:
    def meet(found: Floats, true: Floats) -> tuple[Floats, Floats]:
        boxes = {"detection": found, "object": true}
        return inner_edges(*(slip(box) if at in whose else box for at, box in boxes.items()))

    return measuring_with(protocol, meet=meet)


def in_area(slip: Slip, whose: tuple[str, ...], protocol: Protocol) -> Protocol:
    return measuring_with(
        protocol,
        areas_from_corners=True,
        misread=lambda at, box: slip(box) if at in whose else box,
    )


for (part, change), (name, whose), (what, slip) in product(
    {"intersection": in_intersection, "area": in_area}.items(), WHOSE.items(), SLIPS.items()
):
    operands.add(
        f"{part} takes {what} of {name}",
        f"In IoU, the {part} takes {what} of {name}.",
        FORMULA,
        "C1 V1",
        partial(change, slip, whose),
        replaces=f"{part}-operands",
    )


def from_one_box(edge: int, which: int, *boxes: Floats) -> tuple[Floats, Floats]:
    edges = np.concatenate(inner_edges(*boxes))
    edges[edge] = boxes[which][list(ROWS.values())[edge]]
    return edges[:2], edges[2:]


for (edge, name), (which, box) in product(enumerate(ROWS), enumerate(("detection", "object"))):
    operands.add(
        f"intersection has {name} of {box}",
        f"The intersection's {name} is always the {box}'s.",
        FORMULA,
        "C1 V1",
        partial(measuring_with, meet=partial(from_one_box, edge, which)),
        replaces="intersection-operands",
    )
