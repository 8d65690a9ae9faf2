"""The overlap of masks, which pycocotools codes and counts. Every mask here has been checked."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coding

from ..dataset import Dataset, Flags, Floats, Integers

MASK = np.dtype(
    [
        ("source", object),  # compressed run lengths, or a list of polygons not yet drawn
        ("size", np.intp, 2),  # height, width
        ("start", np.float64, 2),  # x and y before which no pixel is set
        ("end", np.float64, 2),  # and after which none is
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


def encoded_by_row(masks: Masks, rows: Integers) -> dict[int, Encoded]:
    distinct = np.unique(rows)
    return dict(zip(distinct.tolist(), encoded(masks[distinct]), strict=True))


def may_touch(first: Masks, first_rows: Integers, second: Masks, second_rows: Integers) -> Flags:
    start = np.maximum(first["start"][first_rows], second["start"][second_rows])
    end = np.minimum(first["end"][first_rows], second["end"][second_rows])
    bounds_meet: Flags = (start[:, 0] < end[:, 0]) & (start[:, 1] < end[:, 1])
    return bounds_meet


def mask_overlap(
    dataset: Dataset, detections: Integers, objects: Integers, crowds: bool = True
) -> Floats:
    """M1: pixels in both, over pixels in either.

    M4: where there are crowds, overlap with one is over the detection's own pixels.
    """
    found, truth = dataset.detections.shape, dataset.objects.shape
    assert found is not None and truth is not None
    near = may_touch(found, detections, truth, objects).nonzero()[0]
    found_masks = encoded_by_row(found, detections[near])
    true_masks = encoded_by_row(truth, objects[near])

    pairs = zip(objects[near].tolist(), detections[near].tolist(), strict=True)
    measured = [np.zeros((0, 1))]
    for row, its_pairs in groupby(pairs, key=itemgetter(0)):
        is_crowd = crowds and dataset.objects.is_crowd[row]
        masks = [found_masks[detection] for _, detection in its_pairs]
        measured.append(coding.iou(masks, [true_masks[row]], [is_crowd]))
    overlaps = np.zeros(len(objects))
    overlaps[near] = np.concatenate(measured)[:, 0]
    return overlaps
