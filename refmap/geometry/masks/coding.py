"""Masks as pycocotools codes them. It draws the polygons. Every mask here has been checked."""

from typing import Any

import numpy as np
from pycocotools import mask as coding

from ...dataset import Flags, Floats
from .column import Masks, sources_of

Encoded = dict[str, Any]  # as pycocotools takes a mask


def union(parts: list[Encoded]) -> Encoded:
    """Merged by halves, since merging one after another takes quadratic time."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    merged: Encoded = coding.merge([union(parts[:half]), union(parts[half:])])
    return merged


def texts_of(masks: Masks) -> list[bytes]:
    """M2: a mask is its run lengths, or the union of its polygons as pycocotools draws them."""
    texts = sources_of(masks)
    rows = np.isnan(masks["pixels"]).nonzero()[0]
    drawn: dict[int, bytes] = {}  # a mask may be here many times, once for each of its pairs
    for row, size in zip(rows.tolist(), masks["size"][rows].tolist(), strict=True):
        polygons = texts[row]
        if id(polygons) not in drawn:
            drawn[id(polygons)] = union(coding.frPyObjects(polygons, *size))["counts"]
        texts[row] = drawn[id(polygons)]
    return texts


def encoded(masks: Masks) -> list[Encoded]:
    both = zip(masks["size"].tolist(), texts_of(masks), strict=True)
    return [{"size": size, "counts": text} for size, text in both]


def pixel_counts(masks: Masks) -> Floats:
    counts: Floats = masks["pixels"].copy()
    is_polygons = np.isnan(counts)
    counts[is_polygons] = [coding.area(mask) for mask in encoded(masks[is_polygons])]
    return counts


def bitmap(mask: np.void) -> Flags:
    """One mask's pixels, height × width."""
    pixels: Flags = coding.decode(encoded(np.array([mask]))[0]).astype(bool)
    return pixels
