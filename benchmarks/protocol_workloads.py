"""Writes the official files of LVIS, Open Images or DOTA, filled with a made-up detector's output.

    protocol_workloads.py lvis|openimages|dota OUT_DIR [SCALE]

lvis        20,000 images, 1,203 classes, about 240,000 objects, 300 detections an image
openimages  3,000 images, 500 classes, about 21,000 objects, 100 detections an image
dota        458 images, 15 classes, about 46,000 objects, 300 detections an image

Only LVIS has an order for tied scores, so the other two have none.
"""

import sys
from pathlib import Path

import msgspec
import numpy as np
from make_workload import HEIGHT, WIDTH, detections_for, polygon, random_boxes

DOTA_CLASSES = [f"class{number}" for number in range(15)]
HALVES = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2


def scenes(random, images, classes, mean_objects, per_image):
    """Each image's objects, its detections, and half of the detected classes that it lacks."""
    weights = 1 / np.arange(1, classes + 1) ** 1.1
    weights /= weights.sum()
    for _ in range(images):
        boxes = random_boxes(random, random.poisson(mean_objects), 45).round(2)
        labels = random.choice(random.choice(classes, 4, p=weights), len(boxes))
        found = detections_for(random, boxes, labels, per_image, 45, weights)
        yield boxes, labels, found, np.setdiff1d(found[1], labels)[::2]


def write_lvis(random, folder, scale):
    images, objects, parts = [], [], []
    for image, scene in enumerate(scenes(random, round(20_000 * scale), 1203, 12, 300), start=1):
        boxes, labels, found, absent = scene
        images.append(
            {
                "id": image,
                "width": WIDTH,
                "height": HEIGHT,
                "neg_category_ids": (absent + 1).tolist(),
                "not_exhaustive_category_ids": (labels[: image % 4 == 0] + 1).tolist(),
            }
        )
        objects += [
            {
                "id": number,
                "image_id": image,
                "category_id": int(label) + 1,
                "bbox": box.tolist(),
                "area": round(float(box[2] * box[3]) * 0.7, 2),
                "segmentation": polygon(random, box),
            }
            for number, (box, label) in enumerate(zip(boxes, labels, strict=True), len(objects) + 1)
        ]
        rows = [
            {"image_id": image, "category_id": label + 1, "bbox": box, "score": score}
            for box, label, score in zip(*(each.tolist() for each in found), strict=True)
        ]
        parts.append(msgspec.json.encode(rows)[1:-1])
    categories = [
        {"id": at + 1, "name": f"class{at}", "frequency": "fcr"[at // 401]} for at in range(1203)
    ]
    truth = {"images": images, "annotations": objects, "categories": categories}
    (folder / "gt.json").write_bytes(msgspec.json.encode(truth))
    (folder / "dt.json").write_bytes(b"[%b]" % b",".join(parts))


def as_fractions(boxes):
    """XMin,XMax,YMin,YMax"""
    x, y, width, height = (boxes / (WIDTH, HEIGHT, WIDTH, HEIGHT)).T
    rows = np.column_stack([x, x + width, y, y + height]).tolist()
    return ["{:.6f},{:.6f},{:.6f},{:.6f}".format(*row) for row in rows]


def untied(random, scores):
    return scores + random.random(len(scores)) / 1e5


def write_open_images(random, folder, scale):
    lines = {
        "boxes.csv": ["ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf"],
        "labels.csv": ["ImageID,Source,LabelName,Confidence"],
        "predictions.csv": ["ImageID,LabelName,Score,XMin,XMax,YMin,YMax"],
    }
    for boxes, labels, found, absent in scenes(random, round(3000 * scale), 500, 7, 100):
        image = "a" + random.bytes(8).hex()[1:]
        lines["boxes.csv"] += [
            f"{image},/m/0{label},{box},{int(random.random() < 0.06)}"
            for box, label in zip(as_fractions(boxes), labels, strict=True)
        ]
        lines["labels.csv"] += [
            f"{image},verification,/m/0{label},{confidence}"
            for confidence, classes in enumerate([absent, np.unique(labels)])
            for label in classes
        ]
        columns = as_fractions(found[0]), found[1].tolist(), untied(random, found[2]).tolist()
        lines["predictions.csv"] += [
            f"{image},/m/0{label},{score:.12f},{box}"
            for box, label, score in zip(*columns, strict=True)
        ]
    write_files(folder, lines)


def as_corners(random, boxes, spread):
    """Neighbours lie at much the same angle, as parked cars and moored ships do."""
    centres = (boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j)
    turns = np.exp(1j * (centres.real / 300 + random.normal(0, spread, len(boxes))))
    offsets = HALVES.real * boxes[:, 2:3] + 1j * HALVES.imag * boxes[:, 3:]
    corners = (centres[:, None] + offsets * turns[:, None]).view(float) * 4
    return [" ".join(f"{each:.1f}" for each in row) for row in corners.tolist()]


def write_dota(random, folder, scale):
    lines = {"images.txt": []} | {f"results/Task1_{name}.txt": [] for name in DOTA_CLASSES}
    for number, scene in enumerate(scenes(random, round(458 * scale), 15, 100, 300)):
        image, (boxes, labels, found, _) = f"P{number:04}", scene
        lines["images.txt"].append(image)
        lines[f"labelTxt/{image}.txt"] = ["imagesource:none", "gsd:0.1"] + [
            f"{corners} {DOTA_CLASSES[label]} {int(random.random() < 0.05)}"
            for corners, label in zip(as_corners(random, boxes, 0), labels, strict=True)
        ]
        columns = as_corners(random, found[0], 0.05), found[1], untied(random, found[2])
        for corners, label, score in zip(*columns, strict=True):
            lines[f"results/Task1_{DOTA_CLASSES[label]}.txt"] += [f"{image} {score:.12f} {corners}"]
    write_files(folder, lines)


def write_files(folder, lines):
    for name, its_lines in lines.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("\n".join([*its_lines, ""]))


if __name__ == "__main__":
    protocol, folder, scale, *_ = *sys.argv[1:], 1
    Path(folder).mkdir(parents=True, exist_ok=True)
    write = {"lvis": write_lvis, "openimages": write_open_images, "dota": write_dota}[protocol]
    write(np.random.default_rng(0), Path(folder), float(scale))
