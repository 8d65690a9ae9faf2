"""Writes one COCO data set in every format that refmap reads.

Each writer takes a folder, the ground truth and the results, and gives what to pass to
refmap.evaluate for its side, with the options that a user would add.
"""

import json
import re
from collections import defaultdict
from pathlib import PurePath
from xml.sax.saxutils import escape

import numpy as np


class Record:
    """An object or a detection, in every form that some format needs."""

    def __init__(self, row, image, index, name):
        x, y, width, height = self.xywh = row["bbox"]
        self.xyxy = [x, y, x + width, y + height]
        self.cxcywh = [x + width / 2, y + height / 2, width, height]
        scale = [image["width"], image["height"]] * 2
        self.normalised = [value / by for value, by in zip(self.cxcywh, scale, strict=True)]
        self.image_id, self.class_id = row["image_id"], row["category_id"]
        self.file_name, self.stem = image["file_name"], stem(image)
        self.index, self.name = index, name
        self.score = [row["score"]] if "score" in row else []
        self.difficult = row.get("difficult", 0)


def stem(image):
    return PurePath(image["file_name"]).stem


def records(truth, rows):
    images = {image["id"]: image for image in truth["images"]}
    classes = {each["id"]: (at, each["name"]) for at, each in enumerate(truth["categories"])}
    return [Record(row, images[row["image_id"]], *classes[row["category_id"]]) for row in rows]


def grouped(truth, rows, key):
    groups = defaultdict(list)
    for record in records(truth, rows):
        groups[getattr(record, key)].append(record)
    return groups


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def text_folder(folder, truth, rows, row_of):
    """An image with nothing in it gets no file, unless no image has anything."""
    groups = grouped(truth, rows, "stem") or {stem(truth["images"][0]): []}
    for name, group in groups.items():
        write(folder / f"{name}.txt", lines(map(row_of, group)))
    return folder


def names(truth):
    return [each["name"] for each in truth["categories"]]


def coco_json(folder, truth, rows, side):
    return write(folder / f"{side}.json", json.dumps(truth if side == "gt" else rows)), {}


def coco_memory(folder, truth, rows, side):
    return truth | {"annotations": rows}, {}


def voc_xml(folder, truth, rows, side):
    groups = grouped(truth, rows, "image_id")
    for image in truth["images"]:
        text = f"<annotation>\n  <filename>{escape(image['file_name'])}</filename>\n"
        text += "  <size><width>{width}</width><height>{height}</height></size>\n".format(**image)
        for each in groups[image["id"]]:
            text += (
                "  <object>\n    <name>{}</name>\n    <difficult>{}</difficult>\n    <bndbox>"
                "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>\n"
                "  </object>\n"
            ).format(escape(each.name), each.difficult, *each.xyxy)
        write(folder / "Annotations" / f"{stem(image)}.xml", text + "</annotation>\n")
    return folder / "Annotations", {}


def voc_results(folder, truth, rows, side):
    (folder / "results").mkdir()
    for name, group in grouped(truth, rows, "name").items():
        text = lines([each.stem, *each.score, *each.xyxy] for each in group)
        write(folder / "results" / f"comp4_det_val_{name}.txt", text)
    return folder / "results", {}


def text(folder, truth, rows, side):
    def row_of(each):
        return [each.name, *each.score, *each.xyxy, *["difficult"] * each.difficult]

    options = {f"{side}_layout": "xyxy"} | ({"confidence": "first"} if side == "dt" else {})
    return text_folder(folder / f"{side}_text", truth, rows, row_of), options


def yolo(folder, truth, rows, side):
    labels = text_folder(
        folder / f"{side}_yolo/labels",
        truth,
        rows,
        lambda each: [each.index, *each.normalised, *each.score],
    )
    write(labels.parent / "data.yaml", f"names: {json.dumps(names(truth))}\n")
    sizes = {stem(image): [image["width"], image["height"]] for image in truth["images"]}
    options = {"class_names": labels.parent / "data.yaml"} if side == "dt" else {}
    return labels, options | {"image_sizes": sizes}


def ultralytics(folder, truth, rows, side):
    results = [
        {"image_id": r.stem, "category_id": r.index + 1, "bbox": r.xywh, "score": r.score[0]}
        for r in records(truth, rows)
    ]
    options = {"class_names": names(truth), "class_offset": 1, "images_by": "name"}
    return write(folder / "predictions.json", json.dumps(results)), options


def spreadsheet(path, separator, truth, rows, side, box_names, layout):
    is_scored = side == "dt"
    header = ["filename", "class", *["score"] * is_scored, *box_names]
    header += ["difficult"] * (not is_scored)
    cells = [
        [r.file_name, r.name, *r.score, *getattr(r, layout), *[r.difficult] * (not is_scored)]
        for r in records(truth, rows)
    ]
    return write(path, lines([header, *cells], separator)), {}


def csv(folder, truth, rows, side):
    corners = ["xmin", "ymin", "xmax", "ymax"]
    return spreadsheet(folder / f"{side}.csv", ",", truth, rows, side, corners, "xyxy")


def tsv(folder, truth, rows, side):
    centres = ["x_center", "y_center", "width", "height"]
    return spreadsheet(folder / f"{side}.tsv", "\t", truth, rows, side, centres, "cxcywh")


def csv_with_decimal_commas(folder, truth, rows, side):
    path, options = tsv(folder, truth, rows, side)
    text = re.sub(r"(?<=\d)\.(?=\d)", ",", path.read_text(encoding="utf-8"))
    return write(folder / f"{side}.csv", text.replace("\t", ";")), options


def csv_with_listed_boxes(folder, truth, rows, side):
    header = ["image", "label", "bbox", "score" if side == "dt" else "difficult"]
    cells = [
        [r.stem, f'"{r.name}"', f'"{r.xywh}"', *(r.score or [r.difficult])]
        for r in records(truth, rows)
    ]
    return write(folder / f"{side}.csv", lines([header, *cells], ",")), {f"{side}_layout": "xywh"}


def dicts(folder, truth, rows, side):
    return [
        {"image_id": r.stem, "class_id": r.name, "bbox": r.cxcywh}
        | ({"confidence": r.score[0]} if r.score else {"difficult": r.difficult})
        for r in records(truth, rows)
    ], {f"{side}_layout": "cxcywh"}


def row_lists(folder, truth, rows, side):
    listed = [[r.stem, r.name, *r.score, *r.xywh] for r in records(truth, rows)]
    return listed, {f"{side}_layout": "xywh"}


def row_array(folder, truth, rows, side):
    listed = [[r.image_id, r.class_id, *r.score, *r.xyxy] for r in records(truth, rows)]
    return np.array(listed), {f"{side}_layout": "xyxy"}


def per_image(folder, truth, rows, side):
    groups = grouped(truth, rows, "image_id")
    return [
        {
            "image_id": image["id"],
            "boxes": np.array([each.xyxy for each in group]),
            "labels": np.array([each.class_id for each in group], dtype=int),
            "scores": np.array([score for each in group for score in each.score]),
            "difficult": np.array([each.difficult for each in group]),
        }
        for image in truth["images"]
        for group in [groups[image["id"]]]
    ], {}


BY_NAME = [text, yolo, csv, tsv, csv_with_listed_boxes, dicts, row_lists]
BY_ID = [row_array, per_image]
# Each way to save the ground truth, with each way to save detections that can be joined to it.
PAIRS = [
    *(
        (first, second)
        for first in [coco_json, coco_memory, voc_xml, *BY_NAME]
        for second in [coco_memory, voc_results, ultralytics, *BY_NAME]
    ),
    *((first, second) for first in [coco_json, *BY_ID] for second in [coco_json, *BY_ID]),
]


def saved(folder, truth, results, first, second):
    """The arguments and the keyword arguments for refmap.evaluate."""
    ground_truth, options = first(folder, truth, truth["annotations"], "gt")
    detections, more = second(folder, truth, results, "dt")
    return (ground_truth, detections), options | more
