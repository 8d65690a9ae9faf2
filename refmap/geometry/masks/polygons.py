"""Polygon masks. pycocotools walks every edge in fifths of a pixel, so their length is limited."""

from itertools import chain
from typing import Any

import numpy as np

from ...dataset import Floats, Integers
from ..checks import Malformed, as_numbers, lengths_of, refuse_first

Polygons = list[list[Any]]

NUMBER = (float, int)
FARTHEST = 10**6  # pixels from the origin
LONGEST_OUTLINE = 2 * 10**6  # pixels, over all the polygons of a mask
LARGE_IMAGE = 80 * 10**6  # pixels
LAYOUT = "write the mask as [[x1, y1, x2, y2, x3, y3, ...], ...]"
NOT_FINITE = (
    f"a polygon has a coordinate that is NaN, infinite or beyond {FARTHEST:,}: "
    "give its points in pixels"
)


def are_flat(given: Any) -> bool:
    """As COCO writes polygons."""
    return all(
        type(part) is list and len(part) > 5 and isinstance(part[0], NUMBER) for part in given
    )


def polygons_of(given: Any, row: int) -> Polygons:
    """A flat list of coordinates for each polygon, from any nesting that has one meaning."""
    if are_flat(given):
        return list(given)
    numbers = as_numbers(given)
    is_one_polygon = numbers is not None and numbers.shape[1:] in ((), (2,))
    parts = [flat_coordinates(part, row) for part in ([given] if is_one_polygon else given)]
    # A point or a line beside a real polygon adds no pixel. Alone, it may have been meant as a box.
    polygons = [part for part in parts if len(part) not in (0, 2, 4)]
    if not polygons:
        raise Malformed(row, f"a polygon needs at least 3 points, and a box is not one: {LAYOUT}")
    return polygons


def flat_coordinates(part: Any, row: int) -> list[float]:
    numbers = as_numbers(part)
    if numbers is None or not numbers.ndim or numbers.shape[1:] not in ((), (2,), (1, 2)):
        raise Malformed(row, f"a polygon is not a list of numbers: {LAYOUT}")
    if not np.isfinite(numbers).all():
        raise Malformed(row, NOT_FINITE)
    coordinates: list[float] = numbers.ravel().tolist()
    return coordinates


def refuse_very_long_runs(least: Floats, greatest: Floats, sizes: Integers, rows: Integers) -> None:
    """pycocotools overruns a buffer if it draws four runs or more that all pass 2²⁴ pixels.

    Only a polygon from the top to the bottom of a very large image can have such runs.
    """
    height, width = sizes.T
    is_at_risk = (height * width > LARGE_IMAGE) & (least[:, 1] < 1) & (greatest[:, 1] > height - 1)
    message = f"a polygon cannot span the height of an image of over {LARGE_IMAGE:,} pixels"
    refuse_first(is_at_risk, rows, f"{message}: give the mask as RLE")


def corners_of(masks: list[Polygons], rows: Integers) -> tuple[Floats, Floats]:
    """Checks the polygons, and gives the least and the greatest x and y in each mask."""
    polygons = list(chain.from_iterable(masks))
    polygon_counts, lengths = lengths_of(masks), lengths_of(polygons)
    message = f"a polygon has an odd number of coordinates: {LAYOUT}"
    refuse_first(lengths % 2 == 1, rows.repeat(polygon_counts), message)

    numbers = as_numbers(list(chain.from_iterable(polygons)))
    if numbers is None or numbers.ndim != 1:
        is_bad = [each is None or each.ndim != 1 for each in map(as_numbers, polygons)]
        message = f"a polygon is not a list of numbers: {LAYOUT}"
        raise Malformed(rows.repeat(polygon_counts)[is_bad.index(True)], message)
    points = numbers.reshape(-1, 2)
    last_points = lengths.cumsum() // 2 - 1
    first_points = last_points + 1 - lengths // 2
    mask_starts = first_points[polygon_counts.cumsum() - polygon_counts]
    least = np.minimum.reduceat(points, mask_starts)
    greatest = np.maximum.reduceat(points, mask_starts)
    refuse_first(~(np.maximum(-least, greatest) <= FARTHEST).all(axis=1), rows, NOT_FINITE)

    following = np.roll(points, -1, axis=0)
    following[last_points] = points[first_points]
    edges = np.maximum(*np.abs(following - points).T)
    message = f"the mask's outline is over {LONGEST_OUTLINE:,} pixels long: give it as RLE"
    refuse_first(np.add.reduceat(edges, mask_starts) > LONGEST_OUTLINE, rows, message)
    return least, greatest
