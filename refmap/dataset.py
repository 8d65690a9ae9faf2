"""Objects and detections as numpy columns: row i of every column is the same record."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Identifier = int | str

AnyColumns = TypeVar("AnyColumns", bound="Columns")


class Columns:
    """A record whose fields are columns of equal length, or None."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def take(self: AnyColumns, rows: Integers) -> AnyColumns:
        """These rows, in this order."""
        columns = vars(self).values()
        return type(self)(*[None if each is None else each.take(rows, axis=0) for each in columns])

    def where(self: AnyColumns, is_kept: Flags) -> AnyColumns:
        return self.take(is_kept.nonzero()[0])

    @classmethod
    def joined(cls: type[AnyColumns], parts: Sequence[AnyColumns]) -> AnyColumns:
        """The rows of each part in turn."""
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*[None if each[0] is None else np.concatenate(each) for each in columns])


@dataclass(frozen=True, eq=False)
class Images:
    """In ascending order of id, which is the order that breaks COCO's ties."""

    ids: tuple[Identifier, ...]
    names: tuple[str, ...]  # for people: the file name, or else the id
    sizes: Floats  # width and height; NaN where unknown
    listed_at: Integers  # position in the ground truth's own list


@dataclass(frozen=True, eq=False)
class Classes:
    ids: tuple[Identifier, ...]
    names: tuple[str, ...]  # distinct
    frequencies: tuple[str, ...] | None = None  # LVIS's r, c or f (L6)


class Label(IntEnum):
    """What the annotators say of a class in an image as a whole."""

    NEGATIVE = 0  # it is not there
    POSITIVE = 1  # it is there
    NOT_EXHAUSTIVE = 2  # not every object of it is annotated


@dataclass(frozen=True, eq=False)
class ImageLabels(Columns):
    image: Integers
    category: Integers
    label: Integers  # a Label


@dataclass(frozen=True, eq=False)
class Objects(Columns):
    position: Integers  # in the input, from 0
    image: Integers  # index into Images
    category: Integers  # index into Classes
    box: Floats  # x, y, width, height
    area: Floats  # decides the size range; in COCO files it is the mask's
    is_crowd: Flags
    is_difficult: Flags
    shape: NDArray[Any] | None = None  # masks or keypoints, if those are scored
    identifier: Integers | None = None  # COCO's annotation id, which no rule reads (S9)
    has_ignore_key: Flags | None = None  # only LVIS reads it (L5)


@dataclass(frozen=True, eq=False)
class Detections(Columns):
    position: Integers
    image: Integers
    category: Integers
    box: Floats
    area: Floats
    score: Floats
    shape: NDArray[Any] | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    images: Images
    classes: Classes
    objects: Objects
    detections: Detections
    is_in_pixels: bool = True  # false for normalised boxes whose image sizes are unknown
    labels: ImageLabels | None = None  # of a federated data set: LVIS or Open Images
