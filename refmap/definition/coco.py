"""COCO: rules C1 to C13. `evaluate`, at the end, puts them together."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal, NamedTuple

from . import shared
from .records import Detection, Id, Object, box_of
from .shared import Curve, Interpolation, IoU, Outcome, Progress, Result, Value

AreaRange = tuple[float, float]  # the lowest and the highest area


class Metric(NamedTuple):
    """One row of the table in C12."""

    mean_of: Literal["AP", "recall"]
    threshold: float | None  # None: all of them
    area_range: AreaRange
    max_detections: int


@dataclass(frozen=True)
class Settings:
    """What a caller, masks or keypoints may change. COCO, below, holds the values for boxes."""

    iou: IoU
    iou_thresholds: Sequence[float]
    max_detections: Sequence[int]
    is_always_ignored: Callable[[Object], bool]
    area_ranges: Mapping[str, AreaRange]
    object_area: Callable[[Object], float]
    detection_area: Callable[[Detection], float]
    interpolation: Interpolation
    metrics: Callable[["Settings"], dict[str, Metric]]


def box_iou(detection: Detection, obj: Object) -> float:
    """C1: coordinates are continuous, with no extra pixel."""
    d, o = box_of(detection), box_of(obj)
    width = min(d.x + d.width, o.x + o.width) - max(d.x, o.x)
    height = min(d.y + d.height, o.y + o.height) - max(d.y, o.y)
    intersection = max(width, 0) * max(height, 0)
    if intersection == 0:
        return 0.0
    if obj.is_crowd:
        return intersection / d.area  # C8
    return intersection / (d.area + o.area - intersection)


# C2, C3: 0.5, 0.55, ..., 0.95. In doubles, the ninth is 0.8999999999999999.
IOU_THRESHOLDS = (*(i * ((0.95 - 0.5) / 9) + 0.5 for i in range(9)), 0.95)


def passes(iou: float, threshold: float) -> bool:
    """C2, C3: an IoU that equals the threshold passes. No threshold is above 1 - 1e-10."""
    return iou >= min(threshold, 1 - 1e-10)


def rank(detections: Iterable[Detection]) -> list[Detection]:
    """C4: equal scores go by image id, and within an image by list order."""
    return shared.by_score(sorted(detections, key=lambda detection: detection.image))


MAX_DETECTIONS = (1, 10, 100)  # C5


def keep_max_detections(ranking: list[Detection], max_detections: int) -> list[Detection]:
    """C5: of one class's ranking, only the first few detections of each image are kept."""
    seen_in: Counter[Id] = Counter()
    kept = []
    for detection in ranking:
        seen_in[detection.image] += 1
        if seen_in[detection.image] <= max_detections:
            kept.append(detection)
    return kept


def match(
    ranking: list[Detection],
    objects: list[Object],
    threshold: float,
    area_range: AreaRange,
    settings: Settings,
) -> list[Outcome]:
    """C6: a detection takes its best free object, and a counted one if it can."""
    objects_in = shared.by_image(objects)
    taken: set[Object] = set()
    outcomes = []
    for detection in ranking:
        free = [obj for obj in objects_in[detection.image] if obj not in taken or obj.is_crowd]
        candidates = [obj for obj in free if passes(settings.iou(detection, obj), threshold)]
        counted = [obj for obj in candidates if is_counted(obj, area_range, settings)]
        if counted:
            taken.add(best_object(detection, counted, settings.iou))
            outcomes.append(Outcome.TRUE_POSITIVE)
        elif candidates:
            taken.add(best_object(detection, candidates, settings.iou))
            outcomes.append(Outcome.IGNORED)
        elif not is_in_range(settings.detection_area(detection), area_range):
            outcomes.append(Outcome.IGNORED)
        else:
            outcomes.append(Outcome.FALSE_POSITIVE)
    return outcomes


def best_object(detection: Detection, candidates: list[Object], iou: IoU) -> Object:
    """C7: of equal IoUs, the object listed last wins, as max() keeps the first that it meets."""
    return max(reversed(candidates), key=lambda obj: iou(detection, obj))


def is_crowd(obj: Object) -> bool:
    """C8: a crowd is always ignored. It has its own IoU in `box_iou`, and stays free in `match`."""
    return obj.is_crowd


AREA_RANGES = {"s": (0, 32**2), "m": (32**2, 96**2), "l": (96**2, 1e10)}  # C9


def is_in_range(area: float, area_range: AreaRange) -> bool:
    """C9: both ends belong to the range."""
    lowest, highest = area_range
    return lowest <= area <= highest


def object_area(obj: Object) -> float:
    """C9: its `area` field, or else that of its box."""
    return box_of(obj).area if obj.area is None else obj.area


def detection_area(detection: Detection) -> float:
    """C9: that of its box."""
    return box_of(detection).area


def is_counted(obj: Object, area_range: AreaRange, settings: Settings) -> bool:
    """C9: an object outside the area range is ignored, like a crowd."""
    is_inside = is_in_range(settings.object_area(obj), area_range)
    return is_inside and not settings.is_always_ignored(obj)


def hundred_and_one_point_ap(curve: Curve) -> float:
    """C10: the mean of the envelope at 101 recall levels."""
    return shared.mean([shared.envelope(curve, level) for level in RECALL_LEVELS])


RECALL_LEVELS = tuple(i * 0.01 for i in range(101))  # C11: 35 * 0.01 is 0.35000000000000003


def recall(curve: Curve) -> float:
    """C12: the true positives, divided by N."""
    return curve.points[-1].recall if curve.points else 0.0


def twelve_metrics(settings: Settings) -> dict[str, Metric]:
    """C12: AP, AP50, AP75, APs, APm, APl, AR1, AR10, AR100, ARs, ARm and ARl."""
    limits, ranges = sorted(settings.max_detections), settings.area_ranges
    largest = limits[-1]
    return {
        "AP": Metric("AP", None, ALL_AREAS, largest),
        "AP50": Metric("AP", 0.5, ALL_AREAS, largest),
        "AP75": Metric("AP", 0.75, ALL_AREAS, largest),
        **{f"AP{name}": Metric("AP", None, ranges[name], largest) for name in ranges},
        **{f"AR{limit}": Metric("recall", None, ALL_AREAS, limit) for limit in limits},
        **{f"AR{name}": Metric("recall", None, ranges[name], largest) for name in ranges},
    }


ALL_AREAS = (0, 1e10)  # C13

COCO = Settings(
    iou=box_iou,
    iou_thresholds=IOU_THRESHOLDS,
    max_detections=MAX_DETECTIONS,
    is_always_ignored=is_crowd,
    area_ranges=AREA_RANGES,
    object_area=object_area,
    detection_area=detection_area,
    interpolation=hundred_and_one_point_ap,
    metrics=twelve_metrics,
)


def measure(
    objects: list[Object], detections: list[Detection], metric: Metric, settings: Settings
) -> Value:
    """One metric of one class."""
    object_count = sum(is_counted(obj, metric.area_range, settings) for obj in objects)
    ranking = keep_max_detections(rank(detections), metric.max_detections)
    return shared.mean_over_thresholds(
        lambda threshold: match(ranking, objects, threshold, metric.area_range, settings),
        shared.thresholds_for(metric.threshold, settings.iou_thresholds),
        object_count,
        settings.interpolation if metric.mean_of == "AP" else recall,
    )


def evaluate(
    objects: Iterable[Object],
    detections: Iterable[Detection],
    settings: Settings = COCO,
    progress: Progress = iter,
) -> Result:
    """Every metric, for each class and as their mean."""
    settings = replace(settings, iou=cache(settings.iou))  # so that a pair is measured only once
    measure_class = partial(measure, settings=settings)
    metrics = settings.metrics(settings)
    return shared.mean_over_classes(objects, detections, metrics, measure_class, progress)
