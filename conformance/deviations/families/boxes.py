"""Boxes are misread, rounded, clamped, shifted or narrowed, on one side or on both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from refmap.dataset import Dataset, Floats
from refmap.engine.pairs import everywhere
from refmap.engine.protocol import Protocol

from ..record import BOXES, Kind
from ..steps.edits import SIDES, Records, editing, held_in

boxes = Kind(
    "geometry",
    iou_types=BOXES,
    family="The boxes of the objects, of the detections or of both are read in another layout, "
    "rounded, clamped, shifted or held in a smaller type. The detections' sizes may follow.",
)

LAYOUT = "Convert each box to one layout, once, where it is read."
AS_GIVEN = "Keep coordinates as they are given, as doubles."


class Edit(NamedTuple):
    mistake: str
    replaces: str
    change: Callable[[Floats, Floats], Floats]  # takes boxes, and the size of each one's image


def corners(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])


def from_corners(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, 2:] - box[:, :2]])


def layout(mistake: str, change: Callable[[Floats], Floats]) -> Edit:
    return Edit(mistake, "layout", lambda box, _: change(box))


def columns(mistake: str, *order: int) -> Edit:
    return layout(mistake, lambda box: box[:, order])


def moved(mistake: str, *by: float) -> Edit:
    return Edit(mistake, "shift", lambda box, _: box + by)


def digits(how: str, name: str, change: Callable[[Floats], Floats]) -> dict[str, Edit]:
    return {
        f"corners-{name}": Edit(
            f"corners are {how}", "digits", lambda box, _: from_corners(change(corners(box)))
        ),
        f"boxes-{name}": Edit(
            f"x, y, width and height are {how}", "digits", lambda box, _: change(box)
        ),
    }


def clipped(mistake: str, lowest: float, highest: Callable[[Floats], Floats]) -> Edit:
    def change(box: Floats, size: Floats) -> Floats:
        return from_corners(np.fmin(np.maximum(corners(box), lowest), np.tile(highest(size), 2)))

    return Edit(mistake, "clipping", change)


def half_sides(box: Floats) -> Floats:
    return np.hstack([box[:, 2:] / 2, 0 * box[:, 2:]])


EDITS = {
    "sizes-read-as-corners": layout("width and height are read as the far corner", from_corners),
    "corners-read-as-sizes": layout("the far corner is read as width and height", corners),
    "midpoint-read-as-corner": layout(
        "a box's midpoint is read as its top-left corner", lambda box: box + half_sides(box)
    ),
    "corner-read-as-midpoint": layout(
        "a box's top-left corner is read as its midpoint", lambda box: box - half_sides(box)
    ),
    "axes-swapped": columns("the x and y axes are swapped", 1, 0, 3, 2),
    "x-and-y-swapped": columns("x and y are swapped, and the sides are not", 1, 0, 2, 3),
    "sides-swapped": columns("width and height are swapped", 0, 1, 3, 2),
    "width-for-height": columns("the width is used for the height", 0, 1, 2, 2),
    "height-for-width": columns("the height is used for the width", 0, 1, 3, 3),
    "x-for-y": columns("x is used for y", 0, 0, 2, 3),
    "y-for-x": columns("y is used for x", 1, 1, 2, 3),
    "far-corner-at-midpoint": layout(
        "the far corner is put at the midpoint", lambda box: box * (1, 1, 0.5, 0.5)
    ),
    "sides-doubled": layout(
        "each side is doubled about the midpoint",
        lambda box: box * (1, 1, 2, 2) - half_sides(box),
    ),
    "boxes-moved-on": moved("1 is added to x and y", 1, 1, 0, 0),
    "boxes-moved-back": moved("1 is taken from x and y", -1, -1, 0, 0),
    "far-corner-moved-on": moved("1 is added to the far corner", 0, 0, 1, 1),
    "far-corner-moved-back": moved("1 is taken from the far corner", 0, 0, -1, -1),
    "near-corner-moved-on": moved("1 is added to the near corner alone", 1, 1, -1, -1),
    "near-corner-moved-back": moved("1 is taken from the near corner alone", -1, -1, 1, 1),
    **digits("cut to whole numbers", "truncated", np.trunc),
    **digits("rounded to whole numbers", "rounded", np.round),
    **digits("rounded down to whole numbers", "rounded-down", np.floor),
    **digits("rounded to 1 decimal", "in-tenths", lambda values: values.round(1)),
    **digits("rounded to 2 decimals", "in-hundredths", lambda values: values.round(2)),
    **digits("held in float16", "in-float16", partial(held_in, "float16")),
    **digits("held in uint8", "in-uint8", partial(held_in, "uint8")),
    **digits("held in int16", "in-int16", partial(held_in, "int16")),
    **digits("held in uint16", "in-uint16", partial(held_in, "uint16")),
    "boxes-clipped": clipped("boxes are clipped to the image", 0, lambda size: size),
    "boxes-clipped-at-zero": clipped(
        "negative coordinates are raised to 0", 0, lambda size: size + np.inf
    ),
    "boxes-clipped-to-last-pixel": clipped(
        "boxes are clipped to the image's size less 1", 0, lambda size: size - 1
    ),
    "boxes-clipped-across": clipped(
        "boxes are clipped to the image with its sides swapped", 0, lambda size: size[:, ::-1]
    ),
    "near-corner-raised-to-zero": Edit(
        "a negative x or y is raised to 0, and the sides stay",
        "clipping",
        lambda box, _: np.maximum(box, 0),
    ),
    "sides-raised-to-one": Edit(
        "a side below 1 is raised to 1",
        "least-side",
        lambda box, _: np.maximum(box, (-np.inf, -np.inf, 1, 1)),
    ),
}
# The members that are often seen. On one side they have names of their own.
COMMON = {
    *("sizes-read-as-corners", "corners-read-as-sizes", "midpoint-read-as-corner"),
    *("corner-read-as-midpoint", "corners-truncated", "boxes-truncated", "corners-rounded"),
    *("boxes-rounded", "boxes-clipped", "boxes-clipped-at-zero"),
}
COMMON_IN_DETECTIONS = {
    "corners-truncated": "detections-truncated",
    "corners-rounded": "detections-rounded",
    "boxes-clipped": "detections-clipped",
}
CHANGE_NOTHING_ON_BOTH_SIDES = {"axes-swapped", "boxes-moved-on", "boxes-moved-back"}


def editing_boxes(edit: Edit, side: str, protocol: Protocol, resizes: bool = False) -> Protocol:
    def edited(dataset: Dataset, rows: Records) -> Records:
        box = edit.change(rows.box, dataset.images.sizes[rows.image])
        follows = resizes and rows is dataset.detections
        return replace(rows, box=box, area=box[:, 2] * box[:, 3] if follows else rows.area)

    mistaken = editing(protocol, side, edited)
    is_plain = edit.replaces in ("clipping", "digits float-width")  # else a side may be negative
    return mistaken if is_plain else replace(mistaken, windows=everywhere)


def add(name: str, edit: Edit, side: str, *, resizes: bool = False, **more: Any) -> None:
    where = "" if side == "records" else f"in the {SIDES[side]}, "
    sentence = where + edit.mistake + ", and the detections' sizes follow" * resizes + "."
    boxes.add(
        name,
        sentence if sentence.startswith("x") else sentence[0].upper() + sentence[1:],
        LAYOUT if edit.replaces == "layout" else AS_GIVEN,
        more.pop("rules", "S1"),
        partial(editing_boxes, edit, side, resizes=resizes),
        replaces=edit.replaces,
        **more,
    )


for (name, edit), side in product(EDITS.items(), reversed(SIDES)):
    if side == "records" and name in CHANGE_NOTHING_ON_BOTH_SIDES:
        continue
    is_common = name in {"records": COMMON, "detections": COMMON_IN_DETECTIONS}.get(side, ())
    if side != "records":
        name = COMMON_IN_DETECTIONS[name] if is_common else f"{name}-in-{side}"
    add(name, edit, side, is_rare=not is_common)
    if side != "objects":
        add(f"{name}-and-resized", edit, side, resizes=True, only_under="C9", includes=name)

for name, mistake, change in (
    (
        "float32-boxes",
        "boxes are held in float32, which moves an IoU that lies on a threshold",
        lambda box, _: held_in("float32", box),
    ),
    (
        "float32-corners",
        "corners are held in float32, and sizes taken from them, which moves an IoU on a threshold",
        lambda box, _: from_corners(corners(box).astype(np.float32)).astype(np.float64),
    ),
):
    edit = Edit(mistake, "digits float-width", change)
    add(name, edit, "records", rules="C3 V11", tier="convention", is_rare=False)
