"""Keypoints, flat as in COCO files or a row a point as in torchvision, as one checked column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...dataset import Dataset, Flags, Floats, Objects
from ...errors import InputError
from ...settings import Settings
from ..checks import Malformed, Records, as_numbers, refuse_first
from .overlap import is_labelled, is_unlabelled, points_of

FARTHEST = 1e100  # so that squared distances stay finite
LAYOUT = "write keypoints as [x1, y1, v1, x2, y2, v2, ...]"
MISSING = "it has no keypoints: give it some, or score boxes with the iou_type bbox"


def read_keypoints(records: Records, image_sizes: Floats) -> Records:
    """Each shape is a record's `keypoints` and its `num_keypoints`, either of which may be None.

    Only a plain file of results gives the points themselves.
    """
    assert records.shape is not None
    written, rows = records.shape, np.arange(len(records))
    are_objects = isinstance(records, Objects)
    points = written
    if written.dtype == object:
        points = all_points([keypoints for keypoints, _ in written], are_objects)
    # K1: a detection's visibilities have no effect.
    is_used = labelled_in(points) if are_objects else np.ones(points.shape[:2], dtype=bool)
    if not -FARTHEST <= points.min(initial=0) <= points.max(initial=0) <= FARTHEST:
        is_placed = (np.abs(points[..., :2]) <= FARTHEST).all(axis=2)
        message = "a keypoint is NaN, infinite or huge: give its x and y in pixels"
        refuse_first((is_used & ~is_placed).any(axis=1), rows, message)
        points[~is_placed, :2] = 0.0

    fields: list[Any] = [("points", np.float64, points.shape[1:])]
    has_no_box, has_no_area = np.isnan(records.box[:, 0]), np.isnan(records.area)
    if not are_objects:  # a view, since there are many
        shape = np.ascontiguousarray(points).reshape(-1).view(fields)
    else:
        shape = np.zeros(len(rows), [*fields, ("labelled", np.intp)])
        shape["points"], shape["labelled"] = points, is_used.sum(axis=1)
        for row, (_, stated) in enumerate(written):
            if stated is not None:
                shape["labelled"][row] = checked_count(stated, row)  # K2
        message = "OKS is scaled by the object's size: give it an area or a bbox"
        refuse_first(has_no_box & has_no_area & is_used.any(axis=1), rows, message)
    box = records.box.copy()
    box[has_no_box] = extent_of(points[has_no_box], is_used[has_no_box])
    area = np.where(has_no_area, box[:, 2] * box[:, 3], records.area)  # K3
    return replace(records, shape=shape, box=box, area=area)


def labelled_in(points: Floats) -> Flags:
    message = "a keypoint's visibility is not a number: use 0, 1 or 2"
    refuse_first(np.isnan(points[..., 2]).any(axis=1), np.arange(len(points)), message)
    return points[..., 2] > 0


def checked_count(stated: Any, row: int) -> int:
    if type(stated) is int and 0 <= stated < 2**31:
        return stated
    count = as_numbers(stated)
    if count is None or count.ndim or not 0 <= count < 2**31 or count % 1:
        raise Malformed(row, "num_keypoints is not a count: correct it, or leave it out")
    return int(count)


def all_points(raw: Sequence[Any], are_objects: bool) -> Floats:
    """Record × keypoint × (x, y, visibility). An object without keypoints has none labelled."""
    if not len(raw):
        return np.zeros((0, 1, 3))
    alike = as_numbers(raw)
    if alike is not None and alike.ndim == 2 and alike.size and alike.shape[1] % 3 == 0:
        return alike.reshape(len(raw), -1, 3)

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


def review_keypoints(dataset: Dataset, settings: Settings) -> list[str]:
    sigmas = settings.sigmas or ()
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
    is_within_one = (np.abs(pose[:, :2]).max() <= 1 for pose in detections)
    if len(detections) and dataset.is_in_pixels and all(is_within_one):
        warnings.append("every detected keypoint lies within 0..1: are they normalised?")
    has_labelled = is_labelled(dataset.objects).any(axis=1)
    if contradictions := (has_labelled == is_unlabelled(dataset)).sum():
        warnings.append(
            f"num_keypoints and the visibilities of {contradictions} object(s) disagree on whether "
            "any keypoint is labelled: as in COCO, num_keypoints decides which objects count"
        )
    if pointlike := (has_labelled & (dataset.objects.area == 0)).sum():
        warnings.append(
            f"{pointlike} object(s) with keypoints have an area of 0, so only exact keypoints "
            "match them: OKS is scaled by the object's area"
        )
    return warnings
