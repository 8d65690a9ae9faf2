"""Reads ground truth and detections, from files or memory, into one checked Dataset.

readers/ → a Table for each side → joining/ → shapes.py → Dataset → suspicions.py
"""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

from ..dataset import Dataset
from ..geometry import iou_type_named
from ..protocols import PROTOCOLS
from ..settings import Settings
from .files import digest
from .joining import assemble
from .options import ReadOptions, ignored_unknowns, sides
from .readers import Origin, read_side
from .shapes import review_shapes, with_shapes
from .suspicions import findings

__all__ = ["Inputs", "ReadOptions", "read", "review"]


@dataclass(frozen=True, eq=False)
class Inputs:
    dataset: Dataset
    choices: tuple[str, ...]  # name=value for each reading option that the signature cites
    origins: tuple[Origin, Origin]  # of the ground truth, and of the detections
    warnings: tuple[str, ...]  # from reading; review() gives these and more

    @property
    def needs_named_protocol(self) -> bool:
        return self.origins[0].format == "VOC XML"

    def counts(self) -> dict[str, int]:
        """Of what is scored."""
        return {
            "images": len(self.dataset.images.ids),
            "classes": len(self.dataset.classes.ids),
            "objects": len(self.dataset.objects),
            "detections": len(self.dataset.detections),
        }

    def hashes(self) -> dict[str, str | None]:
        """SHA-256, from reading the files again; None for data in memory or from a pipe."""
        truth, found = self.origins
        return {"ground_truth": digest(truth.files), "detections": digest(found.files)}


def read(ground_truth: Any, detections: Any, iou_type: str, options: ReadOptions) -> Inputs:
    geometry = iou_type_named(iou_type)
    both = sides(options, geometry)
    truth, found = read_side(ground_truth, both[0]), read_side(detections, both[1])
    dataset = assemble(truth, found, both, options)
    if geometry.shapes:
        dataset = with_shapes(dataset, geometry.shapes, truth.locate, found.locate)
    return Inputs(
        dataset,
        choices(dataset, options),
        (
            Origin(truth.source, truth.format, truth.layout, truth.files),
            Origin(found.source, found.format, found.layout, found.files),
        ),
        (*truth.warnings, *found.warnings),
    )


def choices(dataset: Dataset, options: ReadOptions) -> tuple[str, ...]:
    """The options that change what is scored, as opposed to saying how it was saved."""
    cited = []
    if options.get("classes") is not None:
        cited.append(f"classes={','.join(dataset.classes.names)}")
    if options.get("images") is not None or options.get("image_set") is not None:
        checksum = crc32(ascii(dataset.images.ids).encode())
        cited.append(f"images={len(dataset.images.ids)}#{checksum:08x}")
    if ignored := ignored_unknowns(options):
        cited.append(f"ignore_unknown={','.join(ignored)}")
    return tuple(cited)


def review(inputs: Inputs, settings: Settings) -> list[str]:
    """Refuses what has no meaning under these settings, and lists what is suspicious."""
    return [
        *inputs.warnings,
        *findings(inputs.dataset, inputs.origins, settings),
        *PROTOCOLS[settings.protocol].review(inputs.dataset),
        *review_shapes(inputs.dataset, settings),
    ]
