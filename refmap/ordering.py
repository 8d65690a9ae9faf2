"""Stable sorting by several keys, and the grouping of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset, Integers

SortKey = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each object and each detection, as a number from 0 to count − 1."""

    objects: Integers
    detections: Integers
    count: int


def by_class(dataset: Dataset) -> Groups:
    return Groups(dataset.objects.category, dataset.detections.category, len(dataset.classes.ids))


def by_image_and_class(dataset: Dataset) -> Groups:
    image_count = len(dataset.images.ids)
    return Groups(
        dataset.objects.category * image_count + dataset.objects.image,
        dataset.detections.category * image_count + dataset.detections.image,
        len(dataset.classes.ids) * image_count,
    )


def order_by(keys: Sequence[SortKey]) -> Integers:
    """Rows by the first key, ascending, then by the next. Full ties keep their order."""
    return np.lexsort(keys[::-1])


def places_within(group: Integers) -> Integers:
    """For each row, how many earlier rows are of its group."""
    order = order_by([group])
    grouped = group[order]
    row = np.arange(len(group))
    starts_group = np.ones(len(group), dtype=bool)
    starts_group[1:] = grouped[1:] != grouped[:-1]
    places = np.empty_like(row)
    places[order] = row - np.maximum.accumulate(row * starts_group)
    return places
