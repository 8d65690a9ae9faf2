"""An input in the making: boxes are added one by one, and scored at the end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS, default_settings
from refmap.settings import Settings

from ...cases.case import CaseInput, Row
from ...cases.edits import Box, short_score
from ...cases.inputs import make_input
from .random_source import RandomSource
from .shapes import with_shapes


class Place(NamedTuple):
    image: int = 1
    category: int = 1


@dataclass
class Draft:
    protocol: str
    iou_type: str
    random: RandomSource
    objects: list[Row] = field(default_factory=list)
    detections: list[Row] = field(default_factory=list)

    @property
    def defaults(self) -> Settings:
        return default_settings(self.protocol, self.iou_type)

    @property
    def has_boxes(self) -> bool:
        return iou_type_named(self.iou_type).scores_boxes

    @property
    def has_area_ranges(self) -> bool:
        return bool(self.defaults.size_ranges)

    @property
    def extra_pixel(self) -> int:
        """What the protocol adds to each side of a box."""
        return int(self.has_boxes and self.defaults.coordinates == "pixel")

    def add_object(self, place: Place, box: Box, **fields: Any) -> None:
        row = {"image_id": place.image, "category_id": place.category, "bbox": list(box)}
        self.objects.append(row | fields if fields else row)

    def add_ignored(self, place: Place, box: Box) -> None:
        """A crowd or a difficult object, whichever the protocol has."""
        self.add_object(place, box, **{PROTOCOLS[self.protocol].ignore_flag: 1})

    def add_detection(self, place: Place, box: Box, merit: float | None = None) -> None:
        """Greater merit ranks higher. By default it is drawn from 0 to 1."""
        self.detections.append(
            {
                "image_id": place.image,
                "category_id": place.category,
                "bbox": list(box),
                "score": self.random.fraction() if merit is None else merit,
            }
        )

    def finished(
        self, image_size: tuple[int, int] = (640, 480), is_drawn: bool = False, **options: Any
    ) -> CaseInput:
        """Merits become distinct scores, and boxes become masks or keypoints if those are asked."""
        ascending = sorted(self.detections, key=lambda row: row["score"])
        for place, row in enumerate(ascending):
            row["score"] = short_score(place, len(ascending))
        rows = self.objects, self.detections
        objects, detections = (
            rows if is_drawn else with_shapes(self.iou_type, self.random, *rows, image_size)
        )
        return make_input(
            self.protocol, self.iou_type, objects, detections, image_size=image_size, **options
        )


def numbered(count: int) -> Sequence[int]:
    return range(1, count + 1)
