"""Masks are drawn or decoded wrongly, on one side or on both."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Flags, Floats
from refmap.engine.protocol import Protocol

from ..record import MASKS, Kind
from ..steps.edits import SIDES, Records, editing

masks = Kind(
    "geometry",
    iou_types=MASKS,
    family="Parts or vertices of a polygon are left out or rounded, it is drawn in another way, "
    "or run lengths are decoded wrongly.",
)

Size = tuple[int, int]
Parts = Sequence[Sequence[float]]

DRAW = (
    "Draw every part of a polygon from its vertices as given, as pycocotools does, and unite them."
)
DECODE = "Decode run lengths down the columns, background first."


def pixels_of(source: Any, size: Size) -> Flags:
    from ..steps import mask_edits  # the box path never imports pycocotools

    return mask_edits.pixels_of(source, size)


def with_parts(choose: Callable[[Parts], Parts]) -> Callable[[Parts, Size], Flags]:
    return lambda parts, size: pixels_of(choose(parts), size)


def with_vertices(move: Callable[[Floats], Floats]) -> Callable[[Parts, Size], Flags]:
    return with_parts(
        lambda parts: [move(np.reshape(part, (-1, 2))).ravel().tolist() for part in parts]
    )


def combined(combine: Callable[[Flags, Flags], Flags]) -> Callable[[Parts, Size], Flags]:
    return lambda parts, size: reduce(combine, (pixels_of([part], size) for part in parts))


def by_pillow(parts: Parts, size: Size) -> Flags:
    from PIL import Image, ImageDraw

    canvas = Image.new("L", size[::-1])
    for part in parts:
        ImageDraw.Draw(canvas).polygon(list(map(float, part)), fill=1, outline=1)
    return np.asarray(canvas) > 0


def along_columns(change: Callable[[Flags], Flags]) -> Callable[[Any, Size], Flags]:
    """Changes the pixels in the order in which runs count them."""
    return lambda source, size: change(pixels_of(source, size).ravel("F")).reshape(size, order="F")


def shifted(pixels: Flags, by: int) -> Flags:
    return np.pad(pixels, 1)[1 - by : len(pixels) + 1 - by]


def without_run(end: int, pixels: Flags) -> Flags:
    run = (pixels & ~shifted(pixels, 1)).cumsum()
    return np.asarray(pixels & (run != (run[-1] if end else 1)))


POLYGONS: dict[str, Callable[[Parts, Size], Flags]] = {
    "only the first part of a polygon is drawn": with_parts(lambda parts: parts[:1]),
    "only the last part of a polygon is drawn": with_parts(lambda parts: parts[-1:]),
    "the parts of a polygon are joined into one outline": with_parts(
        lambda parts: [[each for part in parts for each in part]]
    ),
    "triangles are left out": with_parts(lambda parts: [each for each in parts if len(each) > 6]),
    "the parts of a polygon are intersected": combined(np.logical_and),
    "overlapping parts of a polygon cancel": combined(np.logical_xor),
    "the last vertex is left out": with_vertices(lambda points: points[:-1]),
    "the first vertex is left out": with_vertices(lambda points: points[1:]),
    "vertices are cut to whole numbers": with_vertices(np.trunc),
    "vertices are rounded": with_vertices(np.round),
    "x and y of vertices are swapped": with_vertices(lambda points: points[:, ::-1]),
    "polygons are drawn with their outline, as by Pillow": by_pillow,
    "polygons are drawn with the image's sides swapped": lambda parts, size: (
        pixels_of(parts, (size[1], size[0])).ravel("F").reshape(size, order="F")
    ),
}
RUNS: dict[str, Callable[[Any, Size], Flags]] = {
    "are laid along rows": lambda source, size: pixels_of(source, size).ravel("F").reshape(size),
    "start with the foreground": along_columns(np.logical_not),
    "cover a pixel too many": along_columns(lambda pixels: pixels | shifted(pixels, 1)),
    "cover a pixel too few": along_columns(lambda pixels: pixels & shifted(pixels, -1)),
    "lose their first run": along_columns(partial(without_run, 0)),
    "lose their last run": along_columns(partial(without_run, 1)),
    "are read as empty": along_columns(np.zeros_like),
}


def is_polygon(rows: Records) -> Flags:
    assert rows.shape is not None
    return np.array([isinstance(each, list) for each in rows.shape["source"]], dtype=bool)


def is_uncompressed(rows: Records) -> Flags:
    assert rows.shape is not None
    return np.asarray(rows.shape["is_uncompressed"])


FORMS: dict[str, Callable[[Records], Flags]] = {
    "uncompressed runs": is_uncompressed,
    "runs given as RLE": lambda rows: ~is_polygon(rows),
    "all masks' runs": lambda rows: np.ones(len(rows), dtype=bool),
}


def redrawing(
    side: str, is_chosen: Callable[[Records], Flags], redraw: Any, protocol: Protocol
) -> Protocol:
    from ..steps.mask_edits import with_masks

    return editing(protocol, side, lambda _, rows: with_masks(rows, is_chosen(rows), redraw))


EDITS = [
    *((how, DRAW, is_polygon, redraw) for how, redraw in POLYGONS.items()),
    *(
        (f"{form} {how}", DECODE, is_chosen, redraw)
        for (form, is_chosen), (how, redraw) in product(FORMS.items(), RUNS.items())
    ),
]
for (how, fix, is_chosen, redraw), side in product(EDITS, reversed(SIDES)):
    masks.add(
        f"{how} in {side}",
        f"In the {SIDES[side]}, {how}.",
        fix,
        "M2",
        partial(redrawing, side, is_chosen, redraw),
        replaces="drawing" if fix is DRAW else "decoding",
    )


def flagging(is_chosen: Callable[[Records], Flags], protocol: Protocol) -> Protocol:
    def flagged(dataset: Dataset, rows: Records) -> Records:
        return replace(dataset.objects, is_crowd=dataset.objects.is_crowd | is_chosen(rows))

    return editing(protocol, "objects", flagged)


def flagging_by_form(is_chosen: Callable[[Records], Flags], protocol: Protocol) -> Protocol:
    return editing(
        protocol, "objects", lambda data, rows: replace(data.objects, is_crowd=is_chosen(rows))
    )


for form, is_chosen in (("RLE", FORMS["runs given as RLE"]), ("uncompressed RLE", is_uncompressed)):
    for name, mistake, change in (
        ("taken for a crowd", f"An object given as {form} is taken for a crowd.", flagging),
        (
            "in place of the crowd flag",
            f"An object is a crowd if it is given as {form}, and not otherwise.",
            flagging_by_form,
        ),
    ):
        masks.add(
            f"{form} {name}",
            mistake,
            "Read `iscrowd`: any object's mask can have any form.",
            "M4",
            partial(change, is_chosen),
            kind="ignore-rules",
            replaces="flag",
        )


@masks(
    "An object's size is its mask's, not its `area`.",
    "Take an object's size from its `area` field.",
    "C9",
    kind="ignore-rules",
    replaces="area",
)
def area_from_mask(protocol: Protocol) -> Protocol:
    from refmap.geometry.masks.coding import pixel_counts

    def measured(dataset: Dataset, rows: Records) -> Records:
        assert rows.shape is not None
        return replace(rows, area=pixel_counts(rows.shape))

    return editing(protocol, "objects", measured)
