"""Keypoints: rules K1 to K4. The `shape` of each object and detection is a list of Keypoint.

Score them with `coco.evaluate(objects, detections, keypoints.COCO)`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import exp, inf
from typing import NamedTuple

from . import coco, shared
from .coco import ALL_AREAS, Metric, Settings
from .records import Box, Detection, Object, box_of


class Keypoint(NamedTuple):
    x: float
    y: float
    visibility: float  # of an object's point: 0 is not labelled, 1 hidden and 2 visible


# K1: the nose, and then each pair, left before right.
EYES, EARS, SHOULDERS, ELBOWS = (0.25, 0.25), (0.35, 0.35), (0.79, 0.79), (0.72, 0.72)
WRISTS, HIPS, KNEES, ANKLES = (0.62, 0.62), (1.07, 1.07), (0.87, 0.87), (0.89, 0.89)
TENFOLD_SIGMAS = (0.26, *EYES, *EARS, *SHOULDERS, *ELBOWS, *WRISTS, *HIPS, *KNEES, *ANKLES)
SIGMAS = tuple(tenfold / 10 for tenfold in TENFOLD_SIGMAS)


def similarity(dx: float, dy: float, sigma: float, area: float) -> float:
    """K1: of one keypoint."""
    return exp(-((dx * dx + dy * dy) / (2 * sigma) ** 2 / (area + 2**-52) / 2))


def oks(detection: Detection, obj: Object, sigmas: Sequence[float] = SIGMAS) -> float:
    """K1: the mean similarity over the object's labelled points."""
    if not has_labelled_point(obj):
        return oks_without_labels(detection, obj, sigmas)
    similarities = [
        similarity(detected.x - point.x, detected.y - point.y, sigma, coco.object_area(obj))
        for detected, point, sigma in zip(detection.shape, obj.shape, sigmas, strict=True)
        if point.visibility > 0
    ]
    return shared.mean(similarities)


def has_labelled_point(obj: Object) -> bool:
    return any(point.visibility > 0 for point in obj.shape)


def is_crowd_or_unlabelled(obj: Object) -> bool:
    """K2: an object with no labelled point is ignored. `num_keypoints` decides, if it is there."""
    if obj.num_keypoints is not None:
        return obj.is_crowd or obj.num_keypoints == 0
    return obj.is_crowd or not has_labelled_point(obj)


def oks_without_labels(detection: Detection, obj: Object, sigmas: Sequence[float]) -> float:
    """K2: distances are to a region three times as wide and as high as the object's box."""
    box = box_of(obj)
    similarities = []
    for point, sigma in zip(detection.shape, sigmas, strict=True):
        dx = max(0, (box.x - box.width) - point.x) + max(0, point.x - (box.x + 2 * box.width))
        dy = max(0, (box.y - box.height) - point.y) + max(0, point.y - (box.y + 2 * box.height))
        similarities.append(similarity(dx, dy, sigma, coco.object_area(obj)))
    return shared.mean(similarities)


MAX_DETECTIONS = (20,)  # K3
AREA_RANGES = {name: coco.AREA_RANGES[name] for name in ("m", "l")}  # K3


def detection_area(detection: Detection) -> float:
    """K3: that of its box if it has one, or else that of the smallest box around its points."""
    xs, ys = [point.x for point in detection.shape], [point.y for point in detection.shape]
    return (detection.box or Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))).area


def ten_metrics(settings: Settings) -> dict[str, Metric]:
    """K3: AP, AP50, AP75, APm, APl, AR, AR50, AR75, ARm and ARl."""
    largest, ranges = max(settings.max_detections), settings.area_ranges
    return {
        "AP": Metric("AP", None, ALL_AREAS, largest),
        "AP50": Metric("AP", 0.5, ALL_AREAS, largest),
        "AP75": Metric("AP", 0.75, ALL_AREAS, largest),
        **{f"AP{name}": Metric("AP", None, ranges[name], largest) for name in ranges},
        "AR": Metric("recall", None, ALL_AREAS, largest),
        "AR50": Metric("recall", 0.5, ALL_AREAS, largest),
        "AR75": Metric("recall", 0.75, ALL_AREAS, largest),
        **{f"AR{name}": Metric("recall", None, ranges[name], largest) for name in ranges},
    }


def with_sigmas(settings: Settings, sigmas: Sequence[float]) -> Settings:
    """K4: they are used as given. `oks` refuses a record with another number of points."""
    if not all(0 < sigma < inf for sigma in sigmas):
        raise ValueError(f"the sigmas {sigmas} must be finite and above 0")
    return replace(settings, iou=partial(oks, sigmas=sigmas))


COCO = replace(
    coco.COCO,
    iou=oks,
    max_detections=MAX_DETECTIONS,
    is_always_ignored=is_crowd_or_unlabelled,
    area_ranges=AREA_RANGES,
    detection_area=detection_area,
    metrics=ten_metrics,
)
