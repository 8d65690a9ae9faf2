"""An IoU type is a frozen record of how its shapes are read, checked, overlapped and written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..dataset import Dataset, Detections, Floats, Objects
from ..engine.protocol import Protocol
from ..settings import Settings

Fields = dict[str, list[Any]]  # for each key of a COCO record, the value in each row


@dataclass(frozen=True, kw_only=True)
class Shapes:
    """What is scored in place of a record's box. They travel in the `shape` columns."""

    keys: tuple[str, ...]  # in a COCO record: the shape's own, then any that is read with it
    per_image_key: str  # in a dict of one image's arrays
    # Checks the shapes as written, given each one's image size. Fills in boxes and areas.
    read: Callable[[Any, Floats], Any]
    # The refusals and warnings that need objects, detections and settings together.
    review: Callable[[Dataset, Settings], list[str]]
    write: Callable[[Objects | Detections], Fields]
    # The fields of the definition's records that hold the shapes, for `literal=True`.
    for_definition: Callable[[Objects | Detections], Fields]


@dataclass(frozen=True, kw_only=True)
class IouType:
    name: str
    # Puts its own overlap into a protocol for boxes. The flag says whether that has crowds.
    measure: Callable[[Protocol, bool], Protocol]
    overlap_name: str = "IoU"  # for people
    is_oriented: bool = False  # its shapes are four corners, which stand in for the box
    shapes: Shapes | None = None
    scores_boxes: bool = False  # if not, a record needs no box
    has_skeleton: bool = False  # its shapes are poses: so many points, each with a sigma
    takes_polygons: bool = False
    counts_pixels: bool = False  # an overlap is a ratio of whole numbers, so no rounding moves it

    @property
    def has_boxes(self) -> bool:
        """Upright or oriented."""
        return self.scores_boxes or self.is_oriented
