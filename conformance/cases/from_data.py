"""The user's own data, in whatever format it was read, as an input for an evaluator."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from refmap.columns import whole_if_so
from refmap.dataset import Dataset, Detections, Identifier, Objects
from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS

from .case import CaseInput, Row
from .inputs import make_input
from .labels import LABEL_KEYS, Labels, with_frequencies


def input_of(dataset: Dataset, protocol: str, iou_type: str, **settings: Any) -> CaseInput:
    """Rows, and the ids of images, keep their order, so that ties fall as in the files."""
    image_ids, class_ids = numeric_ids(dataset.images.ids), numeric_ids(dataset.classes.ids)
    objects, detections = dataset.objects, dataset.detections  # as read: in the files' order
    object_rows, detection_rows = (
        rows_of(records, image_ids, class_ids, iou_type) for records in (objects, detections)
    )
    for row, more in zip(object_rows, object_fields(objects, protocol), strict=True):
        row.update(more)
    # A detection's size is that of its bbox if it has one, so a mask's own must go without.
    is_sized_by_box = np.array_equal(detections.area, detections.box[:, 2:].prod(axis=1))
    for row, score in zip(detection_rows, detections.score.tolist(), strict=True):
        row["score"] = score
        if iou_type_named(iou_type).shapes and not is_sized_by_box:
            del row["bbox"]

    listed = dataset.images.listed_at.argsort(kind="stable").tolist()
    case_input = make_input(
        protocol,
        iou_type,
        object_rows,
        detection_rows,
        images=[image_ids[index] for index in listed],
        classes=class_ids,
        labels=labels_in(dataset, image_ids, class_ids),
        **settings,
    )
    frequencies = dict(zip(class_ids, dataset.classes.frequencies or (), strict=False))
    case_input = with_frequencies(case_input, frequencies)
    sizes = image_sizes(dataset)
    for image, index in zip(case_input["ground_truth"]["images"], listed, strict=True):
        image["width"], image["height"] = sizes[index]
    return case_input


def labels_in(dataset: Dataset, image_ids: list[int], class_ids: list[int]) -> Labels:
    labels: dict[str, list[tuple[int, int]]] = {key: [] for key in LABEL_KEYS}
    columns = vars(dataset.labels).values() if dataset.labels else ()
    for image, category, label in zip(*(each.tolist() for each in columns), strict=True):
        labels[LABEL_KEYS[label]].append((image_ids[image], class_ids[category]))
    return labels


def numeric_ids(ids: Sequence[Identifier]) -> list[int]:
    """The ids themselves if all are numbers, and otherwise 1, 2, 3... in the same order."""
    numbers = [each for each in ids if isinstance(each, int)]
    return numbers if len(numbers) == len(ids) else list(range(1, len(ids) + 1))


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
    shapes = iou_type_named(iou_type).shapes
    for key, values in shapes.write(records).items() if shapes else ():
        for row, value in zip(rows, values, strict=True):
            row[key] = value
    return rows


def object_fields(objects: Objects, protocol: str) -> list[Row]:
    """Each protocol is told only of its own kind of ignored object, as the reference reads it."""
    columns = {"area": whole_if_so(objects.area.tolist())}
    if objects.identifier is not None:  # some evaluators trip on an id of 0, or a repeated one
        columns["id"] = objects.identifier.tolist()
    flag = PROTOCOLS[protocol].ignore_flag
    is_marked = objects.is_crowd | (objects.is_difficult & (flag == "difficult"))
    if flag == "ignore":
        columns["iscrowd"] = objects.is_crowd.astype(int).tolist()
        is_marked = is_marked & False if objects.has_ignore_key is None else objects.has_ignore_key
    columns[flag] = is_marked.astype(int).tolist()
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
