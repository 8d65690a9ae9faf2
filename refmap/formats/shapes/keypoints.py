"""Keypoints, flat as in COCO files or a row a point as in torchvision, as one checked column."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dataset import Dataset, Flags, Floats
from ...errors import InputError
from ...overlap.keypoints import is_labelled, points_of
from .record import Malformed, Shapes, as_numbers, refuse_first

FARTHEST = 1e100  # so that squared distances stay finite
LAYOUT = "write keypoints as [x1, y1, v1, x2, y2, v2, ...]"
MISSING = "it has no keypoints: give it some, or score boxes with the iou_type bbox"


def read_keypoints(raw: Sequence[Any], are_objects: bool, stated: Floats | None) -> Shapes:
    """`stated` is each object's `num_keypoints`, or NaN."""
    rows = np.arange(len(raw))
    points = all_points(raw, are_objects)
    is_used = np.ones(points.shape[:2], dtype=bool)  # K1: a detection's visibility has no effect
    if are_objects:
        is_unknown = np.isnan(points[..., 2]).any(axis=1)
        refuse_first(is_unknown, rows, "a keypoint's visibility is not a number: use 0, 1 or 2")
        is_used = points[..., 2] > 0
        points[~is_used & ~(np.abs(points[..., :2]) <= FARTHEST).all(axis=2), :2] = 0
    is_bad = ~(np.maximum(np.abs(points[..., 0]), np.abs(points[..., 1])) <= FARTHEST).all(axis=1)
    refuse_first(is_bad, rows, "a keypoint is NaN, infinite or huge: give its x and y in pixels")

    shape = np.zeros(len(raw), [("points", np.float64, points.shape[1:]), ("labelled", np.float64)])
    shape["points"], shape["labelled"] = points, is_used.sum(axis=1)
    warnings = []
    if stated is not None:
        is_stated = ~np.isnan(stated)
        contradictions = (is_stated & ((stated == 0) != (shape["labelled"] == 0))).sum()
        shape["labelled"][is_stated] = stated[is_stated]  # K2
        if contradictions:
            warnings.append(
                f"num_keypoints and the visibilities of {contradictions} object(s) disagree on "
                "whether any keypoint is labelled: as in COCO, num_keypoints decides which count"
            )
    extent = extent_of(points, is_used)
    return Shapes(shape, extent, lambda rows: extent[rows, 2] * extent[rows, 3], warnings)


def all_points(raw: Sequence[Any], are_objects: bool) -> Floats:
    """Record × keypoint × (x, y, visibility). An object without keypoints has none labelled."""
    if not len(raw):
        return np.zeros((0, 1, 3))
    alike = as_numbers(raw)
    if alike is not None and alike.ndim == 2 and alike.size and alike.shape[1] % 3 == 0:
        return alike.reshape(len(raw), -1, 3).copy()

    each = [points_in(given, row) for row, given in enumerate(raw)]
    counts = Counter(len(points) for points in each if len(points))
    if not counts:
        raise Malformed(0, MISSING)
    [(usual, _)] = counts.most_common(1)
    column = np.zeros((len(raw), usual, 3))
    for row, points in enumerate(each):
        if len(points) == usual:
            column[row] = points
        elif len(points):
            raise Malformed(
                row,
                f"it has {len(points)} keypoints, where others have {usual}: "
                "score each skeleton apart, with its own sigmas",
            )
        elif not are_objects:
            raise Malformed(row, MISSING)
    return column


def points_in(given: Any, row: int) -> Floats:
    numbers = np.zeros(0) if given is None else as_numbers(given)
    if numbers is None or numbers.ndim not in (1, 2):
        raise Malformed(row, f"its keypoints are not a list of numbers: {LAYOUT}")
    if numbers.shape[1:] == (2,):  # no visibilities, so all are labelled
        return np.column_stack([numbers, np.ones(len(numbers))])
    if numbers.shape[1:] not in ((), (3,)) or numbers.size % 3:
        raise Malformed(row, f"its keypoints do not come as three numbers each: {LAYOUT}")
    return numbers.reshape(-1, 3)


def extent_of(points: Floats, is_used: Flags) -> Floats:
    """K3: the box around the keypoints; an empty one if none is used."""
    places = points[..., 0], points[..., 1]
    least = np.column_stack([each.min(axis=1, where=is_used, initial=np.inf) for each in places])
    most = np.column_stack([each.max(axis=1, where=is_used, initial=-np.inf) for each in places])
    return np.where(is_used.any(axis=1, keepdims=True), np.hstack([least, most - least]), 0.0)


def review_keypoints(dataset: Dataset, sigmas: Sequence[float]) -> list[str]:
    objects, detections = points_of(dataset.objects), points_of(dataset.detections)
    if len(objects) and len(detections) and objects.shape[1] != detections.shape[1]:
        raise InputError(
            f"objects have {objects.shape[1]} keypoints and detections {detections.shape[1]}: "
            f"use one skeleton for both, and {LAYOUT}"
        )
    if len(objects) and objects.shape[1] != len(sigmas):
        raise InputError(
            f"objects have {objects.shape[1]} keypoints, but there are {len(sigmas)} sigmas: "
            "give one for each keypoint, with --sigmas or sigmas="
        )
    warnings = []
    if len(detections) and dataset.is_in_pixels and np.abs(detections[..., :2]).max() <= 1:
        warnings.append("every detected keypoint lies within 0..1: are they normalised?")
    if pointlike := ((dataset.objects.area == 0) & is_labelled(dataset.objects).any(axis=1)).sum():
        warnings.append(
            f"{pointlike} object(s) with keypoints have an area of 0, so only exact keypoints "
            "match them: OKS is scaled by the object's area"
        )
    return warnings
