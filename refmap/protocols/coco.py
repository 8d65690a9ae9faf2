"""COCO. Rules C1 to C13 and K2 to K4 of the specification."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..dataset import Dataset, Flags
from ..engine import steps
from ..engine.curves import INTERPOLATIONS
from ..engine.ordering import SortKey, by_class, by_image_and_class
from ..engine.pairs import Pairs
from ..engine.protocol import Candidates, Classified, Metric, Protocol, SizeRange
from ..geometry import GIVEN
from ..geometry.boxes import coco_overlap, windows_around_objects
from ..settings import Settings
from .record import Definition, ProtocolRecord, for_each, numbered_rules

ALL_SIZES = SizeRange("all", 0.0, 1e10)  # C13

SETTINGS = Settings(
    "coco",
    iou_thresholds=tuple(np.linspace(0.5, 0.95, 10).tolist()),  # C2, C3
    max_detections=(1, 10, 100),  # C5
    interpolation="101-point",  # C10
    coordinates="continuous",  # C1
    size_ranges=(("s", 0.0, 32.0**2), ("m", 32.0**2, 96.0**2), ("l", 96.0**2, 1e10)),  # C9
)

# K4: nose, then the left and right eye, ear, shoulder, elbow, wrist, hip, knee and ankle.
# They are divided here, as in the authority, to give its doubles.
TENFOLD_SIGMAS = (
    *(0.26, 0.25, 0.25, 0.35, 0.35),
    *(0.79, 0.79, 0.72, 0.72, 0.62, 0.62),
    *(1.07, 1.07, 0.87, 0.87, 0.89, 0.89),
)

KEYPOINT_SETTINGS = replace(
    SETTINGS,
    iou_type="keypoints",
    max_detections=(20,),  # K3
    size_ranges=(("m", 32.0**2, 96.0**2), ("l", 96.0**2, 1e10)),  # K3
    sigmas=tuple(sigma / 10 for sigma in TENFOLD_SIGMAS),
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


def keypoint_metrics(sizes: list[SizeRange]) -> tuple[Metric, ...]:
    """K3: with the default settings, the ten. All use the largest cap."""
    precisions = [
        Metric("AP", "precision", ALL_SIZES),
        Metric("AP50", "precision", ALL_SIZES, threshold=0.5),
        Metric("AP75", "precision", ALL_SIZES, threshold=0.75),
        *(Metric(f"AP{size.name}", "precision", size) for size in sizes),
    ]
    recalls = [each._replace(name=f"AR{each.name[2:]}", kind="recall") for each in precisions]
    return (*precisions, *recalls)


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
    return dataset.objects.is_crowd | steps.is_outside(dataset.objects.area, size)


def ignored_or_unlabelled(dataset: Dataset, size: SizeRange) -> Flags:
    """K2: an object with no labelled keypoint is ignored but, unlike a crowd, is used up."""
    from ..geometry.keypoints.overlap import is_unlabelled

    return ignored(dataset, size) | is_unlabelled(dataset)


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
    is_keypoints = settings.iou_type == KEYPOINT_SETTINGS.iou_type
    return Protocol(
        settings=settings,
        thresholds=settings.iou_thresholds,
        cap=max(settings.max_detections),
        metrics=keypoint_metrics(sizes)
        if is_keypoints
        else metrics(settings.max_detections, sizes),
        select=steps.unchanged,
        curve_groups=by_class,
        ranking=(steps.higher_score, lower_image_id),
        places=steps.places_in_image_and_class,
        match_groups=by_image_and_class,
        passing_overlap=passing_overlap,
        lowest_overlap=min,
        windows=windows_around_objects,
        overlap=coco_overlap,
        ignored=ignored_or_unlabelled if is_keypoints else ignored,
        reusable=is_crowd,
        preference=(steps.earlier_detection, counted_first, steps.higher_overlap, later_object),
        match=match_best_free_object,
        excused=steps.of_another_size,
        classify=steps.classify,
        to_find=steps.counted_objects,
        ranked=Classified.ranked,
        integrate=INTERPOLATIONS[settings.interpolation],
        mean=steps.mean_of_defined,
        report=steps.unchanged,
    )


def review(dataset: Dataset) -> Iterator[str]:
    if count := np.count_nonzero(dataset.objects.is_difficult & ~dataset.objects.is_crowd):
        yield f"COCO has no difficult objects, so those marked difficult ({count}) count"


COCO = ProtocolRecord(
    name="coco",
    family="COCO",
    rules=numbered_rules(S=10, C=13, M=4, K=4, Q=3),
    defaults={**for_each(SETTINGS, "bbox", "segm", "obb"), "keypoints": KEYPOINT_SETTINGS},
    build=protocol,
    ignore_flag="iscrowd",
    review=review,
    definition=Definition(
        "coco.evaluate",
        {
            "bbox": "coco.COCO",
            GIVEN: "coco.COCO",
            "segm": "masks.COCO",
            "keypoints": "keypoints.COCO",
            "obb": "quadrilaterals.COCO",
        },
    ),
)
