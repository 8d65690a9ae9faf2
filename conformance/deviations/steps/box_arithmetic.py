"""Box overlap with a switch for each slip in its arithmetic, so that the slips combine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.engine.protocol import Protocol
from refmap.geometry.boxes import paired_boxes
from refmap.protocols import PROTOCOLS


class Areas(NamedTuple):
    """Of each pair."""

    shared: Floats
    detection: Floats
    object: Floats
    is_crowd: Flags


Ratio = Callable[[Areas], tuple[Floats, Floats]]  # gives a numerator and a denominator


def over_union(areas: Areas) -> tuple[Floats, Floats]:
    union = areas.detection + areas.object - areas.shared
    return areas.shared, np.where(areas.is_crowd, areas.detection, union)


def inner_edges(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    return np.maximum(first[:2], second[:2]), np.minimum(first[4:], second[4:])


@dataclass(frozen=True)
class BoxArithmetic:
    pixel_in_intersection: int
    pixel_in_areas: int
    areas_from_corners: bool
    knows_crowds: bool
    meet: Callable[[Floats, Floats], tuple[Floats, Floats]] = inner_edges
    misread: Callable[[str, Floats], Floats] = lambda part, box: box  # for its area alone
    resized: Callable[[str, Floats], Floats] = lambda part, sides: sides  # a part of Areas
    clamp: Callable[[Floats], Floats] = lambda sides: np.maximum(sides, 0)
    ratio: Ratio = over_union
    epsilon: float = 0.0
    when_empty: float = 0.0  # the overlap when the union is 0
    checks_apart: bool = False  # boxes that do not touch get 0 before anything is divided
    width: Any = np.float64
    narrows_corners: bool = False  # the far corner is found in doubles, and then given the width

    def __call__(self, dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        first, second = map(self.held, paired_boxes(dataset, detections, objects))
        start, end = self.meet(first, second)
        sides = self.clamp(self.resized("shared", end - start + self.pixel_in_intersection))
        areas = sides.prod(0), self.area("detection", first), self.area("object", second)
        is_crowd = dataset.objects.is_crowd[objects] & self.knows_crowds
        intersection, whole = self.ratio(Areas(*areas, is_crowd))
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

    def area(self, part: str, box: Floats) -> Floats:
        box = self.misread(part, box)
        sides = box[4:] - box[:2] if self.areas_from_corners else box[2:4]
        area: Floats = self.resized(part, sides + self.pixel_in_areas).prod(0)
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
