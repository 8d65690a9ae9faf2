"""Masks drawn or decoded in other ways. This imports pycocotools, so import it where it is used."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from pycocotools import mask as coding

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.geometry.masks.coding import pixel_counts
from refmap.geometry.masks.column import sources_of
from refmap.geometry.masks.compression import text_of_pixels
from refmap.geometry.masks.overlap import mask_overlap
from refmap.geometry.masks.reading import with_runs

from .edits import Records

Polygons = tuple[tuple[float, ...], ...]
Size = tuple[int, int]  # height, width
Redraw = Callable[[Any, Size], Flags]  # takes polygons or compressed runs


def mask_areas(dataset: Dataset, detections: Integers, objects: Integers) -> list[Floats]:
    """The pixels in both masks of each pair, in the detection's, and in the object's."""
    areas = []
    for masks, rows in ((dataset.detections.shape, detections), (dataset.objects.shape, objects)):
        assert masks is not None
        distinct, which = np.unique(rows, return_inverse=True)
        areas.append(pixel_counts(masks[distinct])[which])
    iou = mask_overlap(dataset, detections, objects, crowds=False)
    return [np.round(iou * (areas[0] + areas[1]) / (1 + iou)), *areas]


def pixels_of(source: Polygons | str, size: Size) -> Flags:
    if isinstance(source, str):
        return np.asarray(coding.decode({"size": list(size), "counts": source}), dtype=bool)
    parts = [list(part) for part in source if len(part) >= 6]
    if not parts:
        return np.zeros(size, dtype=bool)
    return np.asarray(coding.decode(coding.merge(coding.frPyObjects(parts, *size))), dtype=bool)


@lru_cache(maxsize=16_384)
def redrawn(redraw: Redraw, source: Polygons | str, size: Size) -> str:
    return text_of_pixels(redraw(source, size))


def with_masks(rows: Records, is_chosen: Flags, redraw: Redraw) -> Records:
    assert rows.shape is not None
    chosen, texts = rows.shape[is_chosen], []
    for source, (height, width) in zip(sources_of(chosen), chosen["size"].tolist(), strict=True):
        key = source.decode() if isinstance(source, bytes) else tuple(map(tuple, source))
        texts.append(redrawn(redraw, key, (height, width)))
    return replace(rows, shape=with_runs(rows.shape, is_chosen.nonzero()[0], texts))
