"""Leaderboard scorer: reads two COCO JSON files and reports percentages."""

import json
import math
from bisect import bisect_left
from pathlib import Path

STEP = (0.95 - 0.5) / 9
THRESHOLDS = [0.5 + STEP * i for i in range(10)]
LIMIT = 100


def overlap(pred, truth):
    px, py, pw, ph = pred["bbox"]
    tx, ty, tw, th = truth["bbox"]
    dx = max(0.0, min(px + pw, tx + tw) - max(px, tx))
    dy = max(0.0, min(py + ph, ty + th) - max(py, ty))
    shared = dx * dy
    if not shared:
        return 0.0
    if truth.get("iscrowd"):
        return shared / (pw * ph)
    return shared / (pw * ph + tw * th - shared)


def judge(preds, truths, threshold):
    free = [t for t in truths if not t.get("iscrowd")]
    crowds = [t for t in truths if t.get("iscrowd")]
    for pred in preds:
        value, index = max(((overlap(pred, t), i) for i, t in enumerate(free)), default=(-1, 0))
        if value >= threshold:
            del free[index]
            yield pred["score"], True
        elif not any(overlap(pred, c) >= threshold for c in crowds):
            yield pred["score"], False


def interpolated_ap(outcomes, total):
    recalls, precisions, hits = [], [], 0
    for rank, (_, hit) in enumerate(sorted(outcomes, key=lambda o: -o[0]), start=1):
        hits += hit
        recalls.append(hits / total)
        precisions.append(hits / rank)
    for i in range(len(precisions) - 2, -1, -1):
        precisions[i] = max(precisions[i], precisions[i + 1])
    positions = [bisect_left(recalls, r * 0.01) for r in range(101)]
    return sum(precisions[p] for p in positions if p < len(precisions)) / 101


def percent(values):
    return 100 * sum(values) / len(values) if values else math.nan


def score_submission(annotation_path, submission_path):
    reference = json.loads(Path(annotation_path).read_text())
    submission = json.loads(Path(submission_path).read_text())
    index = {c["id"]: {} for c in reference["categories"]}
    known = {image["id"] for image in reference["images"]}
    for side, records in enumerate((submission, reference["annotations"])):
        for record in records:
            if record["image_id"] not in known:
                raise ValueError(f"unknown image {record['image_id']}")
            if record["category_id"] in index:
                cell = index[record["category_id"]].setdefault(record["image_id"], ([], []))
                cell[side].append(record)

    table = []
    for images in index.values():
        total = sum(not t.get("iscrowd") for _, truths in images.values() for t in truths)
        if total == 0:
            continue
        row = []
        for threshold in THRESHOLDS:
            outcomes = []
            for image_id in sorted(images):
                preds, truths = images[image_id]
                best = sorted(preds, key=lambda p: p["score"], reverse=True)[:LIMIT]
                outcomes.extend(judge(best, truths, threshold))
            row.append(interpolated_ap(outcomes, total))
        table.append(row)
    return {
        "mAP": percent([value for row in table for value in row]),
        "mAP@.5": percent([row[0] for row in table]),
        "mAP@.75": percent([row[5] for row in table]),
    }
