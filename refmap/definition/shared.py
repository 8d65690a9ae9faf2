"""The rules of every protocol: S2 to S8, and S10."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from math import fsum
from typing import Any, NamedTuple, TypeVar

from .records import Detection, Id, Object

Record = TypeVar("Record", Object, Detection)
Metric = TypeVar("Metric")
Value = float | None  # S7: None is "undefined"


class Outcome(Enum):
    """What matching makes of a detection."""

    TRUE_POSITIVE = "TP"
    FALSE_POSITIVE = "FP"
    IGNORED = "ignored"


class Point(NamedTuple):
    """One rank of a precision-recall curve."""

    outcome: Outcome
    precision: float
    recall: float


class Curve(NamedTuple):
    points: list[Point]
    object_count: int  # N


class Result(NamedTuple):
    """S8: each value is a fraction of 1, and is not rounded."""

    metrics: dict[str, Value]
    classes: dict[Id, dict[str, Value]]  # the same metrics, for each class that has an object


IoU = Callable[[Detection, Object], float]
Interpolation = Callable[[Curve], float]  # from a curve to its AP
Progress = Callable[[list[Any]], Iterable[Any]]  # wraps the list of steps, as tqdm does


def by_class(records: Iterable[Record]) -> defaultdict[Id, list[Record]]:
    """S2: each class is scored by itself."""
    groups = defaultdict(list)
    for record in records:
        groups[record.category].append(record)
    return groups


def by_image(records: Iterable[Record]) -> defaultdict[Id, list[Record]]:
    """S2: a detection can match only an object of its own image."""
    groups = defaultdict(list)
    for record in records:
        groups[record.image].append(record)
    return groups


def by_score(detections: Iterable[Detection]) -> list[Detection]:
    """S3: highest score first. The sort is stable: equal scores stay in the order given."""
    return sorted(detections, key=lambda detection: -detection.score)


def precision_recall_curve(outcomes: Iterable[Outcome], object_count: int) -> Curve:
    """S4: a point for each ranked detection that is not ignored."""
    not_ignored = [outcome for outcome in outcomes if outcome is not Outcome.IGNORED]
    points = []
    true_positives = 0
    for rank, outcome in enumerate(not_ignored, start=1):
        if outcome is Outcome.TRUE_POSITIVE:
            true_positives += 1
        precision = true_positives / rank
        recall = true_positives / object_count
        points.append(Point(outcome, precision, recall))
    return Curve(points, object_count)


def envelope(curve: Curve, recall: float) -> float:
    """S5: the highest precision at this recall or a greater one, and 0 if no rank reaches it."""
    return max((point.precision for point in curve.points if point.recall >= recall), default=0.0)


def mean(values: Sequence[float]) -> float:
    """S6: every mean is a plain one. fsum adds with no rounding on the way."""
    return fsum(values) / len(values)


def mean_of_defined(values: Iterable[Value]) -> Value:
    """S7: an undefined value stays out of a mean, and a mean of nothing is undefined."""
    defined = [value for value in values if value is not None]
    return mean(defined) if defined else None


def mean_over_thresholds(
    outcomes_at: Callable[[float], list[Outcome]],
    thresholds: Sequence[float],
    object_count: int,
    value_of: Callable[[Curve], float],
) -> Value:
    """S6, S7: a class's value is its mean over the IoU thresholds, and undefined if N is 0."""
    if object_count == 0:
        return None
    curves = [precision_recall_curve(outcomes_at(each), object_count) for each in thresholds]
    return mean_of_defined(value_of(curve) for curve in curves)


def mean_over_classes(
    objects: Iterable[Object],
    detections: Iterable[Detection],
    metrics: Mapping[str, Metric],
    measure: Callable[[list[Object], list[Detection], Metric], Value],
    progress: Progress,
) -> Result:
    """S6: each metric is measured for each class, and the classes weigh the same."""
    objects_of, detections_of = by_class(objects), by_class(detections)
    classes: dict[Id, dict[str, Value]] = {category: {} for category in objects_of}
    for category, name in progress([(category, name) for category in classes for name in metrics]):
        value = measure(objects_of[category], detections_of[category], metrics[name])
        classes[category][name] = value
    means = {name: mean_of_defined(each[name] for each in classes.values()) for name in metrics}
    return Result(means, classes)


def thresholds_for(named: float | None, thresholds: Sequence[float]) -> list[float]:
    """S10: a metric uses every IoU threshold, unless it is named after one, as AP50 is."""
    if not all(0 < threshold <= 1 for threshold in thresholds):
        raise ValueError(f"the IoU thresholds {thresholds} must be above 0 and at most 1")
    return [each for each in thresholds if named is None or abs(each - named) <= 1e-9]
