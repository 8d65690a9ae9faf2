"""A case as DOTA's own files, or as those of Open Images. No number is ever rounded."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from pathlib import Path
from typing import Any

from .files import class_names, image_stems, spelt, write_lines
from .images import Image, images_of, index_in, indices_of


def require_quadrilaterals(case: dict[str, Any]) -> None:
    if case["iou_type"] != "obb":
        raise NotImplementedError("DOTA's files hold only oriented boxes")
    objects = case["ground_truth"]["annotations"]
    if case["protocol"] == "coco" and any(row.get("iscrowd") for row in objects):
        raise NotImplementedError("DOTA's files cannot mark a crowd")


def write_dota_objects(case: dict[str, Any], folder: Path) -> Path:
    require_quadrilaterals(case)
    names = class_names(case)
    for stem, image in zip(image_stems(case), images_of(case, "xyxy")):
        held = image.objects
        lines = [
            " ".join([*spelt(corners), names[label], str(int(difficult))])
            for corners, label, difficult in zip(held.corners, held.labels, held.difficult)
        ]
        write_lines(folder / f"{stem}.txt", ["imagesource:refmap", "gsd:null", *lines])
    return folder


def write_dota_detections(case: dict[str, Any], folder: Path) -> Path:
    require_quadrilaterals(case)
    places, labels = indices_of(case, "images"), indices_of(case, "categories")
    stems = image_stems(case)
    lines: list[list[str]] = [[] for _ in labels]
    for row in case["detections"]:
        fields = [stems[index_in(places, row, "image_id")], *spelt([row["score"], *row["poly"]])]
        lines[index_in(labels, row, "category_id")].append(" ".join(fields))
    for class_name, of_class in zip(class_names(case), lines):
        write_lines(folder / f"Task1_{class_name}.txt", of_class)
    return folder


def open_images_of(case: dict[str, Any]) -> list[tuple[str, Image]]:
    """Each id has a letter, since the authority misreads ids that all look like numbers."""
    if case["protocol"] != "openimages":
        raise NotImplementedError("Open Images' files are for its own protocol")
    return [(f"a{stem}", image) for stem, image in zip(image_stems(case), images_of(case, "xyxy"))]


def as_fractions(box: list[float], image: Image) -> list[str]:
    """XMin, XMax, YMin, YMax. The image is padded to a power of two, so that dividing is exact."""
    side = 2 ** int(max(image.width, image.height, 1) - 1).bit_length()
    return spelt([box[at] / side for at in (0, 2, 1, 3)])


def write_open_images_objects(case: dict[str, Any], path: Path) -> Path:
    names = class_names(case)
    lines = [
        ",".join([key, names[label], *as_fractions(box, image), str(int(is_group))])
        for key, image in open_images_of(case)
        for box, label, is_group in zip(
            image.objects.boxes, image.objects.labels, image.objects.crowd
        )
    ]
    return write_lines(path, ["ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf", *lines])


def write_open_images_labels(case: dict[str, Any], path: Path) -> Path:
    names = class_names(case)
    lines = [
        f"{key},verification,{names[label]},{confidence}"
        for key, image in open_images_of(case)
        for confidence, labels in enumerate([image.negative, image.positive])
        for label in labels
    ]
    return write_lines(path, ["ImageID,Source,LabelName,Confidence", *lines])


def write_open_images_detections(case: dict[str, Any], path: Path) -> Path:
    names = class_names(case)
    lines = [
        ",".join([key, names[label], *spelt([score]), *as_fractions(box, image)])
        for key, image in open_images_of(case)
        for box, label, score in zip(
            image.detections.boxes, image.detections.labels, image.detections.scores
        )
    ]
    return write_lines(path, ["ImageID,LabelName,Score,XMin,XMax,YMin,YMax", *lines])
