"""Mistakes in how oriented boxes are compared."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.engine.pairs import everywhere
from refmap.engine.protocol import Protocol
from refmap.geometry.quadrilaterals.overlap import quadrilateral_overlap
from refmap.geometry.quadrilaterals.reading import HALVES, corners_from_centre, extents
from refmap.protocols.voc import is_difficult

from ..record import ORIENTED, Kind, Parameter
from ..steps.edits import (
    SIDES,
    Records,
    editing,
    keeping_objects,
    measuring,
    selecting,
    with_detections,
    with_objects,
)

oriented = Kind("geometry", iou_types=ORIENTED, replaces="quadrilaterals")

AS_GIVEN = "Intersect the quadrilaterals themselves, as they are given."
EPSILON = 1e-7  # of Ultralytics' batch_probiou


def redrawn(
    protocol: Protocol, redraw: Callable[[Floats], Floats], side: str = "records"
) -> Protocol:
    """Every shape is replaced. Its area stays."""

    def edit(dataset: Dataset, rows: Records) -> Records:
        assert rows.shape is not None
        corners = redraw(rows.shape)
        return replace(rows, shape=corners, box=extents(corners))

    return editing(protocol, side, edit)


def upright_around(corners: Floats) -> Floats:
    box = extents(corners)[:, None]
    upright: Floats = box[..., :2] + box[..., 2:] * (HALVES + 0.5)
    return upright


def four_corners_of(name: str, corners: Floats) -> Floats:
    """Of the outline that a function of shapely gives. One with fewer repeats its last corner."""
    import shapely

    outlines = getattr(shapely, name)(shapely.multipoints(corners))
    points, counts = shapely.get_coordinates(outlines), shapely.get_num_coordinates(outlines)
    rows = (counts.cumsum() - counts)[:, None] + np.minimum(np.arange(4), counts[:, None] - 1)
    redrawn_corners: Floats = points[rows]
    return redrawn_corners


@oriented("The upright boxes around the shapes are compared.", AS_GIVEN, "Q2")
def upright_boxes_compared(protocol: Protocol) -> Protocol:
    return redrawn(protocol, upright_around)


@oriented("Each shape is replaced by the smallest rectangle around it.", AS_GIVEN, "Q1")
def rectangles_fitted(protocol: Protocol) -> Protocol:
    return redrawn(protocol, lambda corners: four_corners_of("oriented_envelope", corners))


def from_two_sides(corners: Floats) -> Floats:
    along, across = ((corners[:, at + 1] - corners[:, at]) @ (1, 1j) for at in (0, 1))
    sizes = [np.abs(along), np.abs(across), np.angle(along)]
    return corners_from_centre(np.column_stack([corners.mean(axis=1), *sizes]))


@oriented(
    "Each shape is taken for a rectangle, with the lengths of its first two sides.", AS_GIVEN, "Q1"
)
def rectangles_from_two_sides(protocol: Protocol) -> Protocol:
    return redrawn(protocol, from_two_sides)


@oriented("A concave shape is replaced by its convex hull.", AS_GIVEN, "Q1")
def convex_hulls_compared(protocol: Protocol) -> Protocol:
    return redrawn(protocol, lambda corners: four_corners_of("convex_hull", corners))


CORNER_EDITS: dict[str, tuple[str, Callable[[Floats], Floats]]] = {
    "truncated": ("cut to whole numbers", np.trunc),
    "rounded": ("rounded to whole numbers", np.round),
    "in-tenths": ("rounded to 1 decimal", lambda corners: corners.round(1)),
    "clipped-at-zero": ("raised to 0 if they are negative", lambda corners: corners.clip(0)),
}
for (name, (how, redraw)), side in product(CORNER_EDITS.items(), reversed(SIDES)):
    oriented.add(
        f"quadrilaterals {name}" + f" in {side}" * (side != "records"),
        f"The corners of the {SIDES[side]} are {how}.",
        AS_GIVEN,
        "Q1",
        partial(redrawn, redraw=redraw, side=side),
        replaces="digits",
        family="The corners of oriented boxes are rounded or clamped, on one side or on both.",
        is_rare=side == "objects" or name not in ("truncated", "rounded"),
    )


@oriented(
    "An object is dropped if the smallest rectangle around it has a side below {}.",
    "Count every object, however thin.",
    "Q2",
    replaces="thin",
    parameter=Parameter((2, 1)),
)
def thin_objects_dropped(protocol: Protocol, least: float) -> Protocol:
    def is_thick(dataset: Dataset) -> Flags:
        assert dataset.objects.shape is not None
        rectangles = four_corners_of("oriented_envelope", dataset.objects.shape)
        sides: Floats = np.linalg.norm(np.diff(rectangles[:, :3], axis=1), axis=2).min(axis=1)
        return sides >= least

    return keeping_objects(protocol, is_thick)


def gaussians(corners: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of a point that is drawn evenly from each rectangle."""
    sides = corners[:, 1:3] - corners[:, :2]
    return corners.mean(axis=1), sides.swapaxes(1, 2) @ sides / 12


def probabilistic_iou(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
    """1 less the Hellinger distance, by way of the Bhattacharyya distance."""
    assert dataset.detections.shape is not None and dataset.objects.shape is not None
    first_mean, first = gaussians(dataset.detections.shape[detections])
    second_mean, second = gaussians(dataset.objects.shape[objects])
    (x, y), (xx, xy, _, yy) = (first_mean - second_mean).T, (first + second).reshape(-1, 4).T
    spread = xx * yy - xy**2
    own_spreads = np.sqrt(np.linalg.det(first).clip(0) * np.linalg.det(second).clip(0))
    distance = (yy * x**2 - 2 * xy * x * y + xx * y**2) / (spread + EPSILON) / 4
    distance += np.log(spread / (4 * own_spreads + EPSILON) + EPSILON) / 2
    overlaps: Floats = 1 - np.sqrt(1 - np.exp(-distance.clip(EPSILON, 100)) + EPSILON)
    return overlaps


@oriented(
    "Shapes are fitted with rectangles and compared as Gaussians (ProbIoU), not by their areas.",
    AS_GIVEN,
    "Q2",
    includes="rectangles-fitted",
)
def gaussians_compared(protocol: Protocol) -> Protocol:
    return replace(rectangles_fitted(protocol), overlap=probabilistic_iou, windows=everywhere)


@oriented(
    "A detection's area is that of the upright box around it.",
    "Use the area of the quadrilateral.",
    "Q3",
    never_under="V6",
    replaces="detection-area",
)
def area_of_upright_box(protocol: Protocol) -> Protocol:
    return selecting(
        protocol, lambda data: with_detections(data, area=data.detections.box[:, 2:].prod(axis=1))
    )


@oriented(
    "Overlap with a difficult object is over the detection's own area, as with COCO's crowds.",
    "Use the ordinary IoU for a difficult object.",
    "Q2 V6",
    only_under="V6",
    kind="ignore-rules",
    replaces="crowd-overlap",
)
def difficult_overlap_as_crowds(protocol: Protocol) -> Protocol:
    as_coco = replace(protocol, overlap=partial(quadrilateral_overlap, crowds=True))
    return measuring(as_coco, lambda data: with_objects(data, is_crowd=is_difficult(data)))


@oriented(
    "An IoU that equals the threshold passes; under DOTA it must exceed it.",
    "Compare with >, not >=.",
    "D1",
    tier="convention",
    kind="thresholds",
    replaces="",
)
def threshold_accepts_equality(protocol: Protocol) -> Protocol:
    return replace(protocol, passing_overlap=float)
