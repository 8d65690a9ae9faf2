"""Oriented boxes: rules Q1 to Q3. The `shape` of each object and detection is a Quadrilateral.

Score them with `coco.evaluate(objects, detections, quadrilaterals.COCO)`, and likewise under VOC.
Areas are computed in exact fractions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import cos, sin
from typing import TypeVar

from . import coco, voc
from .records import Detection, Object

Number = TypeVar("Number", float, Fraction)
Point = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Quadrilateral:
    """Q1: four corners, in order around the shape, from any corner and in either direction."""

    corners: Sequence[tuple[float, float]]

    def __post_init__(self) -> None:
        a, b, c, d = self.corners
        if sides_cross(a, b, c, d) or sides_cross(b, c, d, a):
            raise ValueError(f"the sides of {self} cross")

    @property
    def points(self) -> list[Point]:
        return [(Fraction(x), Fraction(y)) for x, y in self.corners]

    @property
    def area(self) -> Fraction:
        return abs(signed_area(self.points))


def turn(a: Sequence[Number], b: Sequence[Number], c: Sequence[Number]) -> Number:
    """Above 0 if c lies on one side of the line from a to b, and below 0 on the other."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def sides_cross(*ends: tuple[float, float]) -> bool:
    """Q1: each of the sides ab and cd has one end on either side of the other."""
    a, b, c, d = ends
    return turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0


def from_centre(x: float, y: float, width: float, height: float, angle: float) -> Quadrilateral:
    """Q1: the angle is in radians, and turns the width from the x axis towards the y axis."""
    halves = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    offsets = [(across * width, down * height) for across, down in halves]
    c, s = cos(angle), sin(angle)
    return Quadrilateral([(x + (u * c - v * s), y + (u * s + v * c)) for u, v in offsets])


def sides(polygon: list[Point]) -> list[tuple[Point, Point]]:
    return list(zip(polygon, polygon[1:] + polygon[:1], strict=True))


def signed_area(polygon: list[Point]) -> Fraction:
    """The shoelace formula. The sign tells the direction of the corners."""
    return Fraction(sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in sides(polygon)), 2)


def clipped(polygon: list[Point], triangle: list[Point]) -> list[Point]:
    """The part of a polygon that is inside a triangle, cut off along one side after another."""
    for a, b in sides(triangle if signed_area(triangle) > 0 else triangle[::-1]):
        inside = []
        for p, q in sides(polygon):
            if turn(a, b, p) >= 0:
                inside.append(p)
            if turn(a, b, p) * turn(a, b, q) < 0:
                t = turn(a, b, p) / (turn(a, b, p) - turn(a, b, q))
                inside.append((p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])))
        polygon = inside
    return polygon


def is_before(first: Quadrilateral, second: Quadrilateral, axis: int) -> bool:
    return max(each[axis] for each in first.corners) <= min(each[axis] for each in second.corners)


def shared_area(first: Quadrilateral, second: Quadrilateral) -> Fraction:
    """Q2: cut the second along its diagonal ac, and clip the first to each of the two triangles.

    The two areas add up. If the diagonal lies outside, the signs differ, and they subtract.
    """
    if any(is_before(first, second, axis) or is_before(second, first, axis) for axis in (0, 1)):
        return Fraction(0)
    a, b, c, d = second.points
    total = Fraction(0)
    for triangle in ([a, b, c], [a, c, d]):
        if signed_area(triangle) != 0:
            sign = 1 if signed_area(triangle) > 0 else -1
            total += sign * signed_area(clipped(first.points, triangle))
    return abs(total)


def quadrilateral_iou(detection: Detection, obj: Object) -> float:
    """Q2: the area in both, divided by the area in either, to 12 decimal places."""
    d, o = detection.shape, obj.shape
    both = shared_area(d, o)
    return float(round(both / (d.area + o.area - both), 12)) if both else 0.0


def object_area(obj: Object) -> float:
    """Q3: its `area` field, or else that of its quadrilateral."""
    return float(obj.shape.area) if obj.area is None else obj.area


def detection_area(detection: Detection) -> float:
    """Q3: that of its quadrilateral."""
    return float(detection.shape.area)


def coco_iou(detection: Detection, obj: Object) -> float:
    """Q3: under COCO, the IoU with a crowd is the share of the detection that lies inside it."""
    if not obj.is_crowd:
        return quadrilateral_iou(detection, obj)
    both = shared_area(detection.shape, obj.shape)
    return float(round(both / detection.shape.area, 12)) if both else 0.0


COCO = replace(coco.COCO, iou=coco_iou, object_area=object_area, detection_area=detection_area)
VOC2007 = replace(voc.VOC2007, iou=quadrilateral_iou)
VOC2010 = replace(voc.VOC2010, iou=quadrilateral_iou)
