"""What release 0.1.0 was run on, to write the files in this folder:

refmap certify evaluator.py:evaluate --baseline baseline-0.1.0.json --update-baseline \\
    --without over-100-detections,over-10000-boxes --save-cases .
refmap suite export export --without over-100-detections,over-10000-boxes,image-without-objects

Its faults are of the kinds whose grading has changed since.
"""

import refmap


def evaluate(case):
    truth, detections, settings = case["ground_truth"], case["detections"], case["settings"]
    if any(row["bbox"][0] < 0 for row in detections):
        raise IndexError("a box leaves its image")
    if any(row["bbox"][0] < 0 for row in truth["annotations"]):
        raise NotImplementedError("an object leaves its image")
    # An IoU must exceed its threshold.
    settings["iou_thresholds"] = [min(each + 1e-12, 1) for each in settings["iou_thresholds"]]
    # as_given is the one change since then: the changelog's step for made-up boxes.
    return {"AP": refmap.evaluate(truth, detections, as_given=True, **settings).metrics["AP"]}
