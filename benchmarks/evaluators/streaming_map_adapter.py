import streaming_map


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
    if (case["protocol"], case["iou_type"]) != ("coco", "bbox"):
        raise NotImplementedError("only coco bbox")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if [round(t, 9) for t in thresholds] != [n / 100 for n in range(50, 100, 5)]:
        raise NotImplementedError("the thresholds are fixed")
    if settings["max_detections"] != [1, 10, 100]:
        raise NotImplementedError("the caps are fixed")
    preds, targets = [], []
    for _, objects, found in per_image(case):
        preds.append(
            {
                "boxes": [corners(d) for d in found],
                "scores": [d["score"] for d in found],
                "labels": [d["label"] for d in found],
            }
        )
        targets.append(
            {
                "boxes": [corners(o) for o in objects],
                "labels": [o["label"] for o in objects],
                "iscrowd": [o["iscrowd"] for o in objects],
                "area": [o["area"] for o in objects],
            }
        )
    metric = streaming_map.MeanAveragePrecision()
    for start in range(0, len(preds), 4):
        metric.update(preds[start : start + 4], targets[start : start + 4])
    result = metric.compute()
    names = {"AP": "map", "AP50": "map_50", "AP75": "map_75"}
    names.update({f"AR{cap}": f"mar_{cap}" for cap in (1, 10, 100)})
    for size in ("small", "medium", "large"):
        names.update({f"AP{size[0]}": f"map_{size}", f"AR{size[0]}": f"mar_{size}"})
    return {name: defined(result[key]) for name, key in names.items()}
