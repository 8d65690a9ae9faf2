"""Mask AP for a segmentation challenge whose masks are "start length start length ..." strings.

Pixels are numbered from 1, top to bottom and then left to right. Masks are never decoded.
"""

import numpy as np

MAX_PER_CLASS = 100


def parse_spans(text):
    numbers = [int(token) for token in text.split()]
    return [(s - 1, s - 1 + n) for s, n in zip(numbers[0::2], numbers[1::2], strict=True)]


def size(spans):
    return sum(stop - start for start, stop in spans)


def common_pixels(a, b):
    i = j = count = 0
    while i < len(a) and j < len(b):
        count += max(0, min(a[i][1], b[j][1]) - max(a[i][0], b[j][0]))
        if a[i][1] < b[j][1]:
            i += 1
        else:
            j += 1
    return count


def span_iou(a, b):
    both = common_pixels(a, b)
    return both / (size(a) + size(b) - both) if both else 0.0


def challenge_score(solution, submission):
    """solution: (image, class, mask) tuples. submission: (image, class, mask, score) tuples.

    Returns (AP over 0.50:0.95, AP at 0.50, average recall), or None for an empty solution.
    """
    thresholds = np.linspace(0.5, 0.95, 10)
    truth = {}
    for image, name, mask in solution:
        truth.setdefault(name, {}).setdefault(image, []).append(parse_spans(mask))
    if not truth:
        return None

    ap = np.zeros((len(truth), len(thresholds)))
    recall = np.zeros_like(ap)
    for c, (name, images) in enumerate(truth.items()):
        n_true = sum(map(len, images.values()))
        guesses, quota = [], {}
        for image, label, mask, _ in sorted(submission, key=lambda row: -row[3]):
            if label == name and quota.get(image, 0) < MAX_PER_CLASS:
                quota[image] = quota.get(image, 0) + 1
                spans = parse_spans(mask)
                guesses.append((image, [span_iou(spans, t) for t in images.get(image, [])]))
        for t, threshold in enumerate(thresholds):
            spent, sampled = set(), np.zeros(101)
            for n, (image, ious) in enumerate(guesses, 1):
                left = [(v, k) for k, v in enumerate(ious) if (image, k) not in spent]
                if left and max(left)[0] >= threshold:
                    spent.add((image, max(left)[1]))
                    reach = np.linspace(0, 1, 101) <= len(spent) / n_true
                    sampled[reach] = np.maximum(sampled[reach], len(spent) / n)
            ap[c, t] = sampled.mean()
            recall[c, t] = len(spent) / n_true
    return ap.mean(), ap[:, 0].mean(), recall.mean()
