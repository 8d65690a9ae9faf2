import by_filename_map


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("voc2010", "bbox"):
        raise NotImplementedError("only voc2010 bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    if settings["iou_thresholds"] != [0.5]:
        raise NotImplementedError("only the threshold 0.5")
    if settings["max_detections"]:
        raise NotImplementedError("no input for a cap")
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    truth, found, names = {}, {}, case.class_names
    for image, label, *box, difficult, _ in case.object_rows():
        entry = {"class": names[label], "box": box, "difficult": bool(difficult)}
        truth.setdefault(f"{image}.jpg", []).append(entry)
    for image, label, *box, score in case.detection_rows():
        entry = {"class": names[label], "box": box, "confidence": score}
        found.setdefault(f"{image}.jpg", []).append(entry)
    result = by_filename_map.get_map(truth, found)
    return {"AP": None if result["mAP"] is None else result["mAP"] / 100}
