"""Shapes as people and detectors draw them: between pixels, slanted, and in several parts.

A figure is lists of points. It is sketched in a unit square, and then placed in its image.
Only arithmetic is used, and no sine, so that every platform draws the same figure.
"""

from collections.abc import Callable
from typing import NamedTuple

from refmap.definition.masks import runs_of_string

from ...cases.case import Row
from ...cases.quadrilaterals import extent
from .random_source import RandomSource
from .shapes import POSE

Point = tuple[float, float]
Figure = list[list[Point]]
Size = tuple[int, int]  # an image's width and height


class Artist(NamedTuple):
    """How one IoU type's figures are sketched, and written as the fields of a row."""

    sketch: Callable[[RandomSource], Figure]
    as_object: Callable[[Figure, Size, RandomSource], Row]
    as_detection: Callable[[Figure, Size], Row]
    scatter: float  # how far each detected point strays, beside the error of the whole figure


def box_around(figure: Figure, decimals: int = 2) -> list[float]:
    across, down = zip(*(point for part in figure for point in part), strict=True)
    x, y = round(min(across), decimals), round(min(down), decimals)
    return [x, y, abs(round(max(across) - x, decimals)), abs(round(max(down) - y, decimals))]


def outline(random: RandomSource, left: float, right: float) -> list[Point]:
    """From 3 to 131 points round the centre, each pulled in a little. Either way round."""
    count, start = random.pick((3, 4, 5, 7, 9, 14) * 4 + (37, 131)), 4 * random.fraction()
    points = []
    for index in range(count):
        side, along = divmod((start + 4 * index / count) % 4, 1)
        across, down = ((along, 0), (1, along), (1 - along, 1), (0, 1 - along))[int(side)]
        pull = random.between(0.65, 1)
        across, down = 0.5 + (across - 0.5) * pull, 0.5 + (down - 0.5) * pull
        points.append((left + across * (right - left), down))
    return points[:: random.pick((1, -1))]


def outlines(random: RandomSource) -> Figure:
    """One part, two that are apart or overlap, or a large one with four scraps."""
    whole = [(0.0, 1.0)]
    apart, overlapping = [(0, 0.35), (0.45, 1)], [(0, 0.7), (0.3, 1)]
    scraps = [(0, 0.06), (0.07, 0.12), (0.13, 0.8), (0.82, 0.9), (0.91, 1)]
    spans = random.pick((whole, whole, whole, apart, overlapping, scraps))
    return [outline(random, *span) for span in spans]


def vertex(coordinate: float) -> float:
    """Two decimals, but never midway between fifths of a pixel, which is a convention."""
    hundredths = round(100 * coordinate)
    return (hundredths + (hundredths % 20 == 10)) / 100


def polygons_of(figure: Figure) -> list[list[float]]:
    return [[vertex(each) for point in part for each in point] for part in figure]


def drawn(polygons: list[list[float]], size: Size) -> Row:
    from pycocotools import mask as coding

    width, height = size
    mask = coding.merge(coding.frPyObjects(polygons, height, width))
    return {"size": [height, width], "counts": mask["counts"].decode()}


def as_runs(mask: Row) -> Row:
    return mask | {"counts": runs_of_string(mask["counts"])}


def polygon_fields(figure: Figure, size: Size, random: RandomSource) -> Row:
    polygons = polygons_of(figure)
    pixels = sum(as_runs(drawn(polygons, size))["counts"][1::2])
    return {"segmentation": polygons, "area": pixels}


def pose(random: RandomSource) -> Figure:
    return [[(random.near(x / 100, 0.12), random.near(y / 100, 0.12)) for x, y in POSE]]


def pose_fields(figure: Figure, size: Size, random: RandomSource) -> Row:
    """From one labelled keypoint to all. The area is that of a person, and not of the box."""
    [points] = figure
    hidden, kept = random.pick((0, 0.2, 0.5, 0.9)), random.whole(0, len(points) - 1)
    keeps_hidden = random.chance(0.2)  # some tools leave an unlabelled point where it was
    keypoints: list[float] = []
    for index, (x, y) in enumerate(points):
        is_hidden = index != kept and random.chance(hidden)
        keypoints += [0, 0] if is_hidden and not keeps_hidden else [round(x, 2), round(y, 2)]
        keypoints.append(0 if is_hidden else random.pick((1, 2, 2)))
    _, _, width, height = box_around(figure)
    return {"keypoints": keypoints, "area": round(1 + width * height * random.between(0.3, 0.7), 2)}


def detected_pose(figure: Figure, size: Size) -> Row:
    """The third number is a confidence, which plays no part."""
    points = ((round(x, 3), round(y, 3), round(abs(7 * x + y) % 1, 2)) for x, y in figure[0])
    return {"keypoints": [each for point in points for each in point]}


def slanted(random: RandomSource) -> Figure:
    """Four corners, one on each side of the unit square."""
    along, down = random.between(0.1, 0.9), random.between(0.1, 0.9)
    return [[(along, 0), (1, down), (1 - along, 1), (0, 1 - down)]]


def quadrilateral_fields(figure: Figure) -> Row:
    """The corners go round their centre, so that no sides cross wherever they have strayed."""
    corners = [(round(x, 2), round(y, 2)) for x, y in figure[0]]
    x, y = (sum(each) / 4 for each in zip(*corners, strict=True))

    def around(corner: Point) -> tuple[bool, float]:
        across, down = corner[0] - x, corner[1] - y
        return down < 0, across / (abs(across) + abs(down) or 1) * (1 if down < 0 else -1)

    poly = [each for corner in sorted(corners, key=around) for each in corner]
    return {"poly": poly, "bbox": extent(poly)}


ARTISTS = {
    "bbox": Artist(
        sketch=lambda random: [[(0, 0), (1, 1)]],
        as_object=lambda figure, size, random: {},
        as_detection=lambda figure, size: {"bbox": box_around(figure, decimals=3)},
        scatter=0.3,
    ),
    "segm": Artist(
        sketch=outlines,
        as_object=polygon_fields,
        as_detection=lambda figure, size: {"segmentation": drawn(polygons_of(figure), size)},
        scatter=0.4,
    ),
    "keypoints": Artist(pose, pose_fields, detected_pose, scatter=0.8),
    "obb": Artist(
        sketch=slanted,
        as_object=lambda figure, size, random: quadrilateral_fields(figure),
        as_detection=lambda figure, size: quadrilateral_fields(figure),
        scatter=0.2,
    ),
}
