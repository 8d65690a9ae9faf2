"""PASCAL VOC (2010 and later) detection evaluation from devkit-style folders."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np


def read_objects(xml_path):
    objects = []
    for node in ET.parse(xml_path).findall("object"):
        box = [float(node.findtext(f"bndbox/{tag}")) for tag in ("xmin", "ymin", "xmax", "ymax")]
        difficult = int(node.findtext("difficult", "0"))
        objects.append((node.findtext("name").strip(), box, difficult))
    return objects


def area_under_curve(rec, prec):
    mrec = np.concatenate(([0.0], rec, [1.0]))
    mpre = np.concatenate(([0.0], prec, [0.0]))
    for i in reversed(range(mpre.size - 1)):
        mpre[i] = max(mpre[i], mpre[i + 1])
    return float(np.dot(np.diff(mrec), mpre[1:]))


def class_ap(name, objects, result_file, min_overlap):
    per_image, npos = {}, 0
    for image, items in objects.items():
        boxes = np.array([o[1] for o in items if o[0] == name]).reshape(-1, 4)
        hard = np.array([o[2] for o in items if o[0] == name], dtype=bool)
        per_image[image] = (boxes, hard, [False] * len(boxes))
        npos += int(np.sum(~hard))
    if npos == 0:
        return None

    text = result_file.read_text() if result_file.exists() else ""
    lines = [line.split() for line in text.splitlines() if line.strip()]
    lines.sort(key=lambda fields: -float(fields[1]))
    tp, fp = np.zeros(len(lines)), np.zeros(len(lines))
    for d, fields in enumerate(lines):
        gt, hard, claimed = per_image[fields[0]]
        bb = [float(v) for v in fields[2:]]
        iw = np.minimum(gt[:, 2], bb[2]) - np.maximum(gt[:, 0], bb[0]) + 1
        ih = np.minimum(gt[:, 3], bb[3]) - np.maximum(gt[:, 1], bb[1]) + 1
        inter = np.maximum(iw, 0) * np.maximum(ih, 0)
        det_area = (bb[2] - bb[0] + 1) * (bb[3] - bb[1] + 1)
        gt_area = (gt[:, 2] - gt[:, 0] + 1) * (gt[:, 3] - gt[:, 1] + 1)
        ov = inter / (det_area + gt_area - inter)
        if ov.size == 0 or ov.max() < min_overlap:
            fp[d] = 1
            continue
        j = ov.argmax()
        if hard[j]:
            continue
        if claimed[j]:
            fp[d] = 1
        else:
            tp[d] = 1
            claimed[j] = True
    tp, fp = tp.cumsum(), fp.cumsum()
    return area_under_curve(tp / npos, tp / np.maximum(tp + fp, np.finfo(float).eps))


def evaluate_folders(annotation_dir, result_dir, image_set, classes, min_overlap=0.5):
    """Return (mAP, {class: AP}). Classes with nothing to find are left out."""
    names = Path(image_set).read_text().split()
    objects = {n: read_objects(Path(annotation_dir) / f"{n}.xml") for n in names}
    aps = {c: class_ap(c, objects, Path(result_dir) / f"{c}.txt", min_overlap) for c in classes}
    aps = {c: ap for c, ap in aps.items() if ap is not None}
    return (sum(aps.values()) / len(aps) if aps else float("nan")), aps
