import numpy as np

# isort: split
import normalized_val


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


def relative(row, image):
    x, y, w, h = row["bbox"]
    width, height = image["width"], image["height"]
    return [(x + w / 2) / width, (y + h / 2) / height, w / width, h / height]


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("coco", "bbox"):
        raise NotImplementedError("only coco bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if [round(t, 9) for t in thresholds] != [n / 100 for n in range(50, 100, 5)]:
        raise NotImplementedError("the thresholds are fixed")
    if not settings["max_detections"]:
        raise NotImplementedError("needs a cap")
    cap = max(settings["max_detections"])
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    predictions, targets = [], []
    for image, objects, found in per_image(case):
        if not image.get("width") or not image.get("height"):
            raise NotImplementedError("needs the image's size")
        rows = [[*relative(d, image), d["score"], d["label"]] for d in found]
        predictions.append(np.array(rows, float).reshape(-1, 6))
        rows = [[o["label"], *relative(o, image)] for o in objects]
        targets.append(np.array(rows, float).reshape(-1, 5))
    ap50, ap, classes = normalized_val.validate(predictions, targets, cap)
    classes = {case.class_ids[label]: float(value) for label, value in classes.items()}
    return {
        "AP": defined(ap),
        "AP50": defined(ap50),
        "classes": {**dict.fromkeys(case.class_ids), **classes},
    }
