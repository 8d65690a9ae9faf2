import numpy as np

# As the devkit's 0:0.1:1, which counts from both ends.
LEVELS = [i * 0.1 if i <= 5 else 1 - (10 - i) * 0.1 for i in range(11)]


def jaccard(box, boxes):
    lower = np.maximum(box[:2], boxes[:, :2])
    upper = np.minimum(box[2:], boxes[:, 2:])
    sides = np.clip(upper - lower + 1, 0, None)
    inter = sides[:, 0] * sides[:, 1]
    areas = (boxes[:, 2:] - boxes[:, :2] + 1).prod(axis=1)
    return inter / ((box[2:] - box[:2] + 1).prod() + areas - inter)


def stack(per_image, dtype):
    return np.array([v for values in per_image for v in values], dtype=dtype)


def owners(per_image):
    return np.repeat(np.arange(len(per_image)), [len(values) for values in per_image])


def calculate_map(det_boxes, det_labels, det_scores, true_boxes, true_labels, difficult, n_classes):
    """
    VOC2007 mAP. Every argument but the last is a list with one entry per image.

    :param n_classes: number of classes, including the background (label 0)
    :return: dict of label -> AP, and their mean (-1 if there are no objects)
    """
    det_images, true_images = owners(det_labels), owners(true_labels)
    det_boxes = stack(det_boxes, float).reshape(-1, 4)
    true_boxes = stack(true_boxes, float).reshape(-1, 4)
    det_labels, true_labels = stack(det_labels, int), stack(true_labels, int)
    det_scores, difficult = stack(det_scores, float), stack(difficult, bool)
    detected = np.zeros(len(true_labels), dtype=bool)

    aps = {}
    for c in range(1, n_classes):
        in_class = true_labels == c
        n_easy = (in_class & ~difficult).sum()
        if n_easy == 0:
            continue
        dets = np.flatnonzero(det_labels == c)
        dets = dets[np.argsort(det_scores[dets], kind="stable")[::-1]]
        tp, fp = np.zeros(len(dets)), np.zeros(len(dets))
        for n, d in enumerate(dets):
            objects = np.flatnonzero(in_class & (true_images == det_images[d]))
            if len(objects) == 0:
                fp[n] = 1
                continue
            overlaps = jaccard(det_boxes[d], true_boxes[objects])
            original = objects[overlaps.argmax()]
            if overlaps.max() >= 0.5:
                if not difficult[original]:
                    tp[n], fp[n] = not detected[original], detected[original]
                    detected[original] = True
            else:
                fp[n] = 1
        precision = tp.cumsum() / (tp.cumsum() + fp.cumsum() + 1e-16)
        recall = tp.cumsum() / n_easy
        points = np.zeros(len(LEVELS))
        for i, level in enumerate(LEVELS):
            above = recall >= level
            if above.any():
                points[i] = precision[above].max()
        aps[c] = points.mean()
    return aps, (float(np.mean(list(aps.values()))) if aps else -1)
