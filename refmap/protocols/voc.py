"""PASCAL VOC: voc2007, and voc2010 for 2010 to 2012. Rules V1 to V11 of the specification."""

import math
from collections.abc import Iterator
from functools import partial

from ..dataset import Dataset, Flags
from ..engine import steps
from ..engine.curves import INTERPOLATIONS
from ..engine.ordering import SortKey, by_class, by_image_and_class
from ..engine.pairs import Pairs
from ..engine.protocol import Candidates, Classified, Metric, Protocol, SizeRange
from ..geometry import GIVEN
from ..geometry.boxes import voc_overlap, windows_around_objects
from ..settings import Settings
from .record import Definition, ProtocolRecord, for_each, numbered_rules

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


PREFERENCE = (steps.earlier_detection, steps.higher_overlap, earlier_object)


def needs_only_best(any_protocol: Protocol) -> bool:
    """Whether its numbers depend only on each detection's best object, as they do under V4."""
    own = any_protocol.match, any_protocol.preference, any_protocol.classify
    return own == (match_best_object, PREFERENCE, steps.classify)


def protocol(settings: Settings) -> Protocol:
    assert settings.iou_thresholds and settings.interpolation
    return Protocol(
        settings=settings,
        thresholds=settings.iou_thresholds,
        cap=max(settings.max_detections) if settings.max_detections else None,  # V7
        metrics=(Metric("AP", "precision", ANY_SIZE),),
        select=steps.unchanged,
        curve_groups=by_class,
        ranking=(steps.higher_score,),  # V3: ties stay in file order
        places=steps.places_in_image_and_class,
        match_groups=by_image_and_class,
        passing_overlap=steps.unchanged,
        lowest_overlap=min,
        windows=windows_around_objects,
        overlap=partial(voc_overlap, extra_pixel=1 if settings.coordinates == "pixel" else 0),
        ignored=ignored,
        reusable=is_difficult,
        preference=PREFERENCE,
        match=match_best_object,
        excused=steps.of_another_size,
        classify=steps.classify,
        to_find=steps.counted_objects,
        ranked=Classified.ranked,
        integrate=INTERPOLATIONS[settings.interpolation],
        mean=steps.mean_of_defined,
        report=steps.unchanged,
    )


def review(dataset: Dataset) -> Iterator[str]:
    if count := dataset.objects.is_crowd.sum():
        yield f"VOC has no crowds, so those marked iscrowd ({count}) are treated as difficult"


def record(name: str, interpolation: str, other_years_rules: set[str]) -> ProtocolRecord:
    settings = Settings(
        name, iou_thresholds=(0.5,), interpolation=interpolation, coordinates="pixel"
    )
    boxes, masks = f"voc.{name.upper()}", f"masks.{name.upper()}"
    return ProtocolRecord(
        name=name,
        family="VOC",
        rules=numbered_rules(S=10, V=11, M=4, Q=3) - other_years_rules,
        defaults=for_each(settings, "bbox", "segm", "obb"),
        build=protocol,
        ignore_flag="difficult",
        review=review,
        definition=Definition(
            "voc.evaluate",
            {"bbox": boxes, GIVEN: boxes, "segm": masks, "obb": f"quadrilaterals.{name.upper()}"},
        ),
    )


VOC2007 = record("voc2007", "11-point", {"V10"})
VOC2010 = record("voc2010", "all-point", {"V8", "V9"})
