"""Mistakes in how oriented boxes are compared."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Floats, Integers
from refmap.engine.pairs import everywhere
from refmap.engine.protocol import Protocol
from refmap.geometry.quadrilaterals.reading import HALVES, extents

from ..record import ORIENTED, Kind
from ..steps.edits import selecting, with_detections, with_objects

oriented = Kind("geometry", iou_types=ORIENTED, replaces="quadrilaterals")

AS_GIVEN = "Intersect the quadrilaterals themselves, as they are given."
EPSILON = 1e-7  # of Ultralytics' batch_probiou


def redrawn(protocol: Protocol, redraw: Callable[[Floats], Floats]) -> Protocol:
    """Every shape is replaced. Its area stays."""

    def edit(dataset: Dataset) -> Dataset:
        for rows, edited in (
            (dataset.objects, with_objects),
            (dataset.detections, with_detections),
        ):
            assert rows.shape is not None
            corners = redraw(rows.shape)
            dataset = edited(dataset, shape=corners, box=extents(corners))
        return dataset

    return selecting(protocol, edit)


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


@oriented("A concave shape is replaced by its convex hull.", AS_GIVEN, "Q1")
def convex_hulls_compared(protocol: Protocol) -> Protocol:
    return redrawn(protocol, lambda corners: four_corners_of("convex_hull", corners))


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
    "An IoU that equals the threshold passes; under DOTA it must exceed it.",
    "Compare with >, not >=.",
    "D1",
    tier="convention",
    replaces="",
)
def threshold_accepts_equality(protocol: Protocol) -> Protocol:
    return replace(protocol, passing_overlap=float)
