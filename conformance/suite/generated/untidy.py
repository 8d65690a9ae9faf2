"""Scenes as untidy as real data, for every IoU type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from refmap.protocols import PROTOCOLS, build_protocol

from ...cases.case import CaseInput, Row, dataset_of, settings_of
from ...cases.edits import with_each
from ..conventions import MARGIN
from .draft import Draft, numbered
from .figures import ARTISTS, Figure, Point, Size, box_around
from .random_source import RandomSource

LARGEST_ERROR = 0.6  # as a share of the object's sides
HALVINGS = 11


@dataclass(frozen=True)
class Style:
    objects: int = 23
    images: int = 5
    classes: int = 1
    image_sizes: Sequence[Size] = ((320, 240), (213, 320), (301, 199))
    sides: tuple[float, float] = (8, 150)  # most are nearer the first
    is_thin: bool = False  # a few pixels thick, and slanted
    border: Literal["inside", "on", "past", "corner"] = "inside"
    ignored: float = 0  # the share of objects that are crowds, or difficult
    is_near_thresholds: bool = False  # one detection an object, just above or below a threshold


class Frame(NamedTuple):
    """Where a figure's unit square lies."""

    image: int
    category: int
    size: Size
    corner: Point
    across: Point
    down: Point


Detector = Callable[[float], Row]  # from the size of its error to a detection


def untidy(draft: Draft, style: Style) -> CaseInput:
    random, artist = draft.random, ARTISTS[draft.iou_type]
    sizes = {image: random.pick(style.image_sizes) for image in numbered(style.images)}
    detectors = []
    frame = any_frame(random, style, sizes)
    for _ in range(style.objects):
        has_neighbour = not style.is_near_thresholds and random.chance(0.25)
        frame = beside(random, frame) if has_neighbour else any_frame(random, style, sizes)
        sketch = artist.sketch(random)
        add_object(draft, style, frame, sketch)
        for _ in range(1 if style.is_near_thresholds else random.pick((0, 1, 1, 1, 2, 3))):
            detectors.append(detector(draft, style, frame, sketch))

    if style.is_near_thresholds:
        draft.detections = near_thresholds(draft, detectors, sizes)
    else:
        draft.detections = [each(random.between(0.01, 0.25)) for each in detectors]
    for _ in range(1 + style.objects // 4):
        stray = detector(draft, style, any_frame(random, style, sizes), artist.sketch(random))
        draft.detections.append(stray(0))
    for rows in (draft.objects, draft.detections):
        rows.sort(key=lambda row: row["image_id"])
    return finished(draft, sizes, classes=numbered(style.classes))


def finished(
    draft: Draft,
    sizes: dict[int, Size],
    classes: Sequence[int] | None,
    keeps_every_row: bool = False,
) -> CaseInput:
    def sized(image: Row) -> Row:
        return image | dict(zip(("width", "height"), sizes[image["id"]], strict=True))

    case_input = draft.finished(
        images=list(sizes),
        classes=classes,
        is_drawn=True,
        is_loose=True,
        keeps_every_row=keeps_every_row,
    )
    return with_each(case_input, images=sized)


def any_frame(random: RandomSource, style: Style, sizes: dict[int, Size]) -> Frame:
    image, (least, most) = random.whole(1, style.images), style.sides
    side = least + (most - least) * random.fraction() * random.fraction()
    width, height = (side * random.between(0.75, 1.25) for _ in "xy")
    across, down = (width, 0.0), (0.0, height)
    if style.is_thin:
        thickness, slant = random.between(1.5, 5), random.between(0, 0.6)
        across, down = (width, width * slant), (0, thickness)
        if random.chance(0.5):
            across, down = across[::-1], down[::-1]
    x, y = (
        start_of(random, style, across[axis] + down[axis], sizes[image][axis]) for axis in (0, 1)
    )
    return Frame(image, random.whole(1, style.classes), sizes[image], (x, y), across, down)


def start_of(random: RandomSource, style: Style, length: float, limit: int) -> float:
    if style.border == "corner":
        return -length * random.between(0.3, 0.5)
    if style.border == "inside" or random.chance(0.3):
        return random.between(1, max(limit - length, 1))
    outside = length * random.between(0.1, 0.45)
    return random.pick((-outside, limit - length + outside))


def beside(random: RandomSource, frame: Frame) -> Frame:
    """For an object that competes with the last one for its detections."""
    return frame._replace(corner=point_in(frame, (random.near(0, 0.25), random.near(0, 0.25))))


def point_in(frame: Frame, point: Point) -> Point:
    (x, y), (along, below) = frame.corner, point
    return (
        x + along * frame.across[0] + below * frame.down[0],
        y + along * frame.across[1] + below * frame.down[1],
    )


def placed(style: Style, frame: Frame, sketch: Figure) -> Figure:
    figure = [[point_in(frame, point) for point in part] for part in sketch]
    if style.border == "past":
        return figure
    width, height = frame.size
    return [[(min(max(x, 0), width), min(max(y, 0), height)) for x, y in part] for part in figure]


def add_object(draft: Draft, style: Style, frame: Frame, sketch: Figure) -> None:
    figure = placed(style, frame, sketch)
    row = {"image_id": frame.image, "category_id": frame.category, "bbox": box_around(figure)}
    row |= ARTISTS[draft.iou_type].as_object(figure, frame.size, draft.random)
    if draft.random.chance(style.ignored):
        row[PROTOCOLS[draft.protocol].ignore_flag] = 1
    draft.objects.append(row)


def detector(draft: Draft, style: Style, frame: Frame, sketch: Figure) -> Detector:
    """The whole figure shifts and stretches, and each point strays, in proportion to the error."""
    random, artist = draft.random, ARTISTS[draft.iou_type]
    shift, stretch = ([random.near(0, 0.7) for _ in "xy"] for _ in range(2))

    def drift(value: float, axis: int) -> float:
        return shift[axis] + stretch[axis] * (value - 0.5) + random.near(0, artist.scatter)

    drifts = [[(x, y, drift(x, 0), drift(y, 1)) for x, y in part] for part in sketch]
    row = {"image_id": frame.image, "category_id": frame.category, "score": random.fraction()}

    def detect(error: float) -> Row:
        moved = [[(x + error * dx, y + error * dy) for x, y, dx, dy in part] for part in drifts]
        return row | artist.as_detection(placed(style, frame, moved), frame.size)

    return detect


def near_thresholds(draft: Draft, detectors: list[Detector], sizes: dict[int, Size]) -> list[Row]:
    """Bisects each error, until its overlap with its object is just clear of being a convention."""
    thresholds = [draft.random.pick(draft.defaults.iou_thresholds or ()) for _ in detectors]
    is_above = np.array([draft.random.chance(0.5) for _ in detectors])
    wanted = thresholds + np.where(is_above, 2 * MARGIN, -2 * MARGIN)

    def detected(errors: Sequence[float]) -> list[Row]:
        return [detect(error) for detect, error in zip(detectors, errors, strict=True)]

    rows = np.arange(len(detectors))
    low, high = np.zeros(len(rows)), np.full(len(rows), LARGEST_ERROR)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        draft.detections = detected(middle.tolist())
        trial = finished(draft, sizes, classes=None, keeps_every_row=True)
        overlaps = build_protocol(settings_of(trial)).overlap(dataset_of(trial), rows, rows)
        passes = overlaps > wanted
        low, high = np.where(passes, middle, low), np.where(passes, high, middle)
    return detected(np.where(is_above, low, high).tolist())
