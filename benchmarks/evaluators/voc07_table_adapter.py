import voc07_table


def row(image, label, box, **more):
    fields = {"image": image, "label": label, **dict(zip("xywh", box, strict=True)), **more}
    return {key: str(value) for key, value in fields.items()}


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("voc2007", "bbox"):
        raise NotImplementedError("only voc2007 bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if len(thresholds) != 1:
        raise NotImplementedError("one threshold only")
    if settings["max_detections"]:
        raise NotImplementedError("no input for a cap")
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    truth = [
        row(image, case.class_names[label], box, difficult=int(difficult))
        for image, label, *box, difficult, _ in case.object_rows("xywh")
    ]
    found = [
        row(image, case.class_names[label], box, score=score)
        for image, label, *box, score in case.detection_rows("xywh")
    ]
    table = voc07_table.score_table(truth, found, thresholds[0])
    return {"AP": table[-1][1] / 100 if table else None}
