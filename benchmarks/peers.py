"""Files to numbers with another evaluator: peers.py NAME GT DT [IOU_TYPE] prints them as JSON.

Each is called in its quickest documented way, and imports nothing of refmap.
"""

import contextlib
import importlib
import json
import sys
from collections import defaultdict
from pathlib import Path

COCO_PEERS = {
    "pycocotools": ("pycocotools.coco", "pycocotools.cocoeval", "COCOeval"),
    "faster-coco-eval": ("faster_coco_eval", "faster_coco_eval", "COCOeval_faster"),
    "hotcoco": ("hotcoco", "hotcoco", "COCOeval"),
    "ultrafast-pycocotools": ("ultrafast_pycocotools", "ultrafast_pycocotools", "COCOeval"),
}
RUST_PEERS = ("hotcoco", "ultrafast-pycocotools")


def coco_peer(name, ground_truth, detections, iou_type="bbox"):
    loader, module, evaluator = COCO_PEERS[name]
    truth = importlib.import_module(loader).COCO(ground_truth)
    run = getattr(importlib.import_module(module), evaluator)(
        truth, truth.loadRes(detections), iou_type
    )
    run.evaluate()
    run.accumulate()
    run.summarize()
    return [float(each) for each in run.stats]


def rows_by_image(ground_truth, detections):
    """Corners, class from 0, then whether difficult or the score: as arrays, image by image."""
    import numpy as np

    truth, found = (json.loads(Path(each).read_bytes()) for each in (ground_truth, detections))
    sides = defaultdict(list), defaultdict(list)
    for side, rows, last in zip(
        sides, (truth["annotations"], found), ("iscrowd", "score"), strict=True
    ):
        for row in rows:
            x, y, width, height = row["bbox"]
            side[row["image_id"]].append(
                [x, y, x + width, y + height, row["category_id"] - 1, row[last]]
            )
    images = [[np.reshape(side[each["id"]], (-1, 6)) for side in sides] for each in truth["images"]]
    return images, len(truth["categories"])


def mmeval(images, class_count):
    from mmeval import VOCMeanAP

    metric = VOCMeanAP(
        num_classes=class_count, eval_mode="area", use_legacy_coordinate=True, nproc=2
    )
    for objects, found in images:
        plain, difficult = objects[objects[:, 5] == 0], objects[objects[:, 5] == 1]
        truth = {"bboxes": plain[:, :4], "labels": plain[:, 4]}
        truth |= {"bboxes_ignore": difficult[:, :4], "labels_ignore": difficult[:, 4]}
        metric.add(
            [{"bboxes": found[:, :4], "labels": found[:, 4], "scores": found[:, 5]}], [truth]
        )
    return metric.compute()["mAP"]


def mean_average_precision(images, class_count):
    import numpy as np
    from mean_average_precision import MetricBuilder

    metric = MetricBuilder.build_evaluation_metric("map_2d", num_classes=class_count)
    for objects, found in images:
        metric.add(found, np.pad(objects, ((0, 0), (0, 1))))
    return metric.value(iou_thresholds=0.5)["mAP"]


def object_detection_metrics(images, class_count):
    from podm.metrics import BoundingBox, MetricPerClass, get_pascal_voc_metrics

    objects, found = [], []
    for image, (its_objects, its_found) in enumerate(images):
        objects += [BoundingBox.of_bbox(image, row[4], *row[:4]) for row in its_objects.tolist()]
        found += [
            BoundingBox.of_bbox(image, row[4], *row[:4], row[5]) for row in its_found.tolist()
        ]
    return MetricPerClass.mAP(get_pascal_voc_metrics(objects, found, 0.5))


VOC_PEERS = {
    "mmeval": mmeval,
    "object-detection-metrics": object_detection_metrics,
    "mean-average-precision": mean_average_precision,
}

if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    with contextlib.redirect_stdout(sys.stderr):
        if name in COCO_PEERS:
            numbers = coco_peer(name, *arguments)
        else:
            numbers = [float(VOC_PEERS[name](*rows_by_image(*arguments)))]
    print(json.dumps(numbers))
