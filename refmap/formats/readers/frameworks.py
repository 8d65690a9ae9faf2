"""Turns what other frameworks hold for an image, or for a batch, into torchvision's dicts."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from ...columns import as_array
from ...errors import InputError
from ..options import SWAPPED, Side
from ..table import numbers
from .rotated import refuse_rotated

# torchvision's key, and those of mmdetection, supervision and Keras.
KEYS = {
    "boxes": ("boxes", "bboxes", "xyxy"),
    "labels": ("labels", "classes", "class_id"),
    "scores": ("scores", "confidence"),
    "masks": ("masks", "mask"),
    "keypoints": ("keypoints",),
    "area": ("area",),
    "iscrowd": ("iscrowd", "ignore_flags"),
    "difficult": ("difficult",),
}
TELLING_KEYS = ("boxes", "bboxes", "labels", "pred_instances", "gt_instances")


def field(item: Any, *spellings: str) -> Any:
    """Of a dict, or of an object."""
    for key in spellings:
        value = item.get(key) if isinstance(item, Mapping) else getattr(item, key, None)
        if value is not None:
            return value
    return None


def is_of_an_image(item: Any) -> bool:
    """Or of a batch of images, as opposed to one object or detection."""
    if isinstance(item, Mapping):
        return not item.keys().isdisjoint(TELLING_KEYS)
    return field(item, "xyxy", "bboxes", "pred_instances", "gt_instances") is not None


def images_in(items: list[Any], side: Side, source: str) -> list[dict[str, Any]]:
    return list(chain.from_iterable(unpacked(item, side, source) for item in items))


def unpacked(item: Any, side: Side, source: str) -> Iterator[dict[str, Any]]:
    instances = item
    if field(item, "pred_instances", "gt_instances") is not None:  # mmdetection's data sample
        key = "pred_instances" if side.is_detections else "gt_instances"
        if (instances := field(item, key)) is None:
            raise InputError(f"{source} has data samples without {key}: {SWAPPED}")
    image = columns_in(instances, KEYS)
    if isinstance(extra := field(item, "data"), Mapping):  # supervision's
        if "xyxyxyxy" in extra and side.iou_type.scores_boxes:
            refuse_rotated(source, "their data has xyxyxyxy")
        if "xyxyxyxy" in extra and side.iou_type.is_oriented:
            image["boxes"] = as_array(extra["xyxyxyxy"], source).reshape(-1, 8)
        image |= columns_in(extra, {"class_names": ("class_name",)})
    if not side.is_detections:
        ignored = columns_in(field(item, "ignored_instances"), KEYS) or columns_in(
            item, {"boxes": ("bboxes_ignore",), "labels": ("labels_ignore",)}
        )
        image = with_crowds(image, ignored, source) if ignored else image
    image_id = field(item, "image_id", "img_id")
    # An oriented box has three axes by itself, as four corners of two numbers.
    boxes = image.get("boxes")
    if axes_of(boxes) == 3 and not (side.iou_type.is_oriented and are_corners(boxes, source)):
        yield from without_padding(image, image_id, field(item, "num_detections"), source)
    else:
        yield image | {"image_id": image_id}


def columns_in(item: Any, keys: Mapping[str, tuple[str, ...]]) -> dict[str, Any]:
    values = {key: field(item, *spellings) for key, spellings in keys.items()}
    # mmdetection wraps boxes in an object that has .tensor, and masks in one that has .masks.
    inner = {key: field(value, "tensor", "masks") for key, value in values.items()}
    return {
        key: value if inner[key] is None else inner[key]
        for key, value in values.items()
        if value is not None
    }


def rows_in(value: Any, where: str) -> list[Any]:
    """Each image's part of a batch, or each row of an image, even if they differ in length."""
    if isinstance(value, list | tuple):
        return list(value)
    if hasattr(value, "to_list"):  # a ragged tensor
        return list(value.to_list())
    array = as_array(value, where)
    return list(array) if array.ndim else [array]


def with_crowds(image: dict[str, Any], ignored: dict[str, Any], source: str) -> dict[str, Any]:
    """mmdetection keeps crowds apart from the other objects."""
    own, others = ({key: rows_in(part[key], source) for key in part} for part in (image, ignored))
    own.setdefault("iscrowd", [0] * len(own.get("boxes", ())))
    others["iscrowd"] = [1] * len(others.get("boxes", ()))
    return {key: rows + others.get(key, []) for key, rows in own.items()}


def axes_of(value: Any, most: int = 3) -> int:
    """A batch's boxes have three: image, row, and the box's four numbers."""
    if isinstance(value, list | tuple):
        filled = (each for each in value if not isinstance(each, list | tuple) or each)
        return 1 + (axes_of(next(filled, [] if value else 0), most - 1) if most else 0)
    return len(getattr(value, "shape", ()))


def are_corners(boxes: Any, source: str) -> bool:
    return all(as_array(each, source).shape == (4, 2) for each in rows_in(boxes, source)[:1])


def without_padding(
    batch: dict[str, Any], image_ids: Any, counts: Any, source: str
) -> Iterator[dict[str, Any]]:
    """Padding is past num_detections, or has a negative class, or has a box of 0 or of -1."""
    given = batch | {"image_id": image_ids, "num_detections": counts}
    parts = {key: rows_in(value, source) for key, value in given.items() if value is not None}
    if len(set(map(len, parts.values()))) > 1:
        raise InputError(f"{source}: the arrays of a batch must each have a part for every image")
    for values in zip(*parts.values(), strict=True):
        image = dict(zip(parts, values, strict=True))
        image_id, count = image.pop("image_id", None), image.pop("num_detections", np.inf)
        rows = {key: rows_in(value, source) for key, value in image.items()}
        if len(set(map(len, rows.values()))) > 1:
            raise InputError(f"{source}: the arrays of a batch must have the same number of rows")
        box = numbers(rows["boxes"], "a box", lambda _: source, (4,))
        is_real = np.arange(len(box)) < numbers([count], "num_detections", lambda _: source)
        is_real &= ~((box == 0).all(axis=1) | (box == -1).all(axis=1))
        if (labels := as_array(rows.get("labels", []), source)).dtype.kind in "if" and labels.size:
            is_real &= ~(labels.reshape(len(box), -1) < 0).any(axis=1)
        kept = is_real.nonzero()[0].tolist()
        yield {key: [each[at] for at in kept] for key, each in rows.items()} | {
            "image_id": image_id
        }
