"""A case as files. Each writer returns the path that it wrote; no number is ever rounded."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from .images import Image, ids_of, images_of, index_in, indices_of, laid_out

IMAGE_XML = """<annotation>
  <folder>images</folder>
  <filename>{stem}.jpg</filename>
  <source><database>refmap</database></source>
  <size><width>{image.width}</width><height>{image.height}</height><depth>3</depth></size>
  <segmented>0</segmented>
{objects}</annotation>
"""
OBJECT_XML = """  <object>
    <name>{name}</name>
    <pose>Unspecified</pose>
    <truncated>0</truncated>
    <difficult>{difficult:d}</difficult>
    <bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>
  </object>
"""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_json(path: Path, value: object) -> Path:
    return write(path, json.dumps(value))


def write_lines(path: Path, lines: list[str]) -> Path:
    return write(path, "".join(f"{line}\n" for line in lines))


def write_content(path: Path, content: Any, separator: str) -> Path:
    if path.suffix == ".json":
        return write_json(path, content)
    cells = [
        [each if isinstance(each, str) else spelt([each])[0] for each in row] for row in content
    ]
    return write_lines(path, [separator.join(row) for row in cells])


def class_names(case: dict[str, Any]) -> list[str]:
    """The case's own if each is a distinct plain word, fit for a file's name; else class<id>."""
    categories = sorted(case["ground_truth"]["categories"], key=lambda each: each["id"])
    names = [str(each.get("name", "")) for each in categories]
    distinct = len({name.lower() for name in names}) == len(names)
    if distinct and all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name) for name in names):
        return names
    return [f"class{each['id']}" for each in categories]


def image_stems(case: dict[str, Any]) -> list[str]:
    """Ids padded to one length, so that they sort as text the way they do as numbers."""
    ids = ids_of(case, "images")
    length = max([6, *(len(str(each)) for each in ids)])
    return [str(each).zfill(length) for each in ids]


def spelt(values: list[float]) -> list[str]:
    return [str(int(value)) if value % 1 == 0 else repr(value) for value in values]


def require_plain_boxes(case: dict[str, Any]) -> None:
    if case["iou_type"] != "bbox":
        raise NotImplementedError("VOC and text files hold only boxes")
    if any("neg_category_ids" in image for image in case["ground_truth"]["images"]):
        raise NotImplementedError("VOC and text files cannot say which classes are verified")
    objects = case["ground_truth"]["annotations"]
    if case["protocol"] == "coco" and any(row.get("iscrowd") for row in objects):
        raise NotImplementedError("VOC and text files cannot mark a crowd")


def named_images(case: dict[str, Any], layout: str) -> list[tuple[str, Image]]:
    require_plain_boxes(case)
    return list(zip(image_stems(case), images_of(case, layout)))


def write_voc_objects(case: dict[str, Any], folder: Path) -> Path:
    names = class_names(case)
    for stem, image in named_images(case, "xyxy"):
        held = image.objects
        objects = "".join(
            OBJECT_XML.format(*spelt(box), name=names[label], difficult=difficult)
            for box, label, difficult in zip(held.boxes, held.labels, held.difficult)
        )
        write(folder / f"{stem}.xml", IMAGE_XML.format(stem=stem, image=image, objects=objects))
    return folder


def write_voc_detections(case: dict[str, Any], folder: Path, name: str = "{class}.txt") -> Path:
    require_plain_boxes(case)
    places, labels = indices_of(case, "images"), indices_of(case, "categories")
    stems = image_stems(case)
    lines: list[list[str]] = [[] for _ in labels]
    for row in case["detections"]:
        numbers = spelt([row["score"], *laid_out(row["bbox"], "xyxy")])
        stem = stems[index_in(places, row, "image_id")]
        lines[index_in(labels, row, "category_id")].append(" ".join([stem, *numbers]))
    for class_name, of_class in zip(class_names(case), lines):
        write_lines(folder / name.replace("{class}", class_name), of_class)
    return folder


def write_text_objects(case: dict[str, Any], folder: Path, layout: str = "xyxy") -> Path:
    names = class_names(case)
    for stem, image in named_images(case, layout):
        held = image.objects
        lines = [
            " ".join([names[label], *spelt(box)]) + (" difficult" if difficult else "")
            for box, label, difficult in zip(held.boxes, held.labels, held.difficult)
        ]
        write_lines(folder / f"{stem}.txt", lines)
    return folder


def write_text_detections(case: dict[str, Any], folder: Path, layout: str = "xyxy") -> Path:
    names = class_names(case)
    for stem, image in named_images(case, layout):
        found = image.detections
        lines = [
            " ".join([names[label], *spelt([score, *box])])
            for box, label, score in zip(found.boxes, found.labels, found.scores)
        ]
        write_lines(folder / f"{stem}.txt", lines)
    return folder
