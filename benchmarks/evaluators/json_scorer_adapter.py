import numpy as np

# isort: split
import json_scorer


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
    if [round(t, 9) for t in thresholds] != [n / 100 for n in range(50, 100, 5)]:
        raise NotImplementedError("the thresholds are fixed")
    if settings["max_detections"] != [1, 10, 100]:
        raise NotImplementedError("the caps are fixed")
    result = json_scorer.score_submission(*case.coco_files())
    names = {"AP": "mAP", "AP50": "mAP@.5", "AP75": "mAP@.75"}
    return {name: defined(result[key], 100) for name, key in names.items()}
