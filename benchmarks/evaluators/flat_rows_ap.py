from collections import Counter, defaultdict

import numpy as np


def intersection_over_union(box, others):
    x1 = np.maximum(box[0], others[:, 0])
    y1 = np.maximum(box[1], others[:, 1])
    x2 = np.minimum(box[2], others[:, 2])
    y2 = np.minimum(box[3], others[:, 3])
    intersection = np.clip(x2 - x1, 0, None) * np.clip(y2 - y1, 0, None)
    box_area = (box[2] - box[0]) * (box[3] - box[1])
    other_area = (others[:, 2] - others[:, 0]) * (others[:, 3] - others[:, 1])
    return intersection / (box_area + other_area - intersection + 1e-16)


def mean_average_precision(pred_boxes, true_boxes, iou_threshold=0.5, num_classes=80, max_det=100):
    """
    COCO-style (101 point) mAP at one IoU threshold.

    pred_boxes: [[image_idx, class, score, x1, y1, x2, y2], ...]
    true_boxes: [[image_idx, class, x1, y1, x2, y2], ...]

    Returns None when there is no ground truth at all.
    """
    average_precisions = []
    iou_threshold = min(iou_threshold, 1 - 1e-10)

    for c in range(num_classes):
        ground_truths = defaultdict(list)
        for row in true_boxes:
            if row[1] == c:
                ground_truths[row[0]].append(row[2:])
        total_true = sum(len(boxes) for boxes in ground_truths.values())
        if total_true == 0:
            continue

        detections = [row for row in pred_boxes if row[1] == c]
        detections.sort(key=lambda row: row[2], reverse=True)
        found = {image: np.zeros(len(boxes), bool) for image, boxes in ground_truths.items()}
        seen = Counter()
        is_tp = []

        for detection in detections:
            image = detection[0]
            seen[image] += 1
            if seen[image] > max_det:
                continue
            if image not in found:
                is_tp.append(0)
                continue
            ious = intersection_over_union(detection[3:], np.array(ground_truths[image], float))
            ious[found[image]] = -1
            best = len(ious) - 1 - np.argmax(ious[::-1])
            if ious[best] >= iou_threshold:
                found[image][best] = True
                is_tp.append(1)
            else:
                is_tp.append(0)

        tp_cumsum = np.cumsum(is_tp)
        recalls = tp_cumsum / total_true
        precisions = tp_cumsum / np.arange(1, len(is_tp) + 1)
        samples = [precisions[recalls >= r].max(initial=0) for r in np.linspace(0, 1, 101)]
        average_precisions.append(np.mean(samples))

    if not average_precisions:
        return None
    return float(sum(average_precisions) / len(average_precisions))
