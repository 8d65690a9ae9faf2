import typed_report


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
    annotations, predictions = [], []
    for image, objects, found in per_image(case):
        for o in objects:
            name, rect = case.class_names[o["label"]], typed_report.Rect(*o["bbox"])
            annotations.append(
                typed_report.Annotation(image["id"], name, rect, o["area"], bool(o["iscrowd"]))
            )
        for d in found:
            name, rect = case.class_names[d["label"]], typed_report.Rect(*d["bbox"])
            predictions.append(typed_report.Prediction(image["id"], name, rect, d["score"]))
    result = typed_report.report(annotations, predictions)
    names = {"AP": "ap", "AP50": "ap50", "AP75": "ap75"}
    names.update({f"AR{cap}": f"ar_top{cap}" for cap in (1, 10, 100)})
    for size in ("small", "medium", "large"):
        names.update({f"AP{size[0]}": f"ap_{size}", f"AR{size[0]}": f"ar_{size}"})
    return {name: result[key] for name, key in names.items()}
