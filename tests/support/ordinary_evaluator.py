"""An ordinary evaluator of boxes, in floats, with a method for each thing that can go wrong.

It is correct, and shares nothing with refmap. `uncatalogued.py` overrides one method at a time.
"""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

RANGES = {"": (0, 1e10), "s": (0, 1024), "m": (1024, 9216), "l": (9216, 1e10)}


def grouped(rows, field):
    groups = defaultdict(list)
    for row in rows:
        groups[row[field]].append(row)
    return groups


def mean(values):
    return sum(values) / len(values) if values else None


def defined(values):
    return [value for value in values if value is not None]


class Ordinary:
    """Scores one case. The class method `evaluate` is the adapter."""

    @classmethod
    def evaluate(cls, case):
        return cls(case).report()

    def __init__(self, case):
        self.protocol = case["protocol"]
        self.coco = self.protocol == "coco"
        self.pixel = 0 if self.coco else 1
        self.thresholds = case["settings"]["iou_thresholds"]
        self.caps = case["settings"]["max_detections"] or [float("inf")]
        self.images = case["ground_truth"]["images"]
        self.classes = [category["id"] for category in case["ground_truth"]["categories"]]
        self.objects = case["ground_truth"]["annotations"]
        self.detections = case["detections"]
        self.prepare()

    def prepare(self):
        """A place to change the input."""

    def report(self):
        objects = grouped(self.objects, "category_id")
        detections = grouped(self.detections, "category_id")
        scores = [self.score_class(objects[key], detections[key]) for key in self.classes]
        names = self.score_class([], [])
        reply = {name: self.over_classes(defined(s[name] for s in scores)) for name in names}
        return reply | {"classes": {k: s["AP"] for k, s in zip(self.classes, scores, strict=True)}}

    def over_classes(self, values):
        return mean(values)

    def over_thresholds(self, values):
        return mean(values)

    def score_class(self, objects, detections):
        ranking, places = self.capped(self.ranked(detections))
        in_image = grouped(objects, "image_id")
        nearby = [self.nearby(row, in_image[row["image_id"]]) for row in ranking]
        score = {}
        for suffix, bounds in RANGES.items() if self.coco else [("", None)]:
            count = self.count(objects, bounds)
            runs = [self.match(ranking, nearby, t, bounds) for t in self.thresholds if count]
            areas = [self.integrate(*self.curve(run, count)) for run in runs]
            score["AP" + suffix] = self.over_thresholds(areas)
            if not self.coco:
                break
            if not suffix:
                at = {round(t, 9): area for t, area in zip(self.thresholds, areas, strict=False)}
                score |= {"AP50": at.get(0.5), "AP75": at.get(0.75)}
            for cap in [max(self.caps)] if suffix else self.caps:
                recalls = [self.recall(run, places, cap, count) for run in runs]
                score[f"AR{suffix or cap}"] = self.over_thresholds(recalls)
        return score

    def ranked(self, detections):
        return sorted(detections, key=lambda d: (-d["score"], d["image_id"] if self.coco else 0))

    def capped(self, ranking):
        """The detections within the cap, and the place of each in its image."""
        kept, places, seen = [], [], defaultdict(int)
        for row in ranking:
            seen[row["image_id"]] += 1
            if seen[row["image_id"]] <= max(self.caps):
                kept.append(row)
                places.append(seen[row["image_id"]])
        return kept, places

    def nearby(self, detection, objects):
        pairs = [(self.overlap(detection["bbox"], row["bbox"], row), row) for row in objects]
        return [pair for pair in pairs if pair[0] > 0]

    def overlap(self, found, true, row):
        shared = self.intersection(found, true)
        if not shared:
            return 0.0
        if self.coco and row.get("iscrowd"):
            return self.crowd_overlap(shared, found, true)
        return self.iou(shared, found, true)

    def intersection(self, a, b):
        width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]) + self.pixel
        if width <= 0:
            return 0
        return width * max(0, min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]) + self.pixel)

    def area(self, box):
        x, y, width, height = box
        if self.coco:
            return (width + self.pixel) * (height + self.pixel)
        return (x + width - x + self.pixel) * (y + height - y + self.pixel)

    def iou(self, shared, found, true):
        return shared / (self.area(found) + self.area(true) - shared)

    def crowd_overlap(self, shared, found, true):
        return shared / self.area(found)

    def passes(self, overlap, threshold):
        return overlap >= min(threshold, 1 - 1e-10)

    def ignored(self, row, bounds):
        if not self.coco:
            return bool(row.get("difficult") or row.get("iscrowd"))
        return bool(row.get("iscrowd")) or not bounds[0] <= self.object_size(row) <= bounds[1]

    def object_size(self, row):
        return row["area"]

    def detection_size(self, row):
        return row["bbox"][2] * row["bbox"][3]

    def count(self, objects, bounds):
        return sum(not self.ignored(row, bounds) for row in objects)

    def match(self, ranking, nearby, threshold, bounds):
        """For each detection True, False, or None if it is ignored."""
        taken, outcomes = set(), []
        for detection, pairs in zip(ranking, nearby, strict=True):
            passing = pairs and [pair for pair in pairs if self.passes(pair[0], threshold)]
            row = self.choose(passing, taken, bounds) if passing else None
            outcomes.append(self.outcome(detection, row, taken, bounds))
        return outcomes

    def choose(self, pairs, taken, bounds):
        if not self.coco:
            return max(pairs, key=lambda pair: pair[0])[1]
        free = [pair for pair in reversed(pairs) if id(pair[1]) not in taken]
        best = max(free, key=lambda p: (not self.ignored(p[1], bounds), p[0]), default=(0, None))
        return best[1]

    def outcome(self, detection, row, taken, bounds):
        if row is None:
            inside = not self.coco or bounds[0] <= self.detection_size(detection) <= bounds[1]
            return False if inside else None
        first = id(row) not in taken
        if not row.get("iscrowd"):
            taken.add(id(row))
        return None if self.ignored(row, bounds) else first

    def recall(self, outcomes, places, cap, count):
        return sum(1 for hit, p in zip(outcomes, places, strict=True) if hit and p <= cap) / count

    def curve(self, outcomes, count):
        found = self.running_total(defined(outcomes))
        return [n / count for n in found], [n / rank for rank, n in enumerate(found, 1)]

    def running_total(self, hits):
        return list(accumulate(hits))

    def envelope(self, precisions):
        return list(accumulate(reversed(precisions), max))[::-1]

    def levels(self):
        return [i * 0.01 for i in range(101)] if self.coco else [i * 0.1 for i in range(11)]

    def integrate(self, recalls, precisions):
        heights = self.envelope(precisions)
        if self.protocol == "voc2010":
            steps = zip([0, *recalls], recalls, heights, strict=False)
            return sum((right - left) * height for left, right, height in steps)
        return mean(self.sample(recalls, heights))

    def sample(self, recalls, heights):
        padded = [*heights, 0]
        return [padded[bisect_left(recalls, level)] for level in self.levels()]
