"""Stable sorting by several keys, and the grouping of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset, Integers

SortKey = NDArray[Any]
LONG_COLUMN = 4096


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each object and each detection, as a number from 0 to count − 1."""

    objects: Integers
    detections: Integers
    count: int


def by_class(dataset: Dataset) -> Groups:
    return Groups(dataset.objects.category, dataset.detections.category, len(dataset.classes.ids))


def by_image(dataset: Dataset) -> Groups:
    return Groups(dataset.objects.image, dataset.detections.image, len(dataset.images.ids))


def by_image_and_class(dataset: Dataset) -> Groups:
    image_count = len(dataset.images.ids)
    return Groups(
        dataset.objects.category * image_count + dataset.objects.image,
        dataset.detections.category * image_count + dataset.detections.image,
        len(dataset.classes.ids) * image_count,
    )


def order_by(keys: Sequence[SortKey]) -> Integers:
    """Rows by the first key, ascending, then by the next. Full ties keep their order.

    This is numpy's lexsort. On long columns numpy sorts plain integers many times faster, so
    there the keys are sorted a word at a time, last first, with the row in each word's low bits.
    """
    count = len(keys[0])
    if count < LONG_COLUMN:
        return np.lexsort(keys[::-1])
    row_bits = count.bit_length()
    rows = np.arange(count)
    order = rows
    for word in words(keys, 63 - row_bits):
        tagged = (word if order is rows else word[order]) << row_bits
        tagged |= rows
        tagged.sort()
        tagged &= (1 << row_bits) - 1
        order = tagged if order is rows else order[tagged]
    return order


def words(keys: Sequence[SortKey], width: int) -> Iterator[Integers]:
    """The bits of the keys, least significant first, in words of this width."""
    word, used = np.zeros(len(keys[0]), dtype=np.int64), 0
    for key in reversed(keys):
        bits = as_unsigned(key)
        length = int(bits.max()).bit_length()
        while length > width - used:
            room = width - used
            yield word | (bits & np.uint64((1 << room) - 1)).view(np.int64) << used
            bits >>= np.uint64(room)
            word, used, length = np.zeros_like(word), 0, length - room
        word |= bits.view(np.int64) << used
        used += length
    yield word


def as_unsigned(key: SortKey) -> NDArray[np.uint64]:
    """Whole numbers from 0 that are in the key's order."""
    if key.dtype.kind == "f":
        # Read as integers, doubles keep their order, except that the negative ones run backwards.
        key = np.add(key, 0.0, dtype=np.float64).view(np.int64)  # adding 0 turns −0 into 0
        key ^= (key >> 63) & np.iinfo(np.int64).max
    signed = key.astype(np.int64, copy=False)
    unsigned: NDArray[np.uint64] = (signed - signed.min()).view(np.uint64)
    return unsigned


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


def stretches(lengths: Integers, total: int) -> list[slice]:
    """Consecutive rows whose lengths add up to about `total`, so that working memory is bounded.

    There is always one, even of no rows.
    """
    stretch = (lengths.cumsum() - lengths) // total
    boundaries = ((stretch[1:] != stretch[:-1]).nonzero()[0] + 1).tolist()
    return list(starmap(slice, pairwise([0, *boundaries, len(lengths)])))
