import numpy as np

# isort: split
import columnar_eval


def mean(cells):
    return None if np.isnan(cells).all() else float(np.nanmean(cells))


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
    caps = settings["max_detections"]
    shared = {"image": "image_id", "category": "category_id", "xywh": "bbox"}
    objects, found = case["ground_truth"]["annotations"], case["detections"]
    gt = {
        name: [o[key] for o in objects]
        for name, key in {**shared, "area": "area", "crowd": "iscrowd"}.items()
    }
    dt = {name: [d[key] for d in found] for name, key in {**shared, "score": "score"}.items()}
    ap, ar, _ = columnar_eval.evaluate_columns(gt, dt, thresholds, caps)
    reply = {"AP": mean(ap[0]), **{f"AR{c}": mean(ar[m, 0]) for m, c in enumerate(caps)}}
    for name, threshold in (("AP50", 0.5), ("AP75", 0.75)):
        if threshold in thresholds:
            reply[name] = mean(ap[0, thresholds.index(threshold)])
    for a, size in enumerate("sml", 1):
        reply["AP" + size], reply["AR" + size] = mean(ap[a]), mean(ar[caps.index(cap), a])
    return reply
