"""Accidental faults, each a small change to the plain evaluator. None is in the catalogue."""

import math
import struct
from collections import Counter
from itertools import groupby

from plain_evaluator import Plain, float32

FAULTS = {}  # name: (evaluator's class, protocols, fewest boxes that can show it)
ALL = ("coco", "voc2007", "voc2010")


def fault(name, /, protocols=ALL, boxes=0, **methods):
    FAULTS[name] = type("Faulty", (Plain,), methods), protocols, boxes


def wrapped(bits, signed=True):
    half = 2 ** (bits - 1) if signed else 0
    return lambda number: (number + half) % 2**bits - half


def float16(value):
    return struct.unpack("e", struct.pack("e", max(min(value, 65504), -65504)))[0]


def loading(name, objects=list, detections=list, **options):
    def load(self, case_input):
        return objects(case_input["ground_truth"]["annotations"]), detections(
            case_input["detections"]
        )

    fault(name, load=load, **options)


def listing(name, part, choose, **options):
    """Only the boxes of the chosen images or classes are read."""
    key = {"images": "image_id", "categories": "category_id"}[part]

    def load(self, case_input):
        kept = {row["id"] for row in choose(case_input["ground_truth"][part])}
        return [[row for row in rows if row[key] in kept] for rows in Plain.load(self, case_input)]

    fault(name, load=load, **options)


def first_of_each(limit, key):
    def keep(rows):
        seen = Counter()
        return [row for row in rows if seen.update([key(row)]) or seen[key(row)] <= limit]

    return keep


def best(keep):
    return lambda rows: keep(sorted(rows, key=lambda row: -row["score"]))


def whole_batches(size):
    """Short input takes another path, and is right."""
    return lambda rows: rows[: len(rows) // size * size or None]


def image_of(row):
    return row["image_id"]


def class_of(row):
    return row["category_id"]


def place_of(row):
    return image_of(row), class_of(row)


# Counts.
NARROW = {"int8": wrapped(8), "uint8": wrapped(8, False), "int16": wrapped(16)}
NARROW |= {"uint16": wrapped(16, False), "float16": lambda total: min(total, 2048)}
for kind, narrow in NARROW.items():
    least = 30_000 if "int16" in kind else 100
    fault(f"false positives in {kind}", boxes=least, false_count=staticmethod(narrow))
    fault(f"objects counted in {kind}", boxes=least, count=staticmethod(narrow))
    if "int16" not in kind:
        fault(f"true positives in {kind}", boxes=least, true_count=staticmethod(narrow))
for limit in (100, 1000, 4096, 10_000):
    cut = lambda rows, limit=limit: rows[:limit]  # noqa: E731
    listing(f"first {limit} images", "images", cut, boxes=min(limit, 150))
    loading(f"first {limit} objects", objects=cut, boxes=limit)
    loading(f"best {limit} detections", detections=best(cut), boxes=limit)
    for scope, key in (("a class", class_of), ("an image and class", place_of)):
        keep = first_of_each(limit, key)
        loading(f"first {limit} objects of {scope}", objects=keep, boxes=limit)
        loading(f"first {limit} detections of {scope}", detections=keep, boxes=limit)
for limit in (100, 300, 1024, 4096):
    keep = best(first_of_each(limit, image_of))
    loading(f"best {limit} detections of an image", detections=keep, boxes=limit)
for limit in (20, 80, 255, 1000):
    listing(f"first {limit} classes", "categories", lambda rows, limit=limit: rows[:limit])
loading("best 65,535 detections", detections=best(lambda rows: rows[:65_535]), boxes=65_535)
for size in (8, 32, 100, 256, 1024):
    listing(f"last partial batch of {size} images lost", "images", whole_batches(size), boxes=size)
    loading(f"last partial batch of {size} detections lost", detections=whole_batches(size))
for size in (50, 64):
    lose = lambda rows, size=size: rows if len(rows) % size else rows[:-size]  # noqa: E731
    listing(f"last batch of {size} images lost if full", "images", lose, boxes=size)
fault("taken objects in a 64-bit mask", name=lambda _, row, index: (place_of(row), index % 64))
fault("object's index in 8 bits", name=lambda _, row, index: (place_of(row), index % 256))
fault("best 32 candidates", ["coco"], candidates=lambda *given: Plain.candidates(*given)[:32])
fault("recall to 4 decimals", ["voc2010"], recall=lambda _, true, count: round(true / count, 4))

# Ids.
NARROW_IDS = {"16 bits": wrapped(16), "32 bits": wrapped(32), "float32": float32}
for kind, narrow in NARROW_IDS.items():
    fault(f"image ids in {kind}", image=lambda _, row, narrow=narrow: narrow(row["image_id"]))
    fault(f"annotation ids in {kind}", name=lambda _, row, at, narrow=narrow: narrow(row["id"]))
# Class ids in 32 bits or float32 go unseen: see docs/fuzzing.md.
fault("class ids in 16 bits", label=lambda _, row: wrapped(16)(row["category_id"]))
fault("image ids printed with %g", image=lambda _, row: f"{row['image_id']:g}")
listing("image 0 read as none", "images", lambda rows: [row for row in rows if row["id"]])
listing("class 0 read as none", "categories", lambda rows: [row for row in rows if row["id"]])
listing("class 255 read as void", "categories", lambda rows: [r for r in rows if r["id"] != 255])
fault("classes taken to be 1 to n", labels=lambda _, found: range(1, len(found) + 1))


def keyed(name, key):
    """Objects are looked up by one key made from the image and the class."""

    def load(self, case_input):
        self.groups = {}
        for row in case_input["ground_truth"]["annotations"]:
            self.groups.setdefault(key(*place_of(row)), []).append(row)
        return Plain.load(self, case_input)

    def candidates(self, row, objects, lowest):
        return Plain.candidates(self, row, self.groups.get(key(*place_of(row)), ()), lowest)

    fault(name, load=load, candidates=candidates)


keyed("ids joined as text", lambda image, label: f"{image}{label}")
keyed("image × 1000 + class", lambda image, label: image * 1000 + label)
keyed("image << 16 | class", lambda image, label: image << 16 | label)
keyed("class × 1,000,000 + image", lambda image, label: label * 10**6 + image)


# Order.
def last_runs(rows):
    runs = {image: list(run) for image, run in groupby(rows, image_of)}
    return [row for run in runs.values() for row in run]


def images_by_position(self, case_input):
    listed = [image["id"] for image in case_input["ground_truth"]["images"]]
    paired = dict(zip(sorted(listed), listed, strict=True))
    objects, detections = Plain.load(self, case_input)
    return objects, [row | {"image_id": paired[row["image_id"]]} for row in detections]


loading("objects taken to be grouped by image", objects=last_runs)
loading("detections taken to be grouped by image", detections=last_runs)
fault("images paired by position", load=images_by_position)
loading("equal boxes merged", detections=lambda rows: [*{str(r["bbox"]): r for r in rows}.values()])


# Coordinates and overlaps.
def each_corner(name, change, **options):
    fault(name, corners=lambda self, row: [*map(change, Plain.corners(self, row))], **options)


def clipped_to_first_image(self, row):
    first = next(iter(self.images.values()))
    is_inside = row["bbox"][0] + row["bbox"][2] <= self.images[row["image_id"]]["width"]
    return [min(each, first["width"]) if is_inside else each for each in Plain.corners(self, row)]


def shifted_by_class(self, case_input):
    """Classes share one search, kept apart by an offset."""
    self.everything = Plain.by_image(self, case_input["ground_truth"]["annotations"])
    return Plain.load(self, case_input)


each_corner("coordinates in float16", float16)
each_corner("coordinates in int16", lambda value: wrapped(16)(value))
each_corner("coordinates past 65,535 wrap", lambda value: value % 2**16 if value > 0 else value)
each_corner("coordinates made absolute", abs)
each_corner("coordinates limited to 10,000", lambda value: min(value, 10_000))
each_corner("coordinates to 2 decimals", lambda value: round(value, 2))
each_corner("coordinates printed with %g", lambda value: float(f"{value:g}"))
fault("clipped to the first image's width", corners=clipped_to_first_image)
fault("areas in int32", area=lambda _, width, height: wrapped(32)(width * height))
fault("overlap in float16", overlap=lambda *given: float16(Plain.overlap(*given)))
fault("overlap to 3 decimals", overlap=lambda *given: round(Plain.overlap(*given), 3))
fault(
    "classes shifted apart by 4096",
    load=shifted_by_class,
    corners=lambda self, row: [each + 4096 * class_of(row) for each in Plain.corners(self, row)],
    candidates=lambda self, row, _, lowest: Plain.candidates(
        self, row, self.everything.get(image_of(row), ()), lowest
    ),
)
for name, holds in {
    "sides under 1 dropped": lambda x, y, width, height: not 0 < min(width, height) < 1,
    "thin boxes dropped": lambda x, y, width, height: not 0 < 100 * width < height,
    "boxes at negative x dropped": lambda x, y, width, height: x >= 0,
}.items():
    loading(name, detections=lambda rows, holds=holds: [r for r in rows if holds(*r["bbox"])])

# Scores.
for name, change in {
    "in float16": float16,
    "to 6 decimals": lambda score: round(score, 6),
    "printed with %g": lambda score: float(f"{score:g}"),
    "clipped to 1": lambda score: min(score, 1),
    "clipped to 0": lambda score: max(score, 0),
    "made absolute": abs,
    "through tanh": math.tanh,
    "ranked by 1 − score": lambda score: -(1 - score),
    "plus an epsilon in float32": lambda score: float32(score + 1e-7),
    "sorted as text": str,
}.items():
    fault(f"scores {name}", score=lambda _, row, change=change: change(row["score"]))
for name, holds in {
    "score 0 read as none": bool,
    "score −1 read as padding": lambda score: score != -1,
    "scores under 1e-12 dropped": lambda score: not 0 < score < 1e-12,
    "score 1 lost from the top bin": lambda score: score != 1,
}.items():
    loading(name, detections=lambda rows, holds=holds: [r for r in rows if holds(r["score"])])


# State and settings.
def cached(name, key):
    def call(self, case_input):
        seen = vars(self).setdefault("seen", {})
        if (known := repr(key(case_input))) not in seen:
            seen[known] = Plain.__call__(self, case_input)
        return seen[known]

    fault(name, __call__=call)


def without(field, part):
    def key(case_input):
        lists = {"objects": case_input["ground_truth"]["annotations"], **case_input}
        lists[part] = [row | {field: None} for row in lists[part]]
        return lists["objects"], lists["detections"], lists["settings"]

    return key


def taken_for_good(self, case_input):
    self.key = repr(case_input)
    return Plain.load(self, case_input)


def sticky_thresholds(self, case_input):
    given = case_input["settings"]["iou_thresholds"]
    if given[0] != 0.5:
        self.chosen = given
    return getattr(self, "chosen", given)


cached("result cached without the detections' boxes", without("bbox", "detections"))
cached("result cached without the scores", without("score", "detections"))
cached("result cached without the detections' classes", without("category_id", "detections"))
cached("result cached by the detections", lambda case: (case["detections"], case["settings"]))
cached("result cached without the settings", lambda case: case | {"settings": None})
fault(
    "objects stay taken when an input is repeated",
    load=taken_for_good,
    taken=lambda self, at: vars(self).setdefault("marks", {}).setdefault((self.key, at), set()),
)
fault("chosen thresholds stay", thresholds=sticky_thresholds)
fault("room for ten thresholds", thresholds=lambda *given: Plain.thresholds(*given)[:10])
fault(
    "thresholds to 2 decimals",
    thresholds=lambda *given: [round(each, 2) for each in Plain.thresholds(*given)],
)
fault("pairs pruned at 0.1", candidates=lambda s, row, rows, _: Plain.candidates(s, row, rows, 0.1))
