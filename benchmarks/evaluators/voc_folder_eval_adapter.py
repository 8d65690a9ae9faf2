import numpy as np

# isort: split
import voc_folder_eval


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
    mean, aps = voc_folder_eval.evaluate_folders(
        *case.voc_folders(), case.class_names, thresholds[0]
    )
    classes = {c: aps.get(name) for c, name in zip(case.class_ids, case.class_names, strict=True)}
    return {"AP": defined(mean), "classes": classes}
