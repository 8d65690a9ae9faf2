"""The overlap of quadrilaterals, for whole columns of pairs at once."""

from functools import reduce

import numpy as np

from ...dataset import Dataset, Floats, Integers
from ...engine.pairs import Windows
from ..boxes import intersection_area, over_union_or_detection, paired_boxes
from .reading import areas

DECIMALS = 12  # Q2


def heights(corners: Floats, side: int, *places: Floats) -> list[Floats]:
    """The y of one side at each x."""
    (x, y), (end_x, end_y) = corners[side - 1], corners[side]
    run = np.where(end_x == x, 1, end_x - x)  # an upright side spans no x, so it adds nothing
    return [y + (end_y - y) * ((place - x) / run).clip(0, 1) for place in places]


def signed_area_between(first: Floats, second: Floats, a: int, b: int) -> Floats:
    """Between side a of the first and side b of the second, over the x that both span.

    It is negative if one side runs to the right and the other to the left.
    """
    (a_start, a_end), (b_start, b_end) = first[[a - 1, a], 0], second[[b - 1, b], 0]
    left = np.maximum(np.minimum(a_start, a_end), np.minimum(b_start, b_end))
    right = np.minimum(np.maximum(a_start, a_end), np.maximum(b_start, b_end))
    at_left, at_right = np.subtract(heights(first, a, left, right), heights(second, b, left, right))
    gaps = np.abs(at_left) + np.abs(at_right)
    # A trapezoid, which is less where the sides cross, and make two triangles.
    mean_gap = gaps / 2 + np.minimum(at_left * at_right, 0) / np.where(gaps > 0, gaps, 1)
    directions = np.sign(a_end - a_start) * np.sign(b_end - b_start)
    area: Floats = np.maximum(right - left, 0) * mean_gap * directions
    return area


def shared_areas(first: Floats, second: Floats) -> Floats:
    """A vertical line meets two shapes in stretches p to q and r to s, say. These share a length of
    (|p − s| + |q − r| − |p − r| − |q − s|) / 2, so the shapes share half the sum of the signed
    areas between their sides. Concave, flat and touching shapes need no case of their own.
    """
    origin = second[:, :1]  # measured from a corner, so that large coordinates lose no digits
    first, second = ((each - origin).transpose(1, 2, 0).copy() for each in (first, second))
    between = (signed_area_between(first, second, a, b) for a in range(4) for b in range(4))
    return np.abs(reduce(np.add, between)) / 2


def paired_areas(dataset: Dataset, detections: Integers, objects: Integers) -> list[Floats]:
    """The area in both, the detection's, and the object's."""
    assert dataset.detections.shape is not None and dataset.objects.shape is not None
    first, second = dataset.detections.shape[detections], dataset.objects.shape[objects]
    first_area, second_area = areas(first), areas(second)
    shared = np.minimum(shared_areas(first, second), np.minimum(first_area, second_area))
    return [shared, first_area, second_area]


def quadrilateral_overlap(
    dataset: Dataset, detections: Integers, objects: Integers, crowds: bool
) -> Floats:
    """Q2: the area in both, over the area in either. Q3: with a crowd, over the detection's own."""
    overlaps = np.zeros(len(objects))
    near = intersection_area(*paired_boxes(dataset, detections, objects), 0).nonzero()[0]
    if len(near):
        is_crowd = dataset.objects.is_crowd[objects[near]] & crowds
        shared, first, second = paired_areas(dataset, detections[near], objects[near])
        overlaps[near] = over_union_or_detection(shared, first, second, is_crowd)
    return overlaps.round(DECIMALS)


def windows_around_extents(dataset: Dataset, lowest_overlap: float) -> Windows:
    """Where a detection's left edge must lie, for the upright boxes around the two to meet."""
    left, width = dataset.objects.box[:, 0], dataset.objects.box[:, 2]
    widest = dataset.detections.box[:, 2].max(initial=0.0)
    rounding = 1e-9 * (np.abs(left) + width + widest)
    return Windows(dataset.detections.box[:, 0], left - widest - rounding, left + width + rounding)
