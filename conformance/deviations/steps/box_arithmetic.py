"""Box overlap with a switch for each slip in its arithmetic, so that the slips combine."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Floats, Integers
from refmap.engine.protocol import Protocol
from refmap.geometry.boxes import paired_boxes
from refmap.protocols import PROTOCOLS


@dataclass(frozen=True)
class BoxArithmetic:
    pixel_in_intersection: int
    pixel_in_areas: int
    areas_from_corners: bool
    knows_crowds: bool
    least_side: float = 0.0
    epsilon: float = 0.0
    when_empty: float = 0.0  # the overlap when the union is 0
    checks_apart: bool = False  # boxes that do not touch get 0 before anything is divided
    width: Any = np.float64
    narrows_corners: bool = False  # the far corner is found in doubles, and then given the width

    def __call__(self, dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        first, second = map(self.held, paired_boxes(dataset, detections, objects))
        start, end = np.maximum(first[:2], second[:2]), np.minimum(first[4:], second[4:])
        intersection = np.maximum(end - start + self.pixel_in_intersection, self.least_side).prod(0)
        whole = self.area(first) + self.area(second) - intersection
        if self.knows_crowds:
            whole = np.where(dataset.objects.is_crowd[objects], self.area(first), whole)
        whole += self.epsilon
        overlap = np.full(len(whole), self.when_empty)
        overlap[whole != 0] = intersection[whole != 0] / whole[whole != 0]
        if self.checks_apart:
            overlap[(end < start).any(0)] = 0
        return overlap

    def held(self, box: Floats) -> Floats:
        """x, y, width, height, and the far corner."""
        box = box if self.narrows_corners else box.astype(self.width)
        return np.concatenate([box, box[:2] + box[2:]], dtype=self.width)

    def area(self, box: Floats) -> Floats:
        sides = box[4:] - box[:2] if self.areas_from_corners else box[2:4]
        area: Floats = (sides[0] + self.pixel_in_areas) * (sides[1] + self.pixel_in_areas)
        return area


def computing(protocol: Protocol, **switches: Any) -> Protocol:
    arithmetic = protocol.overlap
    if not isinstance(arithmetic, BoxArithmetic):
        pixel = int(protocol.settings.coordinates == "pixel")
        record = PROTOCOLS[protocol.settings.protocol]
        arithmetic = BoxArithmetic(
            pixel,
            pixel,
            areas_from_corners=not record.follows("C1"),
            knows_crowds=record.has_crowds,
        )
    return replace(protocol, overlap=replace(arithmetic, **switches))
