import numpy as np

# isort: split
import padded_batch_metric


def corners(row):
    x, y, w, h = row["bbox"]
    return [x, y, x + w, y + h]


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


def defined(value, scale=1):
    """The evaluator's mark for undefined is NaN."""
    return None if np.isnan(value) else float(value) / scale


def padded(batch, key, name, dtype):
    shape = len(batch), max(len(rows) for rows in batch)
    boxes, classes, values = np.zeros((*shape, 4)), np.zeros(shape, int), np.zeros(shape, dtype)
    for b, rows in enumerate(batch):
        for n, row in enumerate(rows):
            x1, y1, x2, y2 = corners(row)
            boxes[b, n], classes[b, n], values[b, n] = (y1, x1, y2, x2), row["label"] + 1, row[key]
    return {"boxes": boxes, "classes": classes, name: values}


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("coco", "bbox"):
        raise NotImplementedError("only coco bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if not settings["max_detections"]:
        raise NotImplementedError("needs a cap")
    cap = max(settings["max_detections"])
    images = per_image(case)
    metric = padded_batch_metric.BoxAveragePrecision(len(case.class_ids), thresholds, cap)
    for start in range(0, len(images), 4):
        batch = images[start : start + 4]
        y_true = padded([objects for _, objects, _ in batch], "iscrowd", "is_crowd", bool)
        y_pred = padded([found for _, _, found in batch], "score", "confidence", float)
        metric.update_state(y_true, y_pred)
    return {"AP": defined(metric.result())}
