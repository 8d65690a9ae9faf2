"""Masks and keypoints drawn inside whole-number boxes, so that any scene can have them."""

from collections.abc import Sequence
from itertools import pairwise

from refmap.geometry import iou_type_named

from ...cases.case import Row
from .random_source import RandomSource

# Each of COCO's 17 keypoints on a standing figure, in hundredths of its box.
POSE = (
    (50, 8), (56, 0), (44, 0), (64, 6), (36, 6), (76, 22), (24, 22), (90, 38), (10, 38),
    (100, 52), (0, 52), (66, 56), (34, 56), (70, 78), (30, 78), (72, 100), (28, 100),
)  # fmt: skip


def with_shapes(
    iou_type: str,
    random: RandomSource,
    objects: Sequence[Row],
    detections: Sequence[Row],
    image_size: tuple[int, int],
) -> tuple[Sequence[Row], Sequence[Row]]:
    """A detection loses its box, so that its size is that of its shape for every evaluator."""
    if iou_type_named(iou_type).has_boxes:
        return objects, detections
    draw = DRAWINGS[iou_type]
    objects = [row | draw(row, random, image_size, is_object=True) for row in objects]
    shapes = [draw(row, random, image_size, is_object=False) for row in detections]
    return objects, [
        {key: value for key, value in row.items() if key != "bbox"} | shape
        for row, shape in zip(detections, shapes, strict=True)
    ]


def mask_fields(
    row: Row, random: RandomSource, image_size: tuple[int, int], is_object: bool
) -> Row:
    fields = compressed(mask_in(row, random, image_size))
    return fields if is_object else {"segmentation": fields["segmentation"]}


def pose_fields(
    row: Row, random: RandomSource, image_size: tuple[int, int], is_object: bool
) -> Row:
    return {"keypoints": figure_in(row, random, hidden=0.25 if is_object else 0)}


DRAWINGS = {"segm": mask_fields, "keypoints": pose_fields}


def mask_in(row: Row, random: RandomSource, image_size: tuple[int, int]) -> Row:
    """The box with a bite out of its top or a hole in it, as run lengths down the columns."""
    x, y, width, height = row["bbox"]
    image_width, image_height = image_size
    gap_width, gap_height = random.whole(0, width * 2 // 5), random.whole(0, height * 2 // 5)
    gap_left = x + random.whole(0, width - gap_width)
    gap_top = random.pick((0, (height - gap_height) // 2))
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


def figure_in(row: Row, random: RandomSource, hidden: float) -> list[int]:
    """The pose stretched over the box, each point a little out. The nose is always labelled."""
    x, y, width, height = row["bbox"]
    keypoints: list[int] = []
    for index, (across, down) in enumerate(POSE):
        point_x = x + width * min(max(across + random.whole(-3, 3), 0), 100) // 100
        point_y = y + height * min(max(down + random.whole(-3, 3), 0), 100) // 100
        is_hidden = index > 0 and random.chance(hidden)
        keypoints += [0, 0, 0] if is_hidden else [point_x, point_y, random.pick((1, 2, 2))]
    return keypoints
