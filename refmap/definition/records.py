"""What goes in: a list of ground-truth objects, and a list of detections."""

from collections.abc import Set
from dataclasses import dataclass
from math import isfinite
from typing import Any

Id = int | str  # S9: of an image or a class. It is only a label.


@dataclass(frozen=True)
class Box:
    """S1: (x, y) is the corner of least coordinates. A box is used as it is given."""

    x: float
    y: float
    width: float
    height: float

    def __post_init__(self) -> None:
        """S9: a box is finite, and no side is negative."""
        is_finite = all(map(isfinite, (self.x, self.y, self.width, self.height)))
        if not is_finite or self.width < 0 or self.height < 0:
            raise ValueError(f"{self} must be finite, with no negative side")

    @property
    def area(self) -> float:
        return self.width * self.height


# With eq=False, two records that have the same values are still two records. So make a new one for
# each repeat, and do not list the same one twice.
@dataclass(frozen=True, eq=False, kw_only=True)
class Object:
    """S1: one annotation of the ground truth."""

    image: Id
    category: Id  # its class
    box: Box | None = None
    shape: Any = None  # a mask, keypoints or a quadrilateral, if those are scored
    area: float | None = None  # C9
    is_crowd: bool = False  # C8; under Open Images, a group (O6)
    is_difficult: bool = False  # V6
    num_keypoints: int | None = None  # K2
    has_ignore_key: bool = False  # L5


@dataclass(frozen=True, eq=False, kw_only=True)
class Detection:
    """S1: one prediction."""

    image: Id
    category: Id
    score: float  # its confidence
    box: Box | None = None
    shape: Any = None

    def __post_init__(self) -> None:
        """S9: a score is finite."""
        if not isfinite(self.score):
            raise ValueError(f"the score {self.score} must be finite")


@dataclass(frozen=True, kw_only=True)
class ImageLabels:
    """L3, O2: what the annotators say of whole images. Each label is (image, class)."""

    positive: Set[tuple[Id, Id]] = frozenset()  # the class is there
    negative: Set[tuple[Id, Id]] = frozenset()  # it is not there
    not_exhaustive: Set[tuple[Id, Id]] = frozenset()  # not every object of it is annotated (L4)


def box_of(record: Object | Detection) -> Box:
    if record.box is None:
        raise ValueError(f"{record} needs a box")
    return record.box
