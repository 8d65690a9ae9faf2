"""COCO. Rules C1 to C13 of the specification."""

import numpy as np

from ..curves import INTERPOLATIONS
from ..dataset import Dataset, Flags
from ..ordering import SortKey, by_class, by_image_and_class
from ..overlap.boxes import coco_overlap, windows_around_objects
from ..overlap.pairs import Pairs
from ..settings import Settings
from . import shared
from .record import Candidates, Judged, Metric, Protocol, SizeRange

ALL_SIZES = SizeRange("all", 0.0, 1e10)  # C13

COCO = Settings(
    "coco",
    iou_thresholds=tuple(np.linspace(0.5, 0.95, 10).tolist()),  # C2, C3
    max_detections=(1, 10, 100),  # C5
    interpolation="101-point",  # C10
    coordinates="continuous",  # C1
    size_ranges=(("s", 0.0, 32.0**2), ("m", 32.0**2, 96.0**2), ("l", 96.0**2, 1e10)),  # C9
)


def metrics(caps: tuple[int, ...], sizes: list[SizeRange]) -> tuple[Metric, ...]:
    """C12: with the default settings, the twelve."""
    return (
        Metric("AP", "precision", ALL_SIZES),
        Metric("AP50", "precision", ALL_SIZES, threshold=0.5),
        Metric("AP75", "precision", ALL_SIZES, threshold=0.75),
        *(Metric(f"AP{size.name}", "precision", size) for size in sizes),
        *(Metric(f"AR{cap}", "recall", ALL_SIZES, cap=cap) for cap in caps[:-1]),
        Metric(f"AR{caps[-1]}", "recall", ALL_SIZES),
        *(Metric(f"AR{size.name}", "recall", size) for size in sizes),
    )


def lower_image_id(dataset: Dataset) -> SortKey:
    """C4: tied scores go by image id, and then stay in file order."""
    return dataset.detections.image


def passing_overlap(threshold: float) -> float:
    """S10: a threshold of 1 leaves room for rounding."""
    return min(threshold, 1 - 1e-10)


def is_crowd(dataset: Dataset) -> Flags:
    """C8: a crowd absorbs any number of detections."""
    return dataset.objects.is_crowd


def ignored(dataset: Dataset, size: SizeRange) -> Flags:
    """C8, C9: crowds, and objects of another size."""
    return dataset.objects.is_crowd | shared.is_outside(dataset.objects.area, size)


def counted_first(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    """C6: an ignored object is taken only if no counted one will do."""
    return is_ignored[pairs.object]


def later_object(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    """C7: of equal overlaps, the object listed last wins."""
    return -pairs.object


def match_best_free_object(
    candidates: Candidates, threshold: float, is_reusable: list[bool]
) -> dict[int, int]:
    """C2, C6: a detection takes the object that it most prefers among those still free."""
    matches: dict[int, int] = {}
    is_free = [True] * len(is_reusable)
    for detection, candidate, overlap in candidates:
        if overlap >= threshold and is_free[candidate] and detection not in matches:
            matches[detection] = candidate
            is_free[candidate] = is_reusable[candidate]
    return matches


def protocol(settings: Settings) -> Protocol:
    assert settings.iou_thresholds and settings.max_detections
    assert settings.interpolation and settings.size_ranges
    sizes = [SizeRange(*size) for size in settings.size_ranges]
    return Protocol(
        settings=settings,
        thresholds=settings.iou_thresholds,
        cap=max(settings.max_detections),
        metrics=metrics(settings.max_detections, sizes),
        select=shared.unchanged,
        curve_groups=by_class,
        ranking=(shared.higher_score, lower_image_id),
        places=shared.places_in_image_and_class,
        match_groups=by_image_and_class,
        passing_overlap=passing_overlap,
        lowest_overlap=min,
        windows=windows_around_objects,
        overlap=coco_overlap,
        ignored=ignored,
        reusable=is_crowd,
        preference=(shared.earlier_detection, counted_first, shared.higher_overlap, later_object),
        match=match_best_free_object,
        judge=shared.judge,
        to_find=shared.counted_objects,
        ranked=Judged.ranked,
        integrate=INTERPOLATIONS[settings.interpolation],
        mean=shared.mean_of_defined,
        report=shared.unchanged,
    )
