"""The user's own data, in whatever format it was read, as a question for an evaluator."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Detections, Identifier, Objects

from .case import Question, Row
from .questions import make_question


def question_of(dataset: Dataset, protocol: str, iou_type: str, **settings: Any) -> Question:
    """Rows, and the ids of images, keep their order, so that ties fall as in the files."""
    image_ids, class_ids = numeric_ids(dataset.images.ids), numeric_ids(dataset.classes.ids)
    objects, detections = dataset.objects, dataset.detections  # as read: in the files' order
    object_rows, detection_rows = (
        rows_of(records, image_ids, class_ids, iou_type) for records in (objects, detections)
    )
    for row, more in zip(object_rows, object_fields(objects, protocol, iou_type), strict=True):
        row.update(more)
    # A detection's size is that of its bbox if it has one, so a mask's own must go without.
    is_sized_by_box = np.array_equal(detections.area, detections.box[:, 2:].prod(axis=1))
    for row, score in zip(detection_rows, detections.score.tolist(), strict=True):
        row["score"] = score
        if iou_type != "bbox" and not is_sized_by_box:
            del row["bbox"]

    listed = dataset.images.listed_at.argsort(kind="stable").tolist()
    question = make_question(
        protocol,
        iou_type,
        object_rows,
        detection_rows,
        images=[image_ids[index] for index in listed],
        classes=class_ids,
        **settings,
    )
    sizes = image_sizes(dataset)
    for image, index in zip(question["ground_truth"]["images"], listed, strict=True):
        image["width"], image["height"] = sizes[index]
    return question


def numeric_ids(ids: Sequence[Identifier]) -> list[int]:
    """The ids themselves if all are numbers, and otherwise 1, 2, 3... in the same order."""
    numbers = [each for each in ids if isinstance(each, int)]
    return numbers if len(numbers) == len(ids) else list(range(1, len(ids) + 1))


def whole_if_so(values: list[float]) -> list[float]:
    return [int(value) if value.is_integer() and abs(value) < 2**53 else value for value in values]


def rows_of(
    records: Objects | Detections, image_ids: list[int], class_ids: list[int], iou_type: str
) -> list[Row]:
    columns = zip(
        records.image.tolist(), records.category.tolist(), records.box.tolist(), strict=True
    )
    rows = [
        {"image_id": image_ids[image], "category_id": class_ids[category], "bbox": whole_if_so(box)}
        for image, category, box in columns
    ]
    if iou_type != "bbox":
        key = "segmentation" if iou_type == "segm" else "keypoints"
        for row, shape in zip(rows, shapes_of(records, iou_type), strict=True):
            row[key] = shape
    return rows


def shapes_of(records: Objects | Detections, iou_type: str) -> list[Any]:
    assert records.shape is not None
    if iou_type == "keypoints":
        return [whole_if_so(points.ravel().tolist()) for points in records.shape["points"]]
    from refmap.overlap.masks import encoded

    # Compressed run lengths are the one form that COCO's results format allows.
    return [
        {"size": list(mask["size"]), "counts": as_text(mask["counts"])}
        for mask in encoded(records.shape)
    ]


def as_text(counts: str | bytes) -> str:
    return counts if isinstance(counts, str) else counts.decode()


def object_fields(objects: Objects, protocol: str, iou_type: str) -> list[Row]:
    """Each protocol is told only of its own kind of ignored object, as the reference reads it."""
    columns = {"area": whole_if_so(objects.area.tolist())}
    if objects.identifier is not None:  # some evaluators trip on an id of 0, or a repeated one
        columns["id"] = objects.identifier.tolist()
    if protocol == "coco":
        columns["iscrowd"] = objects.is_crowd.astype(int).tolist()
    else:
        columns["difficult"] = (objects.is_crowd | objects.is_difficult).astype(int).tolist()
    if iou_type == "keypoints" and objects.shape is not None:
        columns["num_keypoints"] = objects.shape["labelled"].astype(int).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def image_sizes(dataset: Dataset) -> list[list[int]]:
    """Where the files give none: the size of the image's masks, or one that holds every box."""
    parts = (dataset.objects, dataset.detections)
    boxes = np.concatenate([records.box for records in parts])
    sizes = np.tile(
        (boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=1), (len(dataset.images.ids), 1)
    )
    for records in parts:
        if records.shape is not None and "size" in (records.shape.dtype.names or ()):
            sizes[records.image] = records.shape["size"][:, ::-1]
    sizes = np.where(np.isnan(dataset.images.sizes), sizes, dataset.images.sizes)
    return [[math.ceil(side) for side in size] for size in sizes.tolist()]
