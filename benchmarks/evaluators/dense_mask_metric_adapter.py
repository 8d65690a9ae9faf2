import numpy as np
from pycocotools import mask as mask_util

# isort: split
import dense_mask_metric


def bitmap(row, image):
    shape, h, w = row["segmentation"], image["height"], image["width"]
    if isinstance(shape, list):
        shape = mask_util.merge(mask_util.frPyObjects(shape, h, w))
    elif isinstance(shape["counts"], list):
        shape = mask_util.frPyObjects(shape, h, w)
    return mask_util.decode(shape)


def per_image(case):
    """(image, objects, detections) by ascending id, each row with a label counted from 0."""
    truth = case["ground_truth"]
    labels = {c: n for n, c in enumerate(sorted(c["id"] for c in truth["categories"]))}
    images = {i["id"]: (i, [], []) for i in sorted(truth["images"], key=lambda i: i["id"])}
    for side, rows in ((1, truth["annotations"]), (2, case["detections"])):
        for row in rows:
            if row["image_id"] not in images or row["category_id"] not in labels:
                raise NotImplementedError("a row of an unlisted image or class")
            images[row["image_id"]][side].append({**row, "label": labels[row["category_id"]]})
    return list(images.values())


def sample(image, objects, found):
    empty = np.zeros((0, image["height"], image["width"]), np.uint8)
    return {
        "pred_masks": np.stack([bitmap(d, image) for d in found]) if found else empty,
        "pred_scores": [d["score"] for d in found],
        "pred_classes": [d["label"] for d in found],
        "gt_masks": np.stack([bitmap(o, image) for o in objects]) if objects else empty,
        "gt_classes": [o["label"] for o in objects],
        "gt_crowd": [o["iscrowd"] for o in objects],
    }


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("coco", "segm"):
        raise NotImplementedError("only coco segm")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if not settings["max_detections"]:
        raise NotImplementedError("needs a cap")
    cap = max(settings["max_detections"])
    images = per_image(case)
    metric = dense_mask_metric.MaskAP(thresholds, cap)
    for start in range(0, len(images), 4):
        metric.update([sample(*item) for item in images[start : start + 4]])
    result = metric.compute()
    names = {"AP": "all", **{f"AP{round(t * 100)}": t for t in (0.5, 0.75) if t in thresholds}}
    return {name: result[key] / 100 if result else None for name, key in names.items()}
