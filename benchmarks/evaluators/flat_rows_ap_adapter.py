import flat_rows_ap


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
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    truth = [[image, label, *box] for image, label, *box, _, _ in case.object_rows()]
    found = [[image, label, score, *box] for image, label, *box, score in case.detection_rows()]
    values = [
        flat_rows_ap.mean_average_precision(found, truth, t, len(case.class_ids), cap)
        for t in thresholds
    ]
    reply = {"AP": None if None in values else sum(values) / len(values)}
    for name, threshold in (("AP50", 0.5), ("AP75", 0.75)):
        if threshold in thresholds:
            reply[name] = values[thresholds.index(threshold)]
    return reply
