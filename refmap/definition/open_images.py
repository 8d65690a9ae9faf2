"""The Open Images Challenge: rules O1 to O6. `evaluate`, at the end, puts them together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from . import coco, shared, variants, voc
from .records import Detection, Id, ImageLabels, Object, box_of
from .shared import IoU, Outcome, Progress, Result, Value

Entry = Mapping[str, Any]  # of the hierarchy: a LabelName, and perhaps a list called Subcategory


def descendants(entry: Entry) -> set[Id]:
    children = entry.get("Subcategory", [])
    return {name for child in children for name in (child["LabelName"], *descendants(child))}


def lines_of_descent(entry: Entry) -> set[tuple[Id, Id]]:
    """Each (ancestor, descendant) below this entry, which is itself no ancestor."""
    pairs: set[tuple[Id, Id]] = set()
    for child in entry.get("Subcategory", []):
        pairs |= {(child["LabelName"], name) for name in descendants(child)}
        pairs |= lines_of_descent(child)
    return pairs


def expanded(
    objects: Iterable[Object], labels: ImageLabels, hierarchy: Entry
) -> tuple[list[Object], ImageLabels]:
    """O1: boxes and positive labels go up the hierarchy, and negative labels go down."""
    lines = lines_of_descent(hierarchy)

    def and_ancestors(category: Id) -> list[Id]:
        return [category, *(above for above, below in lines if below == category)]

    def and_descendants(category: Id) -> list[Id]:
        return [category, *(below for above, below in lines if above == category)]

    copies = [replace(obj, category=c) for obj in objects for c in and_ancestors(obj.category)]
    return copies, ImageLabels(
        positive={(image, c) for image, own in labels.positive for c in and_ancestors(own)},
        negative={(image, c) for image, own in labels.negative for c in and_descendants(own)},
    )


def of_verified_classes(
    detections: Iterable[Detection], objects: list[Object], labels: ImageLabels
) -> list[Detection]:
    """O2: a class is verified in an image that has an object of it, or a label of either kind."""
    verified = {(obj.image, obj.category) for obj in objects} | labels.positive | labels.negative
    return [each for each in detections if (each.image, each.category) in verified]


def box_iou(detection: Detection, obj: Object) -> float:
    """O3: V1 with no extra pixel. For a group, it is the share of the detection that is inside."""
    if not obj.is_crowd:
        return variants.continuous_iou(detection, obj)
    d_x1, d_y1, d_x2, d_y2 = voc.corners(box_of(detection))
    o_x1, o_y1, o_x2, o_y2 = voc.corners(box_of(obj))
    width, height = min(d_x2, o_x2) - max(d_x1, o_x1), min(d_y2, o_y2) - max(d_y1, o_y1)
    intersection = max(width, 0) * max(height, 0)
    return intersection / ((d_x2 - d_x1) * (d_y2 - d_y1)) if intersection else 0.0


def is_empty(detection: Detection) -> bool:
    """O4: a detection is dropped unless min < max on both axes."""
    x1, y1, x2, y2 = voc.corners(box_of(detection))
    return not (x1 < x2 and y1 < y2)


MAX_DETECTIONS = (10_000,)  # O5


def rank(detections: Iterable[Detection], max_detections: int) -> list[Detection]:
    """O5: equal scores keep their list order, and each image keeps its first 10,000."""
    return coco.keep_max_detections(shared.by_score(detections), max_detections)


def match(
    ranking: list[Detection], objects: list[Object], threshold: float, iou: IoU
) -> list[Outcome]:
    """O6: a detection has one try at its best single object, and then one at its best group."""
    singles_in = shared.by_image(obj for obj in objects if not obj.is_crowd)
    groups_in = shared.by_image(obj for obj in objects if obj.is_crowd)
    taken: set[Object] = set()
    outcomes = []
    for detection in ranking:
        single = voc.best_object(detection, singles_in[detection.image], iou)
        group = voc.best_object(detection, groups_in[detection.image], iou)
        if single and voc.passes(iou(detection, single), threshold) and single not in taken:
            outcomes.append(Outcome.TRUE_POSITIVE)
            taken.add(single)
        elif group and voc.passes(iou(detection, group), threshold):
            outcomes.append(Outcome.IGNORED if group in taken else Outcome.TRUE_POSITIVE)
            taken.add(group)
        else:
            outcomes.append(Outcome.FALSE_POSITIVE)
    return outcomes


OPEN_IMAGES = replace(voc.VOC2010, iou=box_iou, max_detections=MAX_DETECTIONS)


def measure(
    objects: list[Object], detections: list[Detection], named: float | None, settings: voc.Settings
) -> Value:
    """The AP of one class. Every object is counted, and a group counts as one."""
    ranking = rank(detections, max(settings.max_detections))
    return shared.mean_over_thresholds(
        lambda threshold: match(ranking, objects, threshold, settings.iou),
        shared.thresholds_for(named, settings.iou_thresholds),
        len(objects),
        settings.interpolation,
    )


def evaluate(
    objects: Iterable[Object],
    detections: Iterable[Detection],
    labels: ImageLabels,
    settings: voc.Settings = OPEN_IMAGES,
    progress: Progress = iter,
) -> Result:
    """The one metric, AP. If there is a hierarchy, the ground truth must be `expanded` first."""
    settings = replace(settings, iou=cache(settings.iou))  # so that a pair is measured only once
    objects = list(objects)
    detections = [d for d in of_verified_classes(detections, objects, labels) if not is_empty(d)]
    measure_class = partial(measure, settings=settings)
    return shared.mean_over_classes(objects, detections, {"AP": None}, measure_class, progress)
