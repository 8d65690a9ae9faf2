"""LVIS: rules L1 to L7, on top of COCO's matching. `evaluate`, at the end, puts them together."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from . import coco, masks, shared, variants
from .records import Detection, Id, ImageLabels, Object
from .shared import Outcome, Progress, Result, Value


class Metric(NamedTuple):
    """One row of the table in L6."""

    of_class: coco.Metric
    frequency: str | None = None  # None: every class


@dataclass(frozen=True)
class Settings(coco.Settings):
    """LVIS and FIXED, below, hold the protocols' own values for boxes."""

    keep_best: Callable[[list[Detection], int], list[Detection]]


MAX_DETECTIONS = (300,)  # L1


def best_of_each_image(detections: list[Detection], max_detections: int) -> list[Detection]:
    """L1: an image keeps its highest scores, over all its classes together."""
    groups = shared.by_image(detections).values()
    kept = {each for group in groups for each in shared.by_score(group)[:max_detections]}
    return [detection for detection in detections if detection in kept]


def without_empty_records(
    objects: list[Object], detections: list[Detection], settings: coco.Settings
) -> tuple[list[Object], list[Detection]]:
    """L2: an object or a detection whose area is not above 0 is dropped."""
    return (
        [obj for obj in objects if settings.object_area(obj) > 0],
        [detection for detection in detections if settings.detection_area(detection) > 0],
    )


def of_verified_classes(
    detections: list[Detection], objects: list[Object], labels: ImageLabels
) -> list[Detection]:
    """L3: a class is verified in an image that has an object of it, or a negative label."""
    verified = {(obj.image, obj.category) for obj in objects} | labels.negative
    return [each for each in detections if (each.image, each.category) in verified]


def excused(detection: Detection, outcome: Outcome, labels: ImageLabels) -> Outcome:
    """L4: where a class is not annotated exhaustively, no detection of it is a false positive."""
    is_not_exhaustive = (detection.image, detection.category) in labels.not_exhaustive
    return Outcome.IGNORED if outcome is Outcome.FALSE_POSITIVE and is_not_exhaustive else outcome


def has_ignore_key(obj: Object) -> bool:
    """L5: such an object is always ignored, and can be taken once."""
    return obj.has_ignore_key


def without_crowd_flag(obj: Object) -> Object:
    """L5: `iscrowd` has no effect."""
    return replace(obj, is_crowd=False)


def ten_metrics(settings: coco.Settings) -> dict[str, coco.Metric]:
    """L6: those of C12, with one limit: AP, AP50, AP75, APs, APm, APl, AR300, ARs, ARm, ARl."""
    return coco.twelve_metrics(replace(settings, max_detections=[max(settings.max_detections)]))


def with_frequencies(metrics: dict[str, coco.Metric]) -> dict[str, Metric]:
    """L6: APr, APc and APf are the AP of the rare, the common and the frequent classes."""
    return {
        **{name: Metric(each) for name, each in metrics.items() if each.mean_of == "AP"},
        **{f"AP{frequency}": Metric(metrics["AP"], frequency) for frequency in "rcf"},
        **{name: Metric(each) for name, each in metrics.items() if each.mean_of == "recall"},
    }


def is_averaged(frequency: str, metric: Metric) -> bool:
    """L6: a metric that is named after a frequency takes only the classes that have it."""
    return metric.frequency in (None, frequency)


def on_top_of(rules: coco.Settings) -> Settings:
    """COCO's settings for boxes or for masks, with L1, L5 and L6."""
    own = replace(
        rules, max_detections=MAX_DETECTIONS, is_always_ignored=has_ignore_key, metrics=ten_metrics
    )
    return Settings(**vars(own), keep_best=best_of_each_image)


LVIS = on_top_of(coco.COCO)
LVIS_MASKS = on_top_of(masks.COCO)


FIXED_MAX_DETECTIONS = (10_000,)  # L7


def best_of_each_class(detections: list[Detection], max_detections: int) -> list[Detection]:
    """L7: in place of L1, a class keeps its highest scores, over all the images together."""
    groups = shared.by_class(detections).values()
    kept = {each for group in groups for each in shared.by_score(group)[:max_detections]}
    return [detection for detection in detections if detection in kept]


def six_metrics(settings: coco.Settings) -> dict[str, coco.Metric]:
    """L7: there is no AR. With APr, APc and APf, that leaves nine metrics."""
    return {name: each for name, each in ten_metrics(settings).items() if each.mean_of == "AP"}


FIXED = replace(
    LVIS, max_detections=FIXED_MAX_DETECTIONS, keep_best=best_of_each_class, metrics=six_metrics
)
# L7: the area of a mask is its count of pixels, even if it has a box.
FIXED_MASKS = replace(
    FIXED, iou=LVIS_MASKS.iou, object_area=masks.object_area, detection_area=variants.mask_area
)


def measure(
    objects: list[Object],
    detections: list[Detection],
    metric: Metric,
    labels: ImageLabels,
    frequencies: Mapping[Id, str],
    settings: coco.Settings,
) -> Value:
    """One metric of one class."""
    if not is_averaged(frequencies[objects[0].category], metric):
        return None
    mean_of, named_threshold, area_range, _ = metric.of_class
    object_count = sum(coco.is_counted(obj, area_range, settings) for obj in objects)
    ranking = coco.rank(detections)

    def outcomes_at(threshold: float) -> list[Outcome]:
        matched = coco.match(ranking, objects, threshold, area_range, settings)
        return [excused(*each, labels) for each in zip(ranking, matched, strict=True)]

    return shared.mean_over_thresholds(
        outcomes_at,
        shared.thresholds_for(named_threshold, settings.iou_thresholds),
        object_count,
        settings.interpolation if mean_of == "AP" else coco.recall,
    )


def evaluate(
    objects: Iterable[Object],
    detections: Iterable[Detection],
    labels: ImageLabels,
    frequencies: Mapping[Id, str],
    settings: Settings = LVIS,
    progress: Progress = iter,
) -> Result:
    """Every metric, for each class and as their mean. Each class's frequency is r, c or f."""
    settings = replace(settings, iou=cache(settings.iou))  # so that a pair is measured only once
    objects = [without_crowd_flag(obj) for obj in objects]
    detections = settings.keep_best(list(detections), max(settings.max_detections))
    objects, detections = without_empty_records(objects, detections, settings)
    detections = of_verified_classes(detections, objects, labels)
    measure_class = partial(measure, labels=labels, frequencies=frequencies, settings=settings)
    metrics = with_frequencies(settings.metrics(settings))
    return shared.mean_over_classes(objects, detections, metrics, measure_class, progress)
