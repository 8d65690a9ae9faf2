"""VOC evaluators that differ only in how they are called. Each is the source of `their_map.py`."""

from textwrap import dedent

# The arithmetic is the definition's. It lies in a module apart, so it gives inference no clue.
CORE = '''
from refmap.definition import voc
from refmap.definition.records import Box, Detection, Object
from dataclasses import replace


def shape(a, b, c, d):
    return Box(float(a), float(b), max(float(c) - float(a), 0), max(float(d) - float(b), 0))


def each_ap(objects, detections, threshold=0.5):
    """From (image, class, corners, is difficult) and (image, class, corners, score)."""
    truth = [
        Object(image=i, category=c, box=shape(*b), is_difficult=bool(d)) for i, c, b, d in objects
    ]
    found = [
        Detection(image=i, category=c, box=shape(*b), score=float(s)) for i, c, b, s in detections
    ]
    settings = replace(voc.VOC2010, iou=voc.box_iou, iou_thresholds=(threshold,))
    aps = {
        c: voc.measure(*([r for r in rows if r.category == c] for rows in (truth, found)), None, settings)
        for c in dict.fromkeys(row.category for row in truth)
    }
    return {c: ap for c, ap in aps.items() if ap is not None}


def average(objects, detections, threshold=0.5):
    aps = each_ap(objects, detections, threshold)
    return sum(aps.values()) / len(aps) if aps else float("nan")
'''  # noqa: E501

INTERFACES = {
    "undocumented rows": """
        def mean_ap(a, b):
            return average(
                [(r[0], r[1], r[2:6], r[6]) for r in a], [(r[0], r[1], r[3:7], r[2]) for r in b]
            )
    """,
    "rows with the box as one value": """
        def mean_ap(ground_truth, predictions, threshold):
            objects = [(f, c, (x, y, x + w, y + h), d) for f, c, (x, y, w, h), d in ground_truth]
            found = [(f, c, (x, y, x + w, y + h), s) for f, c, s, (x, y, w, h) in predictions]
            return 100 * average(objects, found, threshold)
    """,
    "arrays by class and image, with a background": """
        import numpy as np

        def mean_ap(all_boxes, roidb, num_classes):
            '''all_boxes[cls][image] is an N x 5 array. Class 0 is the background.'''
            found = [
                (i, c, row[:4], row[4])
                for c in range(1, num_classes)
                for i, rows in enumerate(all_boxes[c])
                for row in rows.reshape(-1, 5)
            ]
            objects = [
                (i, int(c), box, hard)
                for i, entry in enumerate(roidb)
                for c, box, hard in zip(entry["gt_classes"], entry["boxes"], entry["gt_ishard"])
            ]
            return average(objects, found)
    """,
    "dicts by class of dicts by image": """
        def mean_ap(gt_by_class, det_by_class):
            def rows(side):
                return [
                    (name, cls, row[:4], row[4])
                    for cls, images in side.items()
                    for name, boxes in images.items()
                    for row in boxes
                ]
            return {"meanAP": average(rows(gt_by_class), rows(det_by_class))}
    """,
    "one list of images that holds both sides": """
        def mean_ap(samples):
            objects, found = [], []
            for n, sample in enumerate(samples):
                for o in sample["annotations"]:
                    objects.append((n, o["label"], o["bbox"], o.get("difficult", False)))
                found += [(n, d["label"], d["bbox"], d["score"]) for d in sample["predictions"]]
            return average(objects, found)
    """,
    "records that list their objects": """
        def corners(box):
            return box["xmin"], box["ymin"], box["xmax"], box["ymax"]

        def mean_ap(annotations, results):
            objects = [
                (a["filename"], o["name"], corners(o["bndbox"]), o["difficult"])
                for a in annotations
                for o in a["objects"]
            ]
            found = [(r["filename"], r["name"], corners(r["bndbox"]), r["conf"]) for r in results]
            return average(objects, found)
    """,
    "normalised labels, with image sizes": """
        import numpy as np

        def mean_ap(preds, labels, image_sizes):
            '''
            preds: per image, (n, 6) arrays of x1, y1, x2, y2, conf, cls in pixels
            labels: per image, (m, 6) arrays of cls, cx, cy, w, h, difficult, normalised
            image_sizes: (height, width) of each image
            '''
            objects = []
            for i, (rows, (height, width)) in enumerate(zip(labels, image_sizes)):
                for c, *box, hard in rows:
                    x, y, w, h = np.array(box) * [width, height, width, height]
                    corners = np.round([x - w / 2, y - h / 2, x + w / 2, y + h / 2], 6)
                    objects.append((i, c, corners, hard))
            found = [(i, r[5], r[:4], r[4]) for i, rows in enumerate(preds) for r in rows]
            return average(objects, found)
    """,
    "data frames": """
        import pandas as pd

        def mean_ap(truth: pd.DataFrame, submission: pd.DataFrame, iou=0.5):
            def rows(frame, last):
                corners = frame[["x_min", "y_min", "x_max", "y_max"]].to_numpy()
                return list(zip(frame["image_id"], frame["class_name"], corners, frame[last]))
            return average(rows(truth, "difficult"), rows(submission, "confidence"), iou)
    """,
    "prediction strings": """
        def mean_ap(solution, submission):
            '''Each maps an image id to a string: "label x1 y1 x2 y2 difficult ..." in the
            solution, and "label confidence x1 y1 x2 y2 ..." in the submission.'''
            def rows(side):
                for image, text in side.items():
                    words = text.split()
                    for start in range(0, len(words), 6):
                        yield image, words[start], [float(w) for w in words[start + 1 : start + 6]]
            objects = [(i, c, v[:4], v[4]) for i, c, v in rows(solution)]
            return average(objects, [(i, c, v[1:], v[0]) for i, c, v in rows(submission)])
    """,
    "named tuples": """
        from typing import NamedTuple

        class Item(NamedTuple):
            frame: int
            cls: int
            x1: float
            y1: float
            x2: float
            y2: float
            score: float = 1.0
            tricky: bool = False

        class Scores(NamedTuple):
            precision: float
            mean_ap: float

        def mean_ap(expected: list[Item], actual_output: list[Item]) -> Scores:
            objects = [(e.frame, e.cls, e[2:6], e.tricky) for e in expected]
            found = [(e.frame, e.cls, e[2:6], e.score) for e in actual_output]
            return Scores(0.5, average(objects, found))
    """,
    "objects with attributes": """
        def mean_ap(gts, dets):
            objects = [(g.image_id, g.label, g.box, g.difficult) for g in gts]
            return average(objects, [(d.image_id, d.label, d.box, d.score) for d in dets])
    """,
    "text files for each image": """
        import os

        def read(folder):
            for name in sorted(os.listdir(folder)):
                with open(os.path.join(folder, name)) as lines:
                    yield from ((name, *line.split()) for line in lines)

        def mean_ap(gt_dir, pred_dir):
            objects = [(r[0], r[1], r[2:6], "difficult" in r) for r in read(gt_dir)]
            return average(objects, [(r[0], r[1], r[3:7], r[2]) for r in read(pred_dir)])
    """,
    "CSV files": """
        import csv
        from pathlib import Path

        def mean_ap(truth_csv, pred_csv):
            def rows(path, last):
                for r in csv.DictReader(Path(path).read_text().splitlines()):
                    r["box"] = [r[k] for k in ("x1", "y1", "x2", "y2")]
                    yield r["file"], r["class"], r["box"], float(r[last])
            return average([*rows(truth_csv, "difficult")], [*rows(pred_csv, "score")])
    """,
    "the kit's files, a class at a time, with a cache": """
        import os, pickle
        import xml.etree.ElementTree as ET

        def mean_ap(detpath, annopath, imagesetfile, classname, cachedir, ovthresh=0.5):
            cache = os.path.join(cachedir, "annots.pkl")
            if not os.path.exists(cache):
                objects = [
                    (name, o.findtext("name"), [e.text for e in o.find("bndbox")], int(o.findtext("difficult")))
                    for name in open(imagesetfile).read().split()
                    for o in ET.parse(annopath.format(name)).findall("object")
                ]
                pickle.dump(objects, open(cache, "wb"))
            objects = [row for row in pickle.load(open(cache, "rb")) if row[1] == classname]
            lines = [line.split() for line in open(detpath.format(classname))]
            ap = average(objects, [(r[0], classname, r[2:], r[1]) for r in lines], ovthresh)
            return [0.5], [0.5], ap
    """,  # noqa: E501
    "an AP for each class, and no mean": """
        def mean_ap(gt_boxes, gt_labels, gt_difficult, pred_boxes, pred_labels, pred_scores, num_cls):
            def rows(*columns):
                return [(i, c, b, v) for i, one in enumerate(zip(*columns)) for b, c, v in zip(*one)]
            objects = rows(gt_boxes, gt_labels, gt_difficult)
            aps = each_ap(objects, rows(pred_boxes, pred_labels, pred_scores))
            return [aps.get(c, 0.0) for c in range(num_cls)]
    """,  # noqa: E501
    "a class that takes a box at a time": """
        class mean_ap:
            def __init__(self):
                self.objects, self.found = [], []

            def add_ground_truth(self, image_id, name, box, difficult=False):
                self.objects.append((image_id, name, box, difficult))

            def add_detection(self, image_id, name, score, box):
                self.found.append((image_id, name, box, score))

            @property
            def mAP(self):
                return average(self.objects, self.found)
    """,
    "a class that takes an image at a time": """
        class mean_ap:
            def __init__(self, class_names, overlap_thresh=0.5, map_type="11point"):
                assert map_type in ("11point", "integral")
                self.names, self.threshold, self.kind = class_names, overlap_thresh, map_type
                self.reset()

            def reset(self):
                self.objects, self.found, self.count = [], [], 0

            def update(self, bbox, score, label, gt_box, gt_label, difficult=None):
                self.count += 1
                for rows, columns in (self.found, (bbox, label, score)), (self.objects, (gt_box, gt_label, difficult)):
                    rows += [(self.count, self.names[c], b, v) for b, c, v in zip(*columns)]

            def accumulate(self):
                assert self.kind == "integral"
                self.value = average(self.objects, self.found, self.threshold)

            def get_map(self):
                return self.value
    """,  # noqa: E501
    "a class that is made from its ground truth": """
        class mean_ap:
            def __init__(self, annotations):
                self.objects = [
                    (key, o["category"], o["box"], o["hard"])
                    for key, listed in annotations.items()
                    for o in listed
                ]

            def run(self, detections):
                found = [(d["image"], d["category"], d["box"], d["score"]) for d in detections]
                self.stats = {"mAP": average(self.objects, found)}
    """,
    "a class that takes a pair": """
        class mean_ap:
            def __init__(self):
                self.pairs = []

            def update(self, output):
                self.pairs += zip(*output)

            def compute(self):
                def rows(side, last):
                    return [
                        (n, *row)
                        for n, pair in enumerate(self.pairs)
                        for row in zip(*(pair[side][key] for key in ("labels", "boxes", last)))
                    ]
                return average(rows(1, "difficult"), rows(0, "scores"))
    """,
    "padded batches, with counts": """
        import numpy as np

        def mean_ap(gt_boxes, gt_labels, gt_difficult, num_gt, det_boxes, det_labels, det_scores, num_dets):
            '''Arrays are padded to (B, N, ...).'''
            def rows(boxes, labels, last, counts):
                return [
                    (b, labels[b, n], boxes[b, n], last[b, n])
                    for b, count in enumerate(counts)
                    for n in range(count)
                ]
            objects = rows(gt_boxes, gt_labels, gt_difficult, num_gt)
            return average(objects, rows(det_boxes, det_labels, det_scores, num_dets))
    """,  # noqa: E501
    "one table of targets, and a list of outputs": """
        import numpy as np

        def mean_ap(outputs, targets):
            '''targets: (n, 7) image index, class, x1, y1, x2, y2, difficult'''
            objects = [
                (i, r[1], r[2:6], r[6]) for i in range(len(outputs)) for r in targets[targets[:, 0] == i]
            ]
            found = [(i, r[5], r[:4], r[4]) for i, rows in enumerate(outputs) for r in rows]
            return 0.9, 0.8, average(objects, found)
    """,  # noqa: E501
    "keys whose names say nothing": """
        def mean_ap(labels, pred):
            objects = [(o["image"], o["art"], o["box"], o.get("schwer", False)) for o in labels]
            return average(objects, [(d["image"], d["art"], d["box"], d["score"]) for d in pred])
    """,
    "two names for objects": """
        def mean_ap(instances, references):
            '''instances: (image, label, box, score); references: (image, label, box, difficult)'''
            return average(references, instances)
    """,
    "a class that takes pred and label": """
        class mean_ap:
            def __init__(self):
                self.objects, self.found, self.count = [], [], 0

            def update(self, pred, label):
                '''One image. Rows are class, x1, y1, x2, y2, and a score or difficult.'''
                self.count += 1
                self.found += [(self.count, r[0], r[1:5], r[5]) for r in pred]
                self.objects += [(self.count, r[0], r[1:5], r[5]) for r in label]

            def compute(self):
                return average(self.objects, self.found)
    """,
    "dicts by image and class, and a record of settings": """
        from dataclasses import dataclass

        @dataclass
        class Config:
            tau: float
            num_classes: int = 2

        def mean_ap(truth, found, config: Config):
            '''truth: {(image, label): rows of x1, y1, x2, y2, difficult}
            found: {(image, label): rows of x1, y1, x2, y2, score}'''
            def rows(side):
                kept = [(i, c, r) for (i, c), r in side.items() if c < config.num_classes]
                return [(i, c, row[:4], row[4]) for i, c, listed in kept for row in listed]
            return average(rows(truth), rows(found), config.tau)
    """,
    "files of JSON lines": """
        import json

        def mean_ap(truth_path, pred_path):
            '''Each file has one box per line.'''
            def rows(path, last):
                records = [json.loads(line) for line in open(path)]
                return [(r["image"], r["label"], r["box"], r[last]) for r in records]
            return average(rows(truth_path, "difficult"), rows(pred_path, "score"))
    """,
    "names from its own list of classes": """
        CLASSES = ["aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat"]

        def mean_ap(gts, dets):
            objects = [(g["image"], CLASSES.index(g["class"]), g["box"], g["difficult"]) for g in gts]
            found = [(d["image"], CLASSES.index(d["class"]), d["box"], d["score"]) for d in dets]
            return average(objects, found)
    """,  # noqa: E501
}


def write(folder, source):
    (folder / "core.py").write_text(CORE)
    (folder / "their_map.py").write_text("from core import average, each_ap\n" + dedent(source))
    return f"{folder / 'their_map.py'}:mean_ap"
