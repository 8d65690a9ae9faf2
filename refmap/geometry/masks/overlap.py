"""The overlap of masks, which pycocotools codes and counts. Every mask here has been checked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coding

from ...dataset import Dataset, Flags, Floats, Integers
from ...engine.ordering import by_image_and_class, order_by

MASK = np.dtype(
    [
        ("source", object),  # compressed run lengths, or a list of polygons not yet drawn
        ("is_uncompressed", bool),  # as it was given, which no rule reads
        ("size", np.intp, 2),  # height, width
        ("left", np.float64),  # no pixel is set before this x
        ("right", np.float64),  # or after this one
    ]
)
Masks = NDArray[np.void]
Encoded = dict[str, Any]  # as pycocotools takes a mask


def union(parts: list[Encoded]) -> Encoded:
    """Merged by halves, since merging one after another takes quadratic time."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    merged: Encoded = coding.merge([union(parts[:half]), union(parts[half:])])
    return merged


def encoded(masks: Masks) -> list[Encoded]:
    """M2: a mask is its run lengths, or the union of its polygons as pycocotools draws them."""
    return [
        union(coding.frPyObjects(source, *size))
        if isinstance(source, list)
        else {"size": size, "counts": source}
        for source, size in zip(masks["source"].tolist(), masks["size"].tolist(), strict=True)
    ]


def pixel_counts(masks: Masks) -> Floats:
    return np.array([coding.area(mask) for mask in encoded(masks)], dtype=np.float64)


def bitmap(mask: np.void) -> Flags:
    """One mask's pixels, height × width."""
    pixels: Flags = coding.decode(encoded(np.array([mask]))[0]).astype(bool)
    return pixels


def may_touch(first: Masks, first_rows: Integers, second: Masks, second_rows: Integers) -> Flags:
    left = np.maximum(first["left"][first_rows], second["left"][second_rows])
    right = np.minimum(first["right"][first_rows], second["right"][second_rows])
    columns_meet: Flags = left < right
    return columns_meet


def split_by(group: Integers, values: Integers) -> list[Integers]:
    order = order_by([group])
    starts = np.diff(group[order], prepend=-1).nonzero()[0]
    return np.split(values[order], starts)[1:]


def distinct(values: Integers) -> tuple[Integers, Integers]:
    """The distinct values, and the place of each value among them."""
    ascending = np.array(sorted(set(values.tolist())))
    return ascending, ascending.searchsorted(values)


def mask_overlap(dataset: Dataset, detections: Integers, objects: Integers, crowds: bool) -> Floats:
    """M1: pixels in both, over pixels in either.

    M4: where there are crowds, overlap with one is over the detection's own pixels.
    """
    found, truth = dataset.detections.shape, dataset.objects.shape
    assert found is not None and truth is not None
    is_crowd = dataset.objects.is_crowd & crowds
    overlaps = np.zeros(len(objects))
    near = may_touch(found, detections, truth, objects).nonzero()[0]
    # A call is costly, so each image and class is measured at once, as a table.
    for pairs in split_by(by_image_and_class(dataset).objects[objects[near]], near):
        rows, row_of = distinct(detections[pairs])
        columns, column_of = distinct(objects[pairs])
        table = coding.iou(encoded(found[rows]), encoded(truth[columns]), is_crowd[columns])
        overlaps[pairs] = table[row_of, column_of]
    return overlaps
