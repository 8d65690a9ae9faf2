import eleven_point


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
    """The evaluator's mark for undefined is -1."""
    return None if value == -1 else float(value) / scale


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("voc2007", "bbox"):
        raise NotImplementedError("only voc2007 bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    if settings["iou_thresholds"] != [0.5]:
        raise NotImplementedError("only the threshold 0.5")
    if settings["max_detections"]:
        raise NotImplementedError("no input for a cap")
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    images = per_image(case)
    _, mean = eleven_point.calculate_map(
        [[corners(d) for d in found] for _, _, found in images],
        [[d["label"] + 1 for d in found] for _, _, found in images],
        [[d["score"] for d in found] for _, _, found in images],
        [[corners(o) for o in objects] for _, objects, _ in images],
        [[o["label"] + 1 for o in objects] for _, objects, _ in images],
        [[o.get("difficult", 0) for o in objects] for _, objects, _ in images],
        len(case.class_ids) + 1,
    )
    return {"AP": defined(mean)}
