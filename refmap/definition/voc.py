"""PASCAL VOC: rules V1 to V11. `evaluate`, at the end, puts them together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from . import shared
from .coco import keep_max_detections
from .records import Box, Detection, Object, box_of
from .shared import Curve, Interpolation, IoU, Outcome, Progress, Result, Value


@dataclass(frozen=True)
class Settings:
    """What a caller may change. VOC2007 and VOC2010, below, hold the protocols' own values."""

    iou: IoU
    iou_thresholds: Sequence[float]
    passes: Callable[[float, float], bool]
    max_detections: Sequence[int]
    interpolation: Interpolation


def corners(box: Box) -> tuple[float, float, float, float]:
    """V11: the corners are computed first, and every area comes from them."""
    return box.x, box.y, box.x + box.width, box.y + box.height


def box_iou(detection: Detection, obj: Object, extra_pixel: int = 1) -> float:
    """V1: corners name pixels inside the box, so a side is max - min + 1 long."""
    d_x1, d_y1, d_x2, d_y2 = corners(box_of(detection))
    o_x1, o_y1, o_x2, o_y2 = corners(box_of(obj))
    width = min(d_x2, o_x2) - max(d_x1, o_x1) + extra_pixel
    height = min(d_y2, o_y2) - max(d_y1, o_y1) + extra_pixel
    intersection = max(width, 0) * max(height, 0)
    if intersection == 0:
        return 0.0
    detection_area = (d_x2 - d_x1 + extra_pixel) * (d_y2 - d_y1 + extra_pixel)
    object_area = (o_x2 - o_x1 + extra_pixel) * (o_y2 - o_y1 + extra_pixel)
    return intersection / (detection_area + object_area - intersection)


IOU_THRESHOLDS = (0.5,)  # V2


def passes(iou: float, threshold: float) -> bool:
    """V2: an IoU that equals the threshold passes. There is no tolerance."""
    return iou >= threshold


def rank(detections: Iterable[Detection]) -> list[Detection]:
    """V3: equal scores keep their list order, whatever their images."""
    return shared.by_score(detections)


def match(
    ranking: list[Detection], objects: list[Object], threshold: float, settings: Settings
) -> list[Outcome]:
    """V4: a detection has one try, at its best object."""
    objects_in = shared.by_image(objects)
    taken: set[Object] = set()
    outcomes = []
    for detection in ranking:
        best = best_object(detection, objects_in[detection.image], settings.iou)
        if best is None or not settings.passes(settings.iou(detection, best), threshold):
            outcomes.append(Outcome.FALSE_POSITIVE)
        elif is_difficult(best):
            outcomes.append(Outcome.IGNORED)
        elif best not in taken:
            outcomes.append(Outcome.TRUE_POSITIVE)
            taken.add(best)
        else:
            outcomes.append(Outcome.FALSE_POSITIVE)
    return outcomes


def best_object(detection: Detection, objects: list[Object], iou: IoU) -> Object | None:
    """V5: of equal IoUs, the object listed first wins, as max() keeps the first that it meets."""
    return max(objects, key=lambda obj: iou(detection, obj), default=None)


def is_difficult(obj: Object) -> bool:
    """V6: a difficult object is ignored. VOC has no crowds, so a crowd is difficult too."""
    return obj.is_difficult or obj.is_crowd


MAX_DETECTIONS = ()  # V7: there is no limit


def eleven_point_ap(curve: Curve) -> float:
    """V8: the mean of the envelope at 11 recall levels."""
    return shared.mean([shared.envelope(curve, level) for level in RECALL_LEVELS])


RECALL_LEVELS = tuple(i * 0.1 for i in range(11))  # V9: 3 * 0.1 is 0.30000000000000004


def all_point_ap(curve: Curve) -> float:
    """V10: the area under the envelope. Each true positive adds a strip 1/N wide."""
    recalls = [point.recall for point in curve.points if point.outcome is Outcome.TRUE_POSITIVE]
    return sum(shared.envelope(curve, recall) for recall in recalls) / curve.object_count


VOC2007 = Settings(box_iou, IOU_THRESHOLDS, passes, MAX_DETECTIONS, eleven_point_ap)
VOC2010 = replace(VOC2007, interpolation=all_point_ap)


def measure(
    objects: list[Object], detections: list[Detection], named: float | None, settings: Settings
) -> Value:
    """The AP of one class, over all the IoU thresholds unless one is named."""
    object_count = sum(not is_difficult(obj) for obj in objects)
    ranking = rank(detections)
    if settings.max_detections:  # only as a declared variant
        ranking = keep_max_detections(ranking, max(settings.max_detections))
    return shared.mean_over_thresholds(
        lambda threshold: match(ranking, objects, threshold, settings),
        shared.thresholds_for(named, settings.iou_thresholds),
        object_count,
        settings.interpolation,
    )


def evaluate(
    objects: Iterable[Object],
    detections: Iterable[Detection],
    settings: Settings,
    progress: Progress = iter,
) -> Result:
    """The one metric, AP, for each class and as their mean."""
    settings = replace(settings, iou=cache(settings.iou))  # so that a pair is measured only once
    measure_class = partial(measure, settings=settings)
    return shared.mean_over_classes(objects, detections, {"AP": None}, measure_class, progress)
