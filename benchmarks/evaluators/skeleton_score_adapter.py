import skeleton_score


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


def triples(row):
    return [row["keypoints"][i : i + 3] for i in range(0, len(row["keypoints"]), 3)]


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
    if len(case.class_ids) != 1:
        raise NotImplementedError("one class only")
    labels, outputs = {}, {}
    for image, objects, found in per_image(case):
        name = f"{image['id']}.jpg"
        labels[name] = [
            {"joints": triples(o), "area": o["area"], "box": o["bbox"], "crowd": o["iscrowd"]}
            for o in objects
        ]
        outputs[name] = [(d["score"], [joint[:2] for joint in triples(d)]) for d in found]
    sigmas = settings.get("sigmas", skeleton_score.SIGMAS)
    result = skeleton_score.pose_ap(labels, outputs, sigmas, cap)
    names = {"AP": "oks_ap", "AP50": "loose", "AP75": "strict"}
    return {name: None if result is None else result[key] for name, key in names.items()}
