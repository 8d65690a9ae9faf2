"""Small inputs that tell conventions apart, and on which the protocols and usual mistakes agree.

No probe is held to a number. Each is placed between two others: `hit`, where every object is
found, and `miss`, where only the large ones are. No scores tie, no IoU is near a threshold, and
every class has a true positive that is ranked first.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from ..standalone.groups import mask_codec
from .convention import Task

CLASS_COUNT = 5  # unlike the number of caps, sizes or thresholds, so that a result's axes differ
NAMES = ("alpha", "beta", "gamma", "delta", "epsilon")
IMAGE_IDS = (3, 8)
SIZES = {"s": (10, 24), "m": (44, 60), "l": (130, 110)}  # the top of each object, and its side
HEIGHT = 250


@dataclass(frozen=True)
class Box:
    image: int
    label: int
    size: str
    x: float
    y: float
    width: float
    height: float
    score: float
    overlap: float = 1.0  # the OKS that keypoints should have
    is_flagged: bool = False
    is_unlabelled: bool = False
    area: float | None = None  # if it is not that of the box


def moved(box: Box, **changes: Any) -> Box:
    """To the right of its object, which it no longer touches."""
    return replace(box, x=box.x + box.width + box.width // 4, **changes)


def narrowed(box: Box, overlap: float, keeps_left: bool = True) -> Box:
    width = round(box.width * overlap)
    return replace(
        box, x=box.x + (box.width - width) * (not keeps_left), width=width, overlap=overlap
    )


class Probes:
    def __init__(
        self, task: Task, has_classes: bool, has_images: bool, is_per_threshold: bool
    ) -> None:
        self.task, self.has_images = task, has_images
        self.labels = range(CLASS_COUNT if has_classes else 1)
        self.settings: dict[str, Any] = {
            **task.settings,
            **({"iou_thresholds": [0.5]} if is_per_threshold else {}),
        }
        # Far from the origin, corners that are read as sizes make boxes that all overlap.
        left, step = (8, 32) if task.shape == "mask" else (1000, 300)
        self.width = left + step * (CLASS_COUNT - 1) + 260
        self.objects = [
            Box(
                IMAGE_IDS[has_images and size == "l"],
                label,
                size,
                left + step * label,
                top,
                side,
                side,
                0.6 + n / 10 + label / 100,
            )
            for label in self.labels
            for n, (size, (top, side)) in enumerate(SIZES.items())
        ]

    def changed(self, change: Any, sizes: str = "sm", labels: Any = None) -> list[Box]:
        chosen = self.labels if labels is None else labels
        return [change(b) if b.size in sizes and b.label in chosen else b for b in self.objects]

    def case(self, name: str) -> dict[str, Any]:
        objects, last = self.objects, self.labels[-1]
        large = [each for each in objects if each.size == "l"]
        false = [moved(each, score=0.9) for each in objects if each.size != "s"]
        found = {
            "hit": objects,
            "miss": self.changed(lambda box: replace(box, y=HEIGHT - box.height)),
            "apart": self.changed(moved),
            "left edges meet": self.changed(lambda box: narrowed(box, 0.62)),
            "right edges meet": self.changed(lambda box: narrowed(box, 0.62, keeps_left=False)),
            "wrong class": self.changed(
                lambda box: replace(box, label=(box.label + 1) % len(self.labels))
            ),
            "wrong image": self.changed(
                lambda b: moved(b) if b.size == "s" else replace(b, image=IMAGE_IDS[1])
            ),
            "first class missed": self.changed(moved, labels=[0]),
            "last class missed": self.changed(moved, labels=[last]),
            "classes apart": [
                replace(b, score=b.score / 10 + 0.15 * b.label)
                for b in objects + [moved(each, score=each.score - 0.3) for each in objects]
            ],
            "one class missed": self.changed(moved, "sml", [0]),
            "false first": objects
            + [replace(moved(b), score=0.9 + n / 200) for n, b in enumerate(objects)],
            "false last": [moved(each, score=each.score - 0.3) for each in objects] + objects,
            "many false first": objects
            + [replace(b, score=b.score + n / 2000) for b in false for n in range(11)],
            **{
                f"{size} missed": self.changed(lambda b: moved(b, score=b.score - 0.3), size)
                for size in SIZES
            },
        }
        if name in found:
            return self.written(objects, found[name])
        if name.startswith("overlap "):
            return self.written(
                objects, self.changed(lambda b: narrowed(b, float(name[8:])), "sml")
            )
        return getattr(self, name.replace(" ", "_"))(large)  # type: ignore[no-any-return]

    def flagged(self, large: list[Box]) -> dict[str, Any]:
        return self.written(self.objects + [moved(b, is_flagged=True) for b in large], self.objects)

    def fractions(self, large: list[Box]) -> dict[str, Any]:
        boxes = [replace(each, x=each.x + 0.5) for each in self.objects]
        return self.written(boxes, boxes)

    def empty_images(self, large: list[Box]) -> dict[str, Any]:
        if not self.has_images:
            return self.case("hit")
        objects, false = (
            [*self.objects, replace(large[0], image=9)],
            replace(large[0], image=10, score=0.3),
        )
        return self.written(objects, [*self.objects, false], images=[1, *IMAGE_IDS, 9, 10])

    def absent_classes(self, large: list[Box]) -> dict[str, Any]:
        """The second class has no objects, and the third no detections."""
        objects = [each for each in self.objects if each.label != 1]
        return self.written(objects, [each for each in objects if each.label != 2])

    def in_batches(self, large: list[Box]) -> dict[str, Any]:
        updates = [{"method": "update", "images": [each]} for each in IMAGE_IDS]
        calls = [{"method": "new"}, *updates, {"method": "compute"}]
        return {**self.case("wrong image"), "calls": [{"on": "a", **each} for each in calls]}  # type: ignore[dict-item]

    def merged(self, large: list[Box]) -> dict[str, Any]:
        new = [{"on": name, "method": "new"} for name in "ab"]
        updates = [
            {"on": "ab"[n], "method": "update", "images": [i]} for n, i in enumerate(IMAGE_IDS)
        ]
        last = [{"on": "a", "method": "merge", "source": "b"}, {"on": "a", "method": "compute"}]
        return {**self.case("hit"), "calls": [*new, *updates, *last]}

    def unlabelled_near(self, large: list[Box], distance: float = 0) -> dict[str, Any]:
        """K2: a pose is ignored if it lies about the box of a person with no labelled keypoints."""
        person = replace(large[0], y=20, width=40, height=40, is_unlabelled=True)
        pose = replace(person, x=person.x + distance, score=0.99, is_unlabelled=False)
        return self.written([*self.objects, person], [*self.objects, pose])

    def unlabelled_far(self, large: list[Box]) -> dict[str, Any]:
        return self.unlabelled_near(large, 200)

    def other_settings(self, large: list[Box], names: Any = ()) -> dict[str, Any]:
        caps = self.task.settings["max_detections"]
        others: dict[str, Any] = {
            "iou_thresholds": [0.4, 0.6][: len(self.task.settings["iou_thresholds"])],
            "max_detections": caps and [cap + 2 for cap in caps],
            "sigmas": [0.1] * len(self.task.sigmas),
        }
        case: dict[str, Any] = self.case("hit")
        return {**case, "settings": {**case["settings"], **{name: others[name] for name in names}}}

    def two_classes(self, count: int, is_last_missed: bool) -> dict[str, Any]:
        """Of so many classes, the first and the last have objects."""
        first = [each for each in self.objects if each.label == 0]
        last = [replace(each, label=count - 1) for each in first]
        found = [moved(b) if is_last_missed and b.size != "l" else b for b in last]
        return self.written(first + last, first + found, class_count=count)

    def mixed(self, large: list[Box]) -> dict[str, Any]:
        """A little of everything. Conventions that agree on it are taken to be the same."""
        overlaps = (1, 0.3, 0.62, 0.88, 0.42, 0.72, 0.57)
        found = [
            narrowed(b, overlaps[n % 7], n % 2 == 0 or self.task.has_skeleton)
            for n, b in enumerate(self.objects)
        ]
        found += [moved(each, score=each.score - 0.155) for each in large]
        objects = [*self.objects, moved(large[0], is_flagged=True)]
        if self.task.has_skeleton:
            person = replace(large[0], y=20, width=40, height=40, is_unlabelled=True)
            objects.append(person)
            found.append(replace(person, x=person.x + 200, score=0.98))
        else:
            objects[1] = replace(objects[1], area=900)
        return self.written(objects, found)

    def written(
        self, objects: list[Box], found: list[Box], images: Any = None, class_count: int = 0
    ) -> dict[str, Any]:
        labels = range(class_count or len(self.labels))
        return {
            "protocol": self.task.protocol,
            "iou_type": self.task.iou_type,
            "settings": self.settings,
            "ground_truth": {
                "info": {},
                "images": [
                    {
                        "id": each,
                        "file_name": f"{each:06d}.jpg",
                        "width": self.width,
                        "height": HEIGHT,
                    }
                    for each in images or IMAGE_IDS[: 1 + self.has_images]
                ],
                "categories": [
                    {"id": n + 1, "name": NAMES[n] if n < len(NAMES) else f"class{n}"}
                    for n in labels
                ],
                "annotations": [self.annotation(box, n) for n, box in enumerate(objects, start=1)],
            },
            "detections": [{**self.row(box), "score": round(box.score, 5)} for box in found],
        }

    def annotation(self, box: Box, number: int) -> dict[str, Any]:
        flag = "iscrowd" if self.task.flag == "crowd" else self.task.flag
        row = {"id": number, **self.row(box), "bbox": [box.x, box.y, box.width, box.height]}
        row.update(
            {"area": box.area or box.width * box.height, "iscrowd": 0, flag: int(box.is_flagged)}
        )
        if "keypoints" in row:
            row["keypoints"] = [0 * v if box.is_unlabelled else v for v in row["keypoints"]]
            row["num_keypoints"] = 0 if box.is_unlabelled else len(self.task.sigmas)
        return row

    def row(self, box: Box) -> dict[str, Any]:
        row: dict[str, Any] = {"image_id": box.image, "category_id": box.label + 1}
        x, y, right, bottom = (
            round(box.x),
            round(box.y),
            round(box.x + box.width),
            round(box.y + box.height),
        )
        if self.task.shape == "box":
            row["bbox"] = [box.x, box.y, box.width, box.height]
        elif self.task.shape == "mask":
            corners = [x, y, right, y, right, bottom, x, bottom]
            [rle] = mask_codec().frPyObjects([corners], HEIGHT, self.width)
            row["segmentation"] = {"size": [HEIGHT, self.width], "counts": rle["counts"].decode()}
        else:
            row["keypoints"] = self.keypoints(box)
        return row

    def keypoints(self, box: Box) -> list[float]:
        """Spread over a square, each as far from its place as gives the OKS (K1)."""
        side, points = box.height, []
        for n, sigma in enumerate(self.task.sigmas):
            distance = 2 * sigma * side * math.sqrt(-2 * math.log(box.overlap))
            points += [box.x + side * (n % 5) / 4 + distance, box.y + side * (n // 5) / 3, 2]
        return points
