"""Object keypoint similarity (OKS), which stands in for overlap when poses are scored.

The `shape` column has `points`, an x, y and visibility for each keypoint. An object's also has
`labelled`, how many of them the record says are labelled.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...dataset import Dataset, Detections, Flags, Floats, Integers, Objects
from ..checks import chunks

ROUNDING = 1e-9


def points_of(records: Objects | Detections) -> Floats:
    """Record × keypoint × (x, y, visibility)."""
    assert records.shape is not None
    points: Floats = records.shape["points"]
    return points


def x_and_y(points: Floats) -> Floats:
    """Each as a table of record × keypoint."""
    return np.stack([points[..., 0], points[..., 1]])


def object_area(objects: Objects) -> Floats:
    """K1: the scale is the object's `area`, not its box's."""
    return objects.area


def is_labelled(objects: Objects) -> Flags:
    """K1: hidden keypoints (visibility 1) count as visible ones (2) do."""
    return points_of(objects)[..., 2] > 0


def is_unlabelled(dataset: Dataset) -> Flags:
    assert dataset.objects.shape is not None
    has_none: Flags = dataset.objects.shape["labelled"] == 0
    return has_none


def offsets_from_region(places: Floats, box: Floats) -> Floats:
    """K2: how far each place lies outside the box grown by its own size on every side."""
    corner, size = box.T[:2, :, None], box.T[2:, :, None]
    before, beyond = (corner - size) - places, places - (corner + size * 2)
    offsets: Floats = np.maximum(before, 0.0) + np.maximum(beyond, 0.0)
    return offsets


def exponents(offsets: Floats, sigmas: Sequence[float], area: Floats) -> Floats:
    """K1, K4: a keypoint's similarity is exp(−this). The arithmetic is in the authority's order."""
    variances = (np.array(sigmas) * 2) ** 2
    squared_distance = offsets[0] ** 2 + offsets[1] ** 2
    exponent: Floats = squared_distance / variances / (area[:, None] + np.spacing(1)) / 2
    return exponent


def may_reach(lowest: float, exponent: Floats, is_compared: Flags) -> Flags:
    """exp(−x) is at most 1 / (1 + x), which is much quicker to compute.

    That needs x > −1, so a pair with any other is kept: a deviation can make an area negative.
    """
    margins = is_compared * (1 / np.fmax(1 + exponent, ROUNDING) - lowest)
    may: Flags = margins.sum(axis=1) >= -ROUNDING
    return may


def mean_where(values: Floats, is_counted: Flags) -> Floats:
    """The mean of each row's counted values.

    Rows with as many are summed together: zeros in place of the others would round differently.
    """
    counts = is_counted.sum(axis=1)
    means = np.zeros(len(values))
    for count in set(counts.tolist()):
        rows = (counts == count).nonzero()[0]
        means[rows] = values[rows][is_counted[rows]].reshape(-1, count).sum(axis=1) / count
    return means


def oks(
    dataset: Dataset,
    detections: Integers,
    objects: Integers,
    sigmas: Sequence[float],
    scale: Callable[[Objects], Floats] = object_area,
    compared: Callable[[Objects], Flags] = is_labelled,
    lowest: float = 0.0,
) -> Floats:
    """K1: the mean similarity over the object's labelled keypoints.

    K2: with none labelled, it is the mean over all keypoints, measured from around the box.
    A pair that cannot reach `lowest` may be given as 0.
    """
    if not len(objects):
        return np.zeros(0)
    rows, which = np.unique(objects, return_inverse=True)
    truth = dataset.objects.take(rows)
    is_compared = compared(truth)
    has_none = is_compared.sum(axis=1) == 0
    is_compared, area = is_compared | has_none[:, None], scale(truth)
    targets = x_and_y(points_of(truth))

    def measured(pairs: Integers) -> Floats:
        own = which[pairs]
        places = x_and_y(points_of(dataset.detections)[detections[pairs]])
        offsets = places - targets.take(own, axis=1)
        around = has_none[own].nonzero()[0]
        offsets[:, around] = offsets_from_region(
            places.take(around, axis=1), truth.box[own[around]]
        )
        exponent, is_counted = exponents(offsets, sigmas, area[own]), is_compared.take(own, axis=0)
        near = may_reach(lowest, exponent, is_counted) if lowest else slice(None)
        overlaps = np.zeros(len(pairs))
        overlaps[near] = mean_where(np.exp(-exponent[near]), is_counted[near])
        return overlaps

    coordinates = np.full(len(objects), 2 * len(sigmas))
    return np.concatenate(list(map(measured, chunks(np.arange(len(objects)), coordinates))))
