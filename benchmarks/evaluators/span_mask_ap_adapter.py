import numpy as np
from pycocotools import mask as mask_util

# isort: split
import span_mask_ap


def bitmap(row, image):
    shape, h, w = row["segmentation"], image["height"], image["width"]
    if isinstance(shape, list):
        shape = mask_util.merge(mask_util.frPyObjects(shape, h, w))
    elif isinstance(shape["counts"], list):
        shape = mask_util.frPyObjects(shape, h, w)
    return mask_util.decode(shape)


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


def spans(row, image):
    pixels = np.pad(bitmap(row, image).ravel(order="F"), 1)
    edges = np.flatnonzero(pixels[1:] != pixels[:-1]) + 1
    edges[1::2] -= edges[0::2]
    return " ".join(map(str, edges))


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
    if any(a.get("iscrowd") for a in case["ground_truth"]["annotations"]):
        raise NotImplementedError("no input for crowds")
    solution, submission, names = [], [], case.class_names
    for image, objects, found in per_image(case):
        solution += [(image["id"], names[o["label"]], spans(o, image)) for o in objects]
        submission += [(image["id"], names[d["label"]], spans(d, image), d["score"]) for d in found]
    result = span_mask_ap.challenge_score(solution, submission) or (None, None, None)
    return dict(zip(("AP", "AP50", "AR100"), result, strict=True))
