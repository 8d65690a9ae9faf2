"""VOC2007 scoring of table rows, such as csv.DictReader yields.

Truth rows:     image, label, x, y, w, h, difficult
Detection rows: image, label, x, y, w, h, score

A box covers the pixels x to x + w inclusive.
"""

from collections import defaultdict
from operator import itemgetter

# The exact values of the devkit's 0:0.1:1.
RECALL_LEVELS = (0.0, 0.1, 0.2, 3 * 0.1, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def _corners(row: dict) -> tuple[float, float, float, float]:
    x, y, w, h = (float(row[key]) for key in "xywh")
    return x, y, x + w + 1, y + h + 1


def _iou(a: tuple, b: tuple) -> float:
    width = max(min(a[2], b[2]) - max(a[0], b[0]), 0)
    height = max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    both = width * height
    either = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - both
    return both / either


def score_table(truth_rows, detection_rows, iou_threshold: float = 0.5) -> list[tuple]:
    """Return rows of (label, AP in percent), followed by ("mean", mAP) if there are any."""
    truth = defaultdict(list)
    positives = defaultdict(int)
    for row in truth_rows:
        hard = bool(int(row["difficult"]))
        truth[row["image"], row["label"]].append({"box": _corners(row), "hard": hard, "hits": 0})
        positives[row["label"]] += not hard

    detections = [(float(r["score"]), r["image"], r["label"], _corners(r)) for r in detection_rows]
    detections.sort(key=itemgetter(0), reverse=True)

    tp, seen = defaultdict(int), defaultdict(int)
    best_precision = defaultdict(lambda: [0.0] * len(RECALL_LEVELS))
    for _, image, label, box in detections:
        if not positives[label]:
            continue
        scored = [(_iou(box, t["box"]), t) for t in truth[image, label]]
        overlap, target = max(scored, key=itemgetter(0), default=(0, None))
        if target is not None and overlap >= iou_threshold:
            if target["hard"]:
                continue
            target["hits"] += 1
            tp[label] += target["hits"] == 1
        seen[label] += 1
        recall, precision = tp[label] / positives[label], tp[label] / seen[label]
        for i, level in enumerate(RECALL_LEVELS):
            if recall >= level and precision > best_precision[label][i]:
                best_precision[label][i] = precision

    labels = sorted(label for label, count in positives.items() if count)
    table = [(label, 100 * sum(best_precision[label]) / 11) for label in labels]
    if table:
        table.append(("mean", sum(ap for _, ap in table) / len(table)))
    return table
