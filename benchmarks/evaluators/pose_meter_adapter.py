import numpy as np

# isort: split
import pose_meter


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
    """The evaluator's mark for undefined is NaN."""
    return None if np.isnan(value) else float(value) / scale


def arrays(objects, found):
    return (
        np.array([d["keypoints"] for d in found], float).reshape(len(found), 17, 3)[..., :2],
        np.array([d["score"] for d in found], float),
        np.array([o["keypoints"] for o in objects], float).reshape(len(objects), 17, 3),
        np.array([o["area"] for o in objects], float),
        np.array([corners(o) for o in objects], float).reshape(-1, 4),
        np.array([o["iscrowd"] for o in objects], bool),
    )


def evaluate(case):
    settings = case["settings"]
    if (case["protocol"], case["iou_type"]) != ("coco", "keypoints"):
        raise NotImplementedError("only coco keypoints")
    if set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("no input for these settings")
    thresholds = settings["iou_thresholds"]
    if not settings["max_detections"]:
        raise NotImplementedError("needs a cap")
    cap = max(settings["max_detections"])
    if len(case.class_ids) != 1:
        raise NotImplementedError("one class only")
    images = [arrays(objects, found) for _, objects, found in per_image(case)]
    meter = pose_meter.PoseMeter(max_people=cap, thresholds=np.array(thresholds))
    for start in range(0, len(images), 4):
        meter.update(*zip(*images[start : start + 4], strict=True))
    ap, ar = meter.compute()
    return {"AP": defined(ap), "AR": defined(ar)}
