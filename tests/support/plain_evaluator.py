"""AP for boxes in plain Python, sharing no code with refmap. Each method is a place to go wrong.

`plain_faults.py` overrides them. Its faults need cases too large for the definition to score
a hundred times, and arithmetic that the definition has no place for, such as narrow counters.
"""

import struct
from collections import defaultdict


def float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Plain:
    def __call__(self, case_input):
        self.is_coco = case_input["protocol"] == "coco"
        self.protocol = case_input["protocol"]
        self.images = {image["id"]: image for image in case_input["ground_truth"]["images"]}
        caps = case_input["settings"]["max_detections"]
        self.cap = caps and max(caps)
        objects, detections = self.load(case_input)
        objects_of, detections_of = defaultdict(list), defaultdict(list)
        for row in objects:
            objects_of[self.label(row)].append(row)
        for row in detections:
            detections_of[self.label(row)].append(row)
        values = [
            self.class_ap(objects_of[label], detections_of[label], self.thresholds(case_input))
            for label in self.labels(objects_of)
        ]
        values = [value for value in values if value is not None]
        return sum(values) / len(values) if values else None

    def load(self, case_input):
        return case_input["ground_truth"]["annotations"], case_input["detections"]

    def thresholds(self, case_input):
        return case_input["settings"]["iou_thresholds"]

    def label(self, row):
        return row["category_id"]

    def labels(self, objects_of):
        return sorted(objects_of)

    def image(self, row):
        return row["image_id"]

    def score(self, row):
        return row["score"]

    def corners(self, row):
        x, y, width, height = row["bbox"]
        return x, y, x + width, y + height

    def is_ignored(self, row):
        return bool(row.get("iscrowd") or row.get("difficult"))

    def class_ap(self, objects, detections, thresholds):
        count = self.count(sum(not self.is_ignored(row) for row in objects))
        if not count:
            return None
        ranked = self.rank(detections)
        in_image = self.by_image(objects)
        candidates = [
            self.candidates(row, in_image.get(self.image(row), ()), min(thresholds))
            for row in ranked
        ]
        values = [self.integrate(self.match(candidates, each), count) for each in thresholds]
        return sum(values) / len(values)

    def by_image(self, rows):
        grouped = defaultdict(list)
        for row in rows:
            grouped[self.image(row)].append(row)
        return grouped

    def rank(self, detections):
        seen, kept = defaultdict(int), []
        for row in sorted(detections, key=self.score, reverse=True):
            seen[self.image(row)] += 1
            if not self.cap or seen[self.image(row)] <= self.cap:
                kept.append(row)
        return kept

    def candidates(self, detection, objects, lowest):
        """(overlap, object, its name in the record of taken objects), best first."""
        found = [
            (overlap, row, self.name(row, index))
            for index, row in enumerate(objects)
            if (overlap := self.overlap(detection, row)) >= lowest
        ]
        return sorted(found, key=lambda each: (self.is_coco and self.is_ignored(each[1]), -each[0]))

    def name(self, row, index_in_image):
        return row["id"]

    def area(self, width, height):
        return width * height

    def overlap(self, detection, row):
        extra = 0 if self.is_coco else 1
        a, b = self.corners(detection), self.corners(row)
        width = min(a[2], b[2]) - max(a[0], b[0]) + extra
        if width <= 0:
            return 0
        height = min(a[3], b[3]) - max(a[1], b[1]) + extra
        if height <= 0:
            return 0
        shared = self.area(width, height)
        areas = [self.area(c[2] - c[0] + extra, c[3] - c[1] + extra) for c in (a, b)]
        return self.ratio(shared, areas[0] if row.get("iscrowd") else sum(areas) - shared)

    def ratio(self, shared, whole):
        return shared / whole if whole else 0

    def taken(self, threshold):
        return set()

    def match(self, candidates, threshold):
        """True or false for each detection that is not ignored."""
        taken, hits = self.taken(threshold), []
        for options in candidates:
            if not options:
                hits.append(False)
                continue
            passing = [each for each in options if each[0] >= min(threshold, 1 - 1e-10)]
            for _, row, name in passing if self.is_coco else passing[:1]:
                if self.is_ignored(row):
                    break
                if name not in taken:
                    taken.add(name)
                    hits.append(True)
                    break
            else:
                hits.append(False)
        return hits

    def count(self, number):
        return number

    def true_count(self, number):
        return number

    def false_count(self, number):
        return number

    def integrate(self, hits, count):
        ranks = [rank for rank, hit in enumerate(hits, start=1) if hit]
        points = []
        for found, rank in enumerate(ranks, start=1):
            true, false = self.true_count(found), self.false_count(rank - found)
            points.append((self.recall(true, count), self.ratio(true, true + false)))
        best, envelope = 0, []
        for recall, precision in reversed(points):
            best = max(best, precision)
            envelope.append((recall, best))
        envelope.reverse()
        if self.protocol == "voc2010":
            before = [0] + [recall for recall, _ in envelope]
            return sum((r - r0) * p for r0, (r, p) in zip(before, envelope, strict=False))
        steps, total, at = 100 if self.is_coco else 10, 0, 0
        for step in range(steps + 1):
            while at < len(envelope) and envelope[at][0] < self.recall(step, steps):
                at += 1
            total += envelope[at][1] if at < len(envelope) else 0
        return total / (steps + 1)

    def recall(self, true, count):
        return true / count


class Float32(Plain):
    """Correct, in single precision, and with every tie broken the other way."""

    def load(self, case_input):
        objects, detections = super().load(case_input)
        return objects[::-1], detections[::-1]

    def thresholds(self, case_input):
        return [float32(each) for each in super().thresholds(case_input)]

    def score(self, row):
        return float32(row["score"])

    def corners(self, row):
        x, y, width, height = map(float32, row["bbox"])
        return x, y, float32(x + width), float32(y + height)

    def area(self, width, height):
        return float32(width * height)

    def ratio(self, shared, whole):
        return float32(super().ratio(shared, float32(whole)))

    def recall(self, true, count):
        return float32(true / count)
