import numpy as np

# isort: split
import classwise_results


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
    if (case["protocol"], case["iou_type"]) != ("coco", "bbox"):
        raise NotImplementedError("only coco bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if not settings["max_detections"]:
        raise NotImplementedError("needs a cap")
    cap = max(settings["max_detections"])
    results, annotations = [], []
    for _, objects, found in per_image(case):
        rows = [[] for _ in case.class_ids]
        for d in found:
            rows[d["label"]].append([*corners(d), d["score"]])
        results.append([np.array(r, float).reshape(-1, 5) for r in rows])
        entry = {}
        for suffix, crowd in (("", False), ("_ignore", True)):
            some = [o for o in objects if bool(o["iscrowd"]) == crowd]
            entry["bboxes" + suffix] = np.array([corners(o) for o in some], float).reshape(-1, 4)
            entry["labels" + suffix] = np.array([o["label"] for o in some], int)
        annotations.append(entry)
    ap, ar, summary = classwise_results.eval_map(results, annotations, thresholds, cap)
    classes = {c: defined(s["ap"]) for c, s in zip(case.class_ids, summary, strict=False)}
    return {"AP": defined(ap), f"AR{cap}": defined(ar), "classes": classes}
