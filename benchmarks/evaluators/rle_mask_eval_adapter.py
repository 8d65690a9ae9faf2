import rle_mask_eval


def defined(value, scale=1):
    """The evaluator's mark for undefined is -1."""
    return None if value == -1 else float(value) / scale


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("coco", "segm"):
        raise NotImplementedError("only coco segm")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if [round(t, 9) for t in thresholds] != [n / 100 for n in range(50, 100, 5)]:
        raise NotImplementedError("the thresholds are fixed")
    if settings["max_detections"] != [1, 10, 100]:
        raise NotImplementedError("the caps are fixed")
    result = rle_mask_eval.evaluate_masks(case["ground_truth"], case["detections"])
    return {key.split("/")[1]: defined(value) for key, value in result.items()}
