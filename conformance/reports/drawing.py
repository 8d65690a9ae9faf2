"""Where a case's boxes go in a picture: one panel an image, cropped to what it holds."""

import math
from typing import NamedTuple

from ..cases.case import CaseInput, Row

MOST_PANELS = 4
MOST_BOXES = 100  # of objects, and of detections
WIDTH, TALLEST, MARGIN = 320, 130, 18  # in the picture's own units
LINE, LABEL_WIDTH = 11, 60


class Shape(NamedTuple):
    kind: str  # object, ignored or detection
    label: str
    box: tuple[float, ...]  # x, y, width, height
    label_at: tuple[float, float] = (0, 0)


class Panel(NamedTuple):
    caption: str
    width: float
    height: float
    shapes: list[Shape]


def panels(case_input: CaseInput) -> list[Panel]:
    truth = case_input["ground_truth"]
    by_image: dict[int, list[Shape]] = {}
    for letter, rows in (("o", truth["annotations"]), ("d", case_input["detections"])):
        for number, row in enumerate(rows[:MOST_BOXES], start=1):
            box = box_of(row)
            if box and all(abs(value) < 1e100 for value in box):
                label = f"{letter}{number}" + (f" {row['score']:.3g}" if "score" in row else "")
                by_image.setdefault(row["image_id"], []).append(Shape(kind_of(row), label, box))
    return [panel(image, shapes) for image, shapes in list(by_image.items())[:MOST_PANELS]]


def kind_of(row: Row) -> str:
    if "score" in row:
        return "detection"
    return "ignored" if row.get("iscrowd") or row.get("difficult") else "object"


def box_of(row: Row) -> tuple[float, ...]:
    """A detected mask or pose has no bbox, and is drawn as the box around it."""
    if "bbox" in row:
        x, y, width, height = row["bbox"]
        return min(x, x + width), min(y, y + height), abs(width), abs(height)
    mask = row.get("segmentation")
    if isinstance(mask, dict):
        from pycocotools import mask as coding

        if isinstance(mask["counts"], list):
            mask = coding.frPyObjects(mask, *mask["size"])
        return tuple(coding.toBbox(mask).tolist())
    step, numbers = (2, [n for part in mask for n in part]) if mask else (3, row.get("keypoints"))
    if not numbers:
        return ()
    across, down = numbers[0::step], numbers[1::step]
    return min(across), min(down), max(across) - min(across), max(down) - min(down)


def panel(image: int, shapes: list[Shape]) -> Panel:
    left, top = (min(shape.box[axis] for shape in shapes) for axis in (0, 1))
    right, bottom = (max(s.box[axis] + s.box[axis + 2] for s in shapes) for axis in (0, 1))
    room = WIDTH - 2 * MARGIN - LABEL_WIDTH / 2
    scale = min(room / (right - left or 1), TALLEST / (bottom - top or 1))
    placed: list[Shape] = []
    for shape in shapes:
        x, y, width, height = shape.box
        box = (
            MARGIN + (x - left) * scale,
            MARGIN + (y - top) * scale,
            max(width * scale, 1),  # an empty box must still show
            max(height * scale, 1),
        )
        placed.append(shape._replace(box=box, label_at=label_place(shape.kind, box, placed)))
    lowest = max(max(s.label_at[1], s.box[1] + s.box[3]) for s in placed)
    return Panel(f"Image {image}", WIDTH, math.ceil(lowest + MARGIN / 2), placed)


def label_place(kind: str, box: tuple[float, ...], placed: list[Shape]) -> tuple[float, float]:
    """Objects are named above and detections below, a line lower for each label in the way."""
    x, y = box[0], box[1] + box[3] + LINE if kind == "detection" else box[1] - 4
    width = LABEL_WIDTH * 0.8 if kind == "detection" else LABEL_WIDTH / 4
    while any(abs(x - s.label_at[0]) < width and abs(y - s.label_at[1]) < LINE - 1 for s in placed):
        y += LINE
    return x, y
