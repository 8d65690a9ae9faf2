"""PASCAL VOC: voc2007, and voc2010 for 2010 to 2012. Rules V1 to V11 of the specification."""

import math
from dataclasses import replace
from functools import partial

from ..curves import INTERPOLATIONS
from ..dataset import Dataset, Flags
from ..ordering import SortKey, by_class, by_image_and_class
from ..overlap.boxes import voc_overlap, windows_around_objects
from ..overlap.pairs import Pairs
from ..settings import Settings
from . import shared
from .record import Candidates, Judged, Metric, Protocol, SizeRange

VOC2007 = Settings("voc2007", iou_thresholds=(0.5,), interpolation="11-point", coordinates="pixel")
VOC2010 = replace(VOC2007, protocol="voc2010", interpolation="all-point")

ANY_SIZE = SizeRange("all", -math.inf, math.inf)


def is_difficult(dataset: Dataset) -> Flags:
    """V6: a difficult object absorbs any number of detections. VOC has no crowds: they do too."""
    return dataset.objects.is_difficult | dataset.objects.is_crowd


def ignored(dataset: Dataset, size: SizeRange) -> Flags:
    return is_difficult(dataset)


def earlier_object(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    """V5: of equal overlaps, the object listed first wins."""
    return pairs.object


def match_best_object(
    candidates: Candidates, threshold: float, is_reusable: list[bool]
) -> dict[int, int]:
    """V2, V4: a detection has one try, at its best object, and is false if that is taken."""
    matches: dict[int, int] = {}
    is_free = [True] * len(is_reusable)
    has_tried: set[int] = set()
    for detection, candidate, overlap in candidates:
        if overlap >= threshold and detection not in has_tried:
            has_tried.add(detection)
            if is_free[candidate]:
                matches[detection] = candidate
                is_free[candidate] = is_reusable[candidate]
    return matches


def protocol(settings: Settings) -> Protocol:
    assert settings.iou_thresholds and settings.interpolation
    return Protocol(
        settings=settings,
        thresholds=settings.iou_thresholds,
        cap=max(settings.max_detections) if settings.max_detections else None,  # V7
        metrics=(Metric("AP", "precision", ANY_SIZE),),
        select=shared.unchanged,
        curve_groups=by_class,
        ranking=(shared.higher_score,),  # V3: ties stay in file order
        places=shared.places_in_image_and_class,
        match_groups=by_image_and_class,
        passing_overlap=shared.unchanged,
        lowest_overlap=min,
        windows=windows_around_objects,
        overlap=partial(voc_overlap, extra_pixel=1 if settings.coordinates == "pixel" else 0),
        ignored=ignored,
        reusable=is_difficult,
        preference=(shared.earlier_detection, shared.higher_overlap, earlier_object),
        match=match_best_object,
        judge=shared.judge,
        to_find=shared.counted_objects,
        ranked=Judged.ranked,
        integrate=INTERPOLATIONS[settings.interpolation],
        mean=shared.mean_of_defined,
        report=shared.unchanged,
    )
