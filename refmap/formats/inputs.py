"""What was read, from where, and how."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..dataset import Dataset
from .hashes import Seen, hash_of
from .joining import Joins
from .options import Side
from .table import Table


class Origin(NamedTuple):
    source: str
    format: str
    layout: str
    confidence: str | None  # "first" or "last", where only its place tells it from the box
    seen: Seen  # no file, for data in memory
    made_for: str | None  # the family of protocols that it plainly belongs to


def origin_of(table: Table, side: Side) -> Origin:
    layout = "normalised-cxcywh" if table.layout == "yolo" else table.layout
    if table.format == "YOLO" and (table.has_polygons or table.skeleton):
        layout = "normalised polygons" if table.has_polygons else f"{layout}, poses"
    if side.iou_type.is_oriented:
        layout = "normalised " * table.is_normalised + "quadrilaterals"
    return Origin(table.source, table.format, layout, table.confidence, side.seen, table.made_for)


@dataclass(frozen=True, eq=False)
class Inputs:
    dataset: Dataset
    choices: tuple[str, ...]  # name=value for each reading option that the signature cites
    origins: tuple[Origin, Origin]  # of the ground truth, and of the detections
    joins: Joins
    is_as_given: bool
    sigmas: tuple[float, ...] | None  # if the data set states its own
    warnings: tuple[str, ...]  # from reading; review() gives these and more

    def counts(self) -> dict[str, int]:
        """Of what is scored."""
        return {
            "images": len(self.dataset.images.ids),
            "classes": len(self.dataset.classes.ids),
            "objects": len(self.dataset.objects),
            "detections": len(self.dataset.detections),
        }

    def hashes(self) -> dict[str, str | None]:
        """SHA-256; None for data in memory, and for a large file that has changed since."""
        truth, found = (hash_of(origin.seen, origin.source) for origin in self.origins)
        return {"ground_truth": truth, "detections": found}

    def reading(self) -> dict[str, Any]:
        """How each side was read, and how the two were joined."""
        truth, found = self.origins
        return {
            "ground_truth": {"format": truth.format, "layout": truth.layout},
            "detections": {
                "format": found.format,
                "layout": found.layout,
                "confidence": found.confidence,
            },
            "images_by": self.joins.images_by,
            "image_set": None if self.joins.image_set is None else str(self.joins.image_set),
            "classes_by": self.joins.classes_by,
            "as_given": self.is_as_given,
        }

    def reading_in_words(self) -> str:
        truth, found = self.origins
        confidence = f", confidence {found.confidence}" if found.confidence else ""
        image_set = f" within {self.joins.image_set}" if self.joins.image_set else ""
        classes = "ignored" if self.joins.classes_by == "none" else f"by {self.joins.classes_by}"
        return (
            f"read{' as given' * self.is_as_given}: ground truth as {truth.format} "
            f"({truth.layout}), detections as {found.format} ({found.layout}{confidence}); "
            f"images joined by {self.joins.images_by}{image_set}, classes {classes}"
        )
