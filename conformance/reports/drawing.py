"""Where a case's shapes go in a picture: one panel an image, cropped to what it holds."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import shapely

from refmap.definition.masks import runs_of_string

from ..cases.case import CaseInput, Row, iou_type_of
from ..cases.edits import part_of

MOST_PANELS = 4
MOST_SHAPES = 100  # of objects, and of detections
MOST_STRIPS = 5000  # of a mask
MOST_LABELS = 12  # in a panel
WIDTH, TALLEST, MARGIN = 320, 150, 18  # in the picture's own units
LINE, LETTER = 11, 6.2
# Between COCO's 17 points: the face, the arms, the trunk and the legs.
LIMBS = ((3, 1, 0, 2, 4), (9, 7, 5, 6, 8, 10), (5, 11, 12, 6), (11, 13, 15), (12, 14, 16))

Point = tuple[float, float]
Lines = list[list[Point]]


class Shape(NamedTuple):
    kind: str  # object, ignored or detection
    label: str
    outlines: Lines  # closed
    limbs: Sequence[list[Point]] = ()
    dots: Sequence[Point] = ()
    label_at: Point = (0, 0)

    @property
    def points(self) -> list[Point]:
        return [*(point for line in self.outlines for point in line), *self.dots]


class Panel(NamedTuple):
    caption: str
    width: float
    height: float
    shapes: list[Shape]


def panels(case_input: CaseInput) -> list[Panel]:
    shapes = iou_type_of(case_input).shapes
    key = shapes.keys[0] if shapes else "bbox"
    has_classes = len(part_of(case_input, "categories")) > 1
    by_image: dict[int, list[Shape]] = {}
    for letter, part in (("o", "annotations"), ("d", "detections")):
        for number, row in enumerate(part_of(case_input, part)[:MOST_SHAPES], start=1):
            label = f"{letter}{number}" + f" class {row['category_id']}" * has_classes
            label += f" {row['score']}" if "score" in row else ""  # every digit may matter
            shape = shape_of(row, key, label)
            if shape.points and all(abs(n) < 1e100 for point in shape.points for n in point):
                by_image.setdefault(row["image_id"], []).append(shape)
    return [panel(image, shapes) for image, shapes in list(by_image.items())[:MOST_PANELS]]


def shape_of(row: Row, key: str, label: str) -> Shape:
    is_ignored = any(map(row.get, ("iscrowd", "difficult", "ignore")))
    kind = "detection" if "score" in row else "ignored" if is_ignored else "object"
    value = row.get(key)
    if key == "keypoints" and value:
        dots = {
            index: (x, y)
            for index, (x, y, is_labelled) in enumerate(grouped(value, 3))
            if is_labelled or "score" in row
        }
        joints = [pair for limb in LIMBS for pair in pairwise(limb) if len(value) == 3 * 17]
        limbs = [[dots[a], dots[b]] for a, b in joints if a in dots and b in dots]
        return Shape(kind, label, [] if dots else box_outline(row), limbs, list(dots.values()))
    if isinstance(value, dict):
        return Shape(kind, label, mask_outlines(value))
    if key == "bbox" or not value:
        return Shape(kind, label, box_outline(row))
    polygons = value if isinstance(value[0], list) else [value]
    return Shape(kind, label, [[(x, y) for x, y in grouped(each, 2)] for each in polygons])


def grouped(numbers: Sequence[float], size: int) -> Iterator[tuple[float, ...]]:
    return zip(*[iter(numbers)] * size, strict=False)


def box_outline(row: Row) -> Lines:
    if "bbox" not in row:
        return []
    x, y, width, height = row["bbox"]
    return [[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]]


def mask_outlines(mask: Row) -> Lines:
    """Along the edges of its pixels, holes included. Runs go down the columns."""
    counts, height = mask["counts"], max(mask["size"][0], 1)
    ends = list(accumulate(runs_of_string(counts) if isinstance(counts, str) else counts))
    strips = (
        shapely.box(x, max(start - x * height, 0), x + 1, min(end - x * height, height))
        for start, end in zip(ends[0::2], ends[1::2], strict=False)
        if start < end
        for x in range(start // height, (end - 1) // height + 1)
    )
    whole = shapely.union_all(list(islice(strips, MOST_STRIPS))).simplify(0)
    return [list(ring.coords) for ring in shapely.get_rings(shapely.get_parts(whole))]


def extent(points: Sequence[Point]) -> tuple[float, float, float, float]:
    across, down = zip(*points, strict=True)
    return min(across), min(down), max(across), max(down)


def panel(image: int, shapes: list[Shape]) -> Panel:
    left, top, right, bottom = extent([point for shape in shapes for point in shape.points])
    scale = min((WIDTH - 2 * MARGIN) / (right - left or 1), TALLEST / (bottom - top or 1))

    def moved(line: Sequence[Point]) -> list[Point]:
        return [(MARGIN + (x - left) * scale, MARGIN + (y - top) * scale) for x, y in line]

    placed: list[Shape] = []
    for index, (kind, label, outlines, limbs, dots, _) in enumerate(shapes):
        label = label if index < MOST_LABELS else ""
        shape = Shape(kind, label, list(map(moved, outlines)), list(map(moved, limbs)), moved(dots))
        placed.append(shape._replace(label_at=label_place(shape, placed)))
    lowest = max(y for shape in placed for _, y in (*shape.points, shape.label_at))
    return Panel(f"Image {image}", WIDTH, math.ceil(lowest + MARGIN / 2), placed)


def label_place(shape: Shape, placed: list[Shape]) -> Point:
    """Objects are named above and detections below, a line lower for each label in the way."""
    left, top, _, bottom = extent(shape.points)
    length = LETTER * len(shape.label)
    x = max(min(left, WIDTH - length - 2), 2)
    y = bottom + LINE + 1 if shape.kind == "detection" else top - 5

    def is_in_the_way(other: Shape) -> bool:
        start, line = other.label_at
        return -length - 4 < x - start < LETTER * len(other.label) + 4 and abs(y - line) < LINE

    while length and any(is_in_the_way(other) for other in placed if other.label):
        y += LINE
    return x, y


def path(lines: Sequence[list[Point]], end: str = "") -> str:
    """As SVG path data."""
    return "".join("M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in line) + end for line in lines)
