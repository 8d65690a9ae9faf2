import oks_eval


def defined(value, scale=1):
    """The evaluator's mark for undefined is -1."""
    return None if value == -1 else float(value) / scale


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("coco", "keypoints"):
        raise NotImplementedError("only coco keypoints")
    if set(settings) - {"iou_thresholds", "max_detections", "sigmas"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if [round(t, 9) for t in thresholds] != [n / 100 for n in range(50, 100, 5)]:
        raise NotImplementedError("the thresholds are fixed")
    if not settings["max_detections"]:
        raise NotImplementedError("needs a cap")
    cap = max(settings["max_detections"])
    table = oks_eval.evaluate_keypoints(
        case["ground_truth"], case["detections"], settings.get("sigmas"), cap
    )
    suffixes = {"": "", "50": " .5", "75": " .75", "m": " (M)", "l": " (L)"}
    return {
        kind + ours: defined(table[kind + theirs])
        for kind in ("AP", "AR")
        for ours, theirs in suffixes.items()
    }
