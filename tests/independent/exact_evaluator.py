"""An adapter for boxes, written from docs/specification.md alone, in exact arithmetic.

It shows that the specification is enough to implement from, and that exact arithmetic is enough
for the `required` tier. It shares nothing with refmap. Comments cite the rules.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import accumulate
from math import ceil, isfinite, lcm

SIZES = {"": (0, 10**10), "s": (0, 32**2), "m": (32**2, 96**2), "l": (96**2, 10**10)}  # C9
TRUE_POSITIVE, FALSE_POSITIVE, IGNORED = "true", "false", "ignored"


def evaluate(case):
    settings = case["settings"]
    if case["iou_type"] != "bbox" or set(settings) - {"iou_thresholds", "max_detections"}:
        raise NotImplementedError("only boxes, and no declared variant")
    refuse_invalid(case)
    thresholds = [Fraction(threshold) for threshold in settings["iou_thresholds"]]
    classes = {category["id"]: ([], []) for category in case["ground_truth"]["categories"]}
    for side, rows in enumerate([case["ground_truth"]["annotations"], case["detections"]]):
        for row in rows:
            classes[row["category_id"]][side].append(row)

    if case["protocol"] == "coco":
        caps = settings["max_detections"]
        scores = {key: coco_class(*rows, thresholds, caps) for key, rows in classes.items()}
    elif settings["max_detections"]:
        raise NotImplementedError("no cap under VOC")
    else:
        levels = 11 if case["protocol"] == "voc2007" else None
        scores = {key: voc_class(*rows, thresholds, levels) for key, rows in classes.items()}

    names = coco_class([], [], thresholds, caps) if case["protocol"] == "coco" else ["AP"]
    reply = {name: as_float(mean(score[name] for score in scores.values())) for name in names}
    return reply | {"classes": {key: as_float(score["AP"]) for key, score in scores.items()}}


def refuse_invalid(case):
    """S9 and S10."""
    truth, detections = case["ground_truth"], case["detections"]
    images = {image["id"] for image in truth["images"]}
    classes = {category["id"] for category in truth["categories"]}
    for row in truth["annotations"] + detections:
        if not all(map(isfinite, [*row["bbox"], row.get("score", 0)])):
            raise ValueError("a number is not finite")
        if min(row["bbox"][2:]) < 0:
            raise ValueError("a size is negative")
        if row["image_id"] not in images or row["category_id"] not in classes:
            raise ValueError("an image or class is not listed")
    if not all(0 < threshold <= 1 for threshold in case["settings"]["iou_thresholds"]):
        raise ValueError("a threshold is out of range")


def voc_class(objects, detections, thresholds, levels):
    def is_difficult(row):  # V6
        return bool(row.get("difficult") or row.get("iscrowd"))

    count = sum(not is_difficult(row) for row in objects)
    if not count:
        return {"AP": None}  # S7
    ranking = sorted(detections, key=lambda row: -row["score"])  # S3, V3
    best = [
        max(found, key=lambda pair: (pair[0], -pair[1]), default=(0, None))  # V5
        for found in overlaps(objects, ranking, min(thresholds), voc=True)
    ]

    def outcomes(threshold):  # V4
        taken = set()
        for overlap, index in best:
            if overlap < threshold:
                yield FALSE_POSITIVE
            elif is_difficult(objects[index]):
                yield IGNORED
            else:
                yield FALSE_POSITIVE if index in taken else TRUE_POSITIVE
                taken.add(index)

    return {"AP": mean(average_precision(outcomes(t), count, levels) for t in thresholds)}


def coco_class(objects, detections, thresholds, caps):
    ranking, places, seen = [], [], defaultdict(int)
    for row in sorted(detections, key=lambda row: (-row["score"], row["image_id"])):  # S3, C4
        seen[row["image_id"]] += 1
        if seen[row["image_id"]] <= max(caps):  # C5
            ranking.append(row)
            places.append(seen[row["image_id"]])
    limits = [min(threshold, 1 - Fraction(1, 10**10)) for threshold in thresholds]  # C3
    preferred = [sorted(found, reverse=True) for found in overlaps(objects, ranking, min(limits))]
    passing = [
        [[index for overlap, index in found if overlap >= limit] for found in preferred]  # C2, C7
        for limit in limits
    ]
    crowd = [bool(row.get("iscrowd")) for row in objects]
    object_sizes = [Fraction(row["area"]) if "area" in row else box_size(row) for row in objects]
    detection_sizes = [box_size(row) for row in ranking]

    score = {}
    for suffix, (low, high) in SIZES.items():
        counted = [not crowd[i] and low <= size <= high for i, size in enumerate(object_sizes)]
        count = sum(counted)
        unmatched = [FALSE_POSITIVE if low <= size <= high else IGNORED for size in detection_sizes]
        runs = [list(coco_match(each, counted, crowd, unmatched)) for each in passing if count]
        precisions = [average_precision(run, count, 101) for run in runs]
        score["AP" + suffix] = mean(precisions)
        recalls = {"AR" + suffix: max(caps)} if suffix else {f"AR{cap}": cap for cap in caps}
        for name, cap in recalls.items():  # C12
            score[name] = mean(recall(run, places, cap, count) for run in runs)
        if not suffix:
            for name, wanted in [("AP50", Fraction(1, 2)), ("AP75", Fraction(3, 4))]:  # S10
                near = [abs(t - wanted) <= Fraction(1, 10**9) for t in thresholds]
                score[name] = mean(value for i, value in enumerate(precisions) if near[i])
    return score


def coco_match(passing, counted, crowd, unmatched):
    """C6. `passing` has, for each detection, the objects whose overlap passes, best first."""
    taken = set()
    for indices, otherwise in zip(passing, unmatched, strict=True):
        candidates = [index for index in indices if index not in taken]
        if not candidates:
            yield otherwise
            continue
        chosen = next((index for index in candidates if counted[index]), candidates[0])
        if not crowd[chosen]:
            taken.add(chosen)
        yield TRUE_POSITIVE if counted[chosen] else IGNORED


def overlaps(objects, detections, least, voc=False):
    """For each detection, (overlap, index) of the objects that reach `least`: V1, C1 and C8.

    Coordinates are counted in a unit that makes them all whole, which is exact and quicker.
    """
    boxes = [[Fraction(value) for value in row["bbox"]] for row in objects + detections]
    unit = lcm(*{value.denominator for box in boxes for value in box})
    pixel = unit if voc else 0

    def corners(box):
        x, y, width, height = (value.numerator * (unit // value.denominator) for value in box)
        return x, y, x + width + pixel, y + height + pixel

    by_image = defaultdict(list)
    for index, row in enumerate(objects):
        by_image[row["image_id"]].append((index, *corners(boxes[index])))
    for row, box in zip(detections, boxes[len(objects) :], strict=True):
        left, top, right, bottom = corners(box)
        area = (right - left) * (bottom - top)
        found = []
        for index, x1, y1, x2, y2 in by_image[row["image_id"]]:
            if x1 < right and left < x2 and y1 < bottom and top < y2:
                shared = (min(right, x2) - max(left, x1)) * (min(bottom, y2) - max(top, y1))
                crowd = not voc and objects[index].get("iscrowd")
                whole = area if crowd else area + (x2 - x1) * (y2 - y1) - shared
                if shared and Fraction(shared, whole) >= least:
                    found.append((Fraction(shared, whole), index))
        yield found


def average_precision(outcomes, count, levels):
    """S4 and S5, then V8 or C10 at so many levels, or V10 with none."""
    scored = [outcome for outcome in outcomes if outcome != IGNORED]
    ranks = [rank for rank, outcome in enumerate(scored, 1) if outcome == TRUE_POSITIVE]
    precisions = [Fraction(found, rank) for found, rank in enumerate(ranks, 1)]
    envelope = list(accumulate(reversed(precisions), max))[::-1]  # At recall (index + 1) / count.
    if levels is None:
        return Fraction(sum(envelope), count)
    needed = [max(1, ceil(Fraction(level * count, levels - 1))) for level in range(levels)]
    return Fraction(sum(envelope[found - 1] for found in needed if found <= len(ranks)), levels)


def recall(outcomes, places, cap, count):
    found = sum(
        o == TRUE_POSITIVE and place <= cap for o, place in zip(outcomes, places, strict=True)
    )
    return Fraction(found, count)


def box_size(row):
    return Fraction(row["bbox"][2]) * Fraction(row["bbox"][3])


def mean(values):
    """S6 and S7."""
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None


def as_float(value):
    return None if value is None else float(value)
