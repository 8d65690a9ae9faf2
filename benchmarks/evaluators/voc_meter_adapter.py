import numpy as np

# isort: split
import voc_meter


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


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("voc2010", "bbox"):
        raise NotImplementedError("only voc2010 bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if len(thresholds) != 1:
        raise NotImplementedError("one threshold only")
    if settings["max_detections"]:
        raise NotImplementedError("no input for a cap")
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    outputs, targets = [], []
    for _, objects, found in per_image(case):
        rows = [[*corners(d), d["score"], d["label"]] for d in found]
        outputs.append(np.array(rows, float).reshape(-1, 6))
        rows = [[*corners(o), o["label"], o.get("difficult", 0)] for o in objects]
        targets.append(np.array(rows, float).reshape(-1, 6))
    meter = voc_meter.VOCMeter(len(case.class_ids), thresholds[0])
    for start in range(0, len(outputs), 4):
        meter.add(outputs[start : start + 4], targets[start : start + 4])
    result = meter.value()
    classes = {c: defined(ap) for c, ap in zip(case.class_ids, result["ap"], strict=True)}
    return {"AP": defined(result["map"]), "classes": classes}
