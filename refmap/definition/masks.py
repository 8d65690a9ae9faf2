"""Masks: rules M1 to M4. The `shape` of each object and detection is a Mask.

Score them with `coco.evaluate(objects, detections, masks.COCO)`, and likewise under VOC.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil, trunc
from typing import Any

from . import coco, voc
from .records import Detection, Object

# A set of pixels is held as the bits of an integer: bit i is 1 if pixel i is in the set.
# So & is the intersection, | is the union, ^ inverts, and bit_count() counts.
Pixels = int
Vertex = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Mask:
    segmentation: (
        Any  # as in a COCO file: polygons, or {"size": ..., "counts": ...}. Never changed.
    )
    height: int  # of its image
    width: int

    @cached_property
    def area(self) -> int:
        return pixels_of(self).bit_count()


def mask_iou(detection: Detection, obj: Object) -> float:
    """M1: the pixels in both masks, divided by the pixels in either."""
    d, o = pixels_of(detection.shape), pixels_of(obj.shape)
    return (d & o).bit_count() / (d | o).bit_count() if d & o else 0.0


@lru_cache(maxsize=512)
def pixels_of(mask: Mask) -> Pixels:
    """M2: the pixel in column x and row y has the index x * height + y."""
    if isinstance(mask.segmentation, list):
        pixels = 0
        for polygon in mask.segmentation:
            pixels |= pixels_of_polygon(polygon, mask.height, mask.width)
        return pixels
    if list(mask.segmentation["size"]) != [mask.height, mask.width]:
        raise ValueError(f"a mask of size {mask.segmentation['size']} does not fit its image")
    counts = mask.segmentation["counts"]
    return pixels_of_runs(runs_of_string(counts) if isinstance(counts, str) else counts)


def pixels_between(start: int, stop: int) -> Pixels:
    """The pixels from index `start` up to, but without, index `stop`."""
    return (1 << stop) - (1 << start)


def pixels_of_runs(runs: Sequence[int]) -> Pixels:
    """M2, runs: they are outside and inside the mask in turn, and the first is outside."""
    pixels = start = 0
    for number, length in enumerate(runs):
        if number % 2 == 1:
            pixels |= pixels_between(start, start + length)
        start += length
    return pixels


def runs_of_string(text: str) -> list[int]:
    """M2, a string of runs: numbers in base 32, of which all but three are differences."""
    runs: list[int] = []
    number = digit_count = 0
    for character in text:
        code = ord(character) - 48
        number += (code & 31) * 32**digit_count
        digit_count += 1
        if code & 32:  # another digit follows
            continue
        if code & 16:  # the number is negative
            number -= 32**digit_count
        runs.append(number if len(runs) < 3 else number + runs[-2])
        number = digit_count = 0
    return runs


def pixels_of_polygon(polygon: Sequence[float], height: int, width: int) -> Pixels:
    """M2, polygons: steps 1 and 3."""
    fifths = [trunc(5 * coordinate + 0.5) for coordinate in polygon]
    vertices = list(zip(fifths[0::2], fifths[1::2], strict=True))
    edges = pairwise([*vertices, vertices[0]])
    outline = [point for start, end in edges for point in points_of_edge(start, end)]
    pixels = 0
    for (x1, y1), (x2, y2) in pairwise(outline):
        column, remainder = divmod(min(x1, x2), 5)
        if x1 != x2 and remainder == 2 and 0 <= column < width:
            row = max(0, ceil((min(y1, y2) - 2) / 5))
            if row < height:
                pixels ^= pixels_between(column * height + row, (column + 1) * height)
    return pixels


def points_of_edge(start: Vertex, end: Vertex) -> list[Vertex]:
    """M2, polygons: step 2."""
    (x1, y1), (x2, y2) = start, end
    if abs(y2 - y1) > abs(x2 - x1):  # the main axis is y: swap the axes, and swap them back
        return [(x, y) for y, x in points_of_edge((y1, x1), (y2, x2))]
    if x1 > x2:  # start from the lower end, and list the points backwards
        return points_of_edge(end, start)[::-1]
    extent = x2 - x1
    slope = (y2 - y1) / extent if extent else 0
    return [(x1 + t, trunc(y1 + slope * t + 0.5)) for t in range(extent + 1)]


def object_area(obj: Object) -> float:
    """M3: its `area` field, or else its count of pixels."""
    mask: Mask = obj.shape
    return mask.area if obj.area is None else obj.area


def detection_area(detection: Detection) -> float:
    """M3: that of its box if it has one, or else its count of pixels."""
    mask: Mask = detection.shape
    return mask.area if detection.box is None else detection.box.area


def coco_mask_iou(detection: Detection, obj: Object) -> float:
    """M4: under COCO, the IoU with a crowd is the share of the detection that lies inside it."""
    if not obj.is_crowd:
        return mask_iou(detection, obj)
    d, o = pixels_of(detection.shape), pixels_of(obj.shape)
    return (d & o).bit_count() / d.bit_count() if d & o else 0.0


COCO = replace(coco.COCO, iou=coco_mask_iou, object_area=object_area, detection_area=detection_area)
VOC2007 = replace(voc.VOC2007, iou=mask_iou)
VOC2010 = replace(voc.VOC2010, iou=mask_iou)
