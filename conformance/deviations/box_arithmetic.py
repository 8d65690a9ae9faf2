"""Box overlap with a switch for each slip in its arithmetic, so that the slips combine."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Floats, Integers
from refmap.overlap.boxes import area_between_corners, paired_boxes
from refmap.protocols.record import Protocol


@dataclass(frozen=True)
class BoxArithmetic:
    pixel_in_intersection: int
    pixel_in_areas: int
    areas_from_corners: bool
    knows_crowds: bool
    least_side: float = 0.0
    epsilon: float = 0.0
    when_empty: float = 0.0  # the overlap when the union is 0
    width: Any = np.float64

    def __call__(self, dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        first, second = (
            box.astype(self.width) for box in paired_boxes(dataset, detections, objects)
        )
        start = np.maximum(first[:2], second[:2])
        end = np.minimum(first[:2] + first[2:], second[:2] + second[2:])
        intersection = np.maximum(end - start + self.pixel_in_intersection, self.least_side).prod(0)
        whole = self.area(first) + self.area(second) - intersection
        if self.knows_crowds:
            whole = np.where(dataset.objects.is_crowd[objects], self.area(first), whole)
        whole += self.epsilon
        overlap = np.full(len(whole), self.when_empty)
        overlap[whole != 0] = intersection[whole != 0] / whole[whole != 0]
        return overlap

    def area(self, box: Floats) -> Floats:
        if self.areas_from_corners:
            return area_between_corners(box, self.pixel_in_areas)
        area: Floats = (box[2] + self.pixel_in_areas) * (box[3] + self.pixel_in_areas)
        return area


def computing(protocol: Protocol, **switches: Any) -> Protocol:
    arithmetic = protocol.overlap
    if not isinstance(arithmetic, BoxArithmetic):
        pixel = int(protocol.settings.coordinates == "pixel")
        is_coco = protocol.settings.protocol == "coco"
        arithmetic = BoxArithmetic(
            pixel, pixel, areas_from_corners=not is_coco, knows_crowds=is_coco
        )
    return replace(protocol, overlap=replace(arithmetic, **switches))
