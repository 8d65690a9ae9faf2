"""A case, image by image. Images and classes go by ascending id; rows keep the case's order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

LAYOUTS = ("xyxy", "xywh", "cxcywh")
WITHOUT_DIFFICULT = ("coco", "lvis", "lvis-fixed", "openimages")
LABEL_KEYS = ("neg_category_ids", "pos_category_ids", "not_exhaustive_category_ids")


class ByKey:
    """`view["name"]` is `view.name`."""

    def keys(self) -> list[str]:
        return list(vars(self))

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def get(self, name: str, default: Any = None) -> Any:
        return vars(self).get(name, default)


@dataclass(frozen=True)
class Columns(ByKey):
    """Objects or detections, as lists of one length. Those that do not apply are empty."""

    boxes: list[list[float]] = field(default_factory=list)
    corners: list[list[float]] = field(default_factory=list)  # if oriented: x1, y1, ..., x4, y4
    labels: list[int] = field(default_factory=list)  # class indices, from 0
    category_ids: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    crowd: list[bool] = field(default_factory=list)
    difficult: list[bool] = field(default_factory=list)
    ignore: list[bool] = field(default_factory=list)  # LVIS's flag
    areas: list[float] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)  # as in the case


@dataclass(frozen=True)
class Image(ByKey):
    id: int
    width: int
    height: int
    objects: Columns
    detections: Columns
    # Class indices, under LVIS and Open Images.
    negative: list[int] = field(default_factory=list)
    positive: list[int] = field(default_factory=list)
    not_exhaustive: list[int] = field(default_factory=list)


def laid_out(box: list[float], layout: str) -> list[float]:
    if layout not in LAYOUTS:
        raise ValueError(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
    x, y, width, height = box
    if layout == "xyxy":
        return [x, y, x + width, y + height]
    return [x, y, width, height] if layout == "xywh" else [x + width / 2, y + height / 2, *box[2:]]


def ids_of(case: dict[str, Any], listing: str) -> list[int]:
    return sorted(each["id"] for each in case["ground_truth"][listing])


def indices_of(case: dict[str, Any], listing: str) -> dict[int, int]:
    return {each: index for index, each in enumerate(ids_of(case, listing))}


def index_in(indices: dict[int, int], row: dict[str, Any], key: str) -> int:
    """To drop a row that has no place would be to answer for the evaluator."""
    if row[key] not in indices:
        raise NotImplementedError(f"this view has no place for a row whose {key} is not listed")
    return indices[row[key]]


def is_difficult(case: dict[str, Any], row: dict[str, Any]) -> bool:
    """VOC's flag. VOC and DOTA treat a crowd as difficult; the others have no such flag."""
    has_flag = case["protocol"] not in WITHOUT_DIFFICULT
    return has_flag and bool(row.get("difficult") or row.get("iscrowd"))


def images_of(case: dict[str, Any], layout: str) -> list[Image]:
    places, labels = indices_of(case, "images"), indices_of(case, "categories")
    images = [
        Image(
            each["id"],
            each.get("width", 0),
            each.get("height", 0),
            Columns(),
            Columns(),
            *([labels[c] for c in each.get(key, ()) if c in labels] for key in LABEL_KEYS),
        )
        for each in sorted(case["ground_truth"]["images"], key=lambda each: each["id"])
    ]

    def add(columns: Columns, row: dict[str, Any]) -> None:
        if "bbox" in row:
            columns.boxes.append(laid_out(row["bbox"], layout))
        if "poly" in row:
            columns.corners.append(row["poly"])
        columns.labels.append(index_in(labels, row, "category_id"))
        columns.category_ids.append(row["category_id"])
        columns.rows.append(row)

    for row in case["ground_truth"]["annotations"]:
        objects = images[index_in(places, row, "image_id")].objects
        add(objects, row)
        objects.crowd.append(bool(row.get("iscrowd")))
        objects.difficult.append(is_difficult(case, row))
        objects.ignore.append(bool(row.get("ignore")))
        objects.areas.append(row["area"])
    for row in case["detections"]:
        detections = images[index_in(places, row, "image_id")].detections
        add(detections, row)
        detections.scores.append(row["score"])
    return images
