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
from .beyond_boxes import turned, twisted, with_drawn_labels, with_only_counted_classes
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
        """Oriented boxes are drawn upright, and turned at the end."""
        return iou_type_named(self.iou_type).has_boxes

    @property
    def is_oriented(self) -> bool:
        return iou_type_named(self.iou_type).is_oriented

    @property
    def has_area_ranges(self) -> bool:
        return bool(self.defaults.size_ranges)

    @property
    def extra_pixel(self) -> int:
        """What the protocol adds to each side of a box."""
        return int(self.has_boxes and not self.is_oriented and self.defaults.coordinates == "pixel")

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
        self,
        image_size: tuple[int, int] = (640, 480),
        is_drawn: bool = False,
        is_loose: bool = False,
        keeps_every_row: bool = False,
        **options: Any,
    ) -> CaseInput:
        """Merits become distinct scores, and boxes become masks or keypoints if those are asked.

        A loose scene needs no IoU or outcome to stay as drawn, so labels and angles vary in it.
        """
        ascending = sorted(self.detections, key=lambda row: row["score"])
        for place, row in enumerate(ascending):
            row["score"] = short_score(place, len(ascending))
        rows = self.objects, self.detections
        objects, detections = (
            rows if is_drawn else with_shapes(self.iou_type, self.random, *rows, image_size)
        )
        case_input = make_input(
            self.protocol, self.iou_type, objects, detections, image_size=image_size, **options
        )
        if self.is_oriented and not is_drawn:
            case_input = twisted(case_input, self.random) if is_loose else case_input
            case_input = turned(case_input, self.random)
        if PROTOCOLS[self.protocol].follows("D3") and not keeps_every_row:
            case_input = with_only_counted_classes(case_input)
        return with_drawn_labels(case_input, self.random) if is_loose else case_input


def numbered(count: int) -> Sequence[int]:
    return range(1, count + 1)
