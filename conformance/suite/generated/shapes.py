"""Masks and keypoints drawn inside whole-number boxes, so that any scene can have them."""

from collections.abc import Sequence
from itertools import pairwise

from ...cases.case import Row
from .dice import Dice

# Each of COCO's 17 keypoints on a standing figure, in hundredths of its box.
POSE = (
    (50, 8), (56, 0), (44, 0), (64, 6), (36, 6), (76, 22), (24, 22), (90, 38), (10, 38),
    (100, 52), (0, 52), (66, 56), (34, 56), (70, 78), (30, 78), (72, 100), (28, 100),
)  # fmt: skip


def with_shapes(
    iou_type: str,
    dice: Dice,
    objects: Sequence[Row],
    detections: Sequence[Row],
    image_size: tuple[int, int],
) -> tuple[Sequence[Row], Sequence[Row]]:
    """A detection loses its box, so that its size is that of its shape for every evaluator."""
    if iou_type == "segm":
        objects = [compressed(row | mask_in(row, dice, image_size)) for row in objects]
        masks = [compressed(mask_in(row, dice, image_size)) for row in detections]
        shapes = [{"segmentation": mask["segmentation"]} for mask in masks]
    elif iou_type == "keypoints":
        objects = [row | {"keypoints": figure_in(row, dice, hidden=0.25)} for row in objects]
        shapes = [{"keypoints": figure_in(row, dice, hidden=0)} for row in detections]
    else:
        return objects, detections
    return objects, [
        {key: value for key, value in row.items() if key != "bbox"} | shape
        for row, shape in zip(detections, shapes, strict=True)
    ]


def mask_in(row: Row, dice: Dice, image_size: tuple[int, int]) -> Row:
    """The box with a bite out of its top or a hole in it, as run lengths down the columns."""
    x, y, width, height = row["bbox"]
    image_width, image_height = image_size
    gap_width, gap_height = dice.whole(0, width * 2 // 5), dice.whole(0, height * 2 // 5)
    gap_left = x + dice.whole(0, width - gap_width)
    gap_top = dice.pick((0, (height - gap_height) // 2))
    edges: list[int] = []
    for column in range(x, x + width):
        top = column * image_height + y
        has_gap = gap_height and gap_left <= column < gap_left + gap_width
        gap = (top + gap_top, top + gap_top + gap_height) if has_gap else ()
        for edge in (top, *gap, top + height):
            if edges and edges[-1] == edge:
                edges.pop()
            else:
                edges.append(edge)
    counts = [end - start for start, end in pairwise([0, *edges, image_width * image_height])]
    if not counts[-1]:
        counts.pop()
    return {
        "segmentation": {"size": [image_height, image_width], "counts": counts},
        "area": sum(counts[1::2]),
    }


def compressed(row: Row) -> Row:
    """The same mask as a string, the only coding that pycocotools takes for a bare detection."""
    from pycocotools.mask import frPyObjects

    mask = row["segmentation"]
    text = frPyObjects(mask, *mask["size"])["counts"].decode()
    return row | {"segmentation": mask | {"counts": text}}


def figure_in(row: Row, dice: Dice, hidden: float) -> list[int]:
    """The pose stretched over the box, each point a little out. The nose is always labelled."""
    x, y, width, height = row["bbox"]
    keypoints: list[int] = []
    for index, (across, down) in enumerate(POSE):
        point_x = x + width * min(max(across + dice.whole(-3, 3), 0), 100) // 100
        point_y = y + height * min(max(down + dice.whole(-3, 3), 0), 100) // 100
        is_hidden = index > 0 and dice.chance(hidden)
        keypoints += [0, 0, 0] if is_hidden else [point_x, point_y, dice.pick((1, 2, 2))]
    return keypoints
