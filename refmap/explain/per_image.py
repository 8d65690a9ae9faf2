"""A score for each image, with its classes pooled. It finds bad images; it is not mAP."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

import numpy as np
from msgspec import Struct

from ..engine.curves import FALSE_POSITIVE, TRUE_POSITIVE, all_point, trace
from ..engine.evaluation import run
from ..engine.ordering import by_image
from ..engine.protocol import Metric, Value
from ..protocols.voc import needs_only_best
from .confidence import checked_confidence, ratio
from .focus import Focus
from .outcomes import measured_pairs

NOT_MAP = (
    "This is not mAP: each image is scored alone with its classes pooled, "
    "so scores are never ranked across images."
)


class ImageScore(Struct, frozen=True):
    image: str
    objects: int  # that count
    true: int
    false: int
    pooled_ap: Value  # all-point; None if no object counts
    highest_recall: Value
    highest_precision: Value  # None if no detection counts
    highest_overlap: Value  # of any detection with any object; None if either is lacking


class PerImageReport(Struct, frozen=True):
    """Each mean is over the images that have that value."""

    note: str
    iou: float
    size: str
    confidence: float | None
    highest_ap: Value
    mean_ap: Value
    mean_highest_recall: Value
    mean_highest_precision: Value
    mean_highest_overlap: Value
    images: tuple[ImageScore, ...]  # worst first


def per_image_report(focus: Focus, confidence: float | None) -> PerImageReport:
    dataset, size = focus.dataset, focus.classified.matching.size
    kept = dataset.detections.take(dataset.detections.position.argsort())
    if confidence is not None:
        kept = kept.where(kept.score >= checked_confidence(confidence))
    pooling = replace(
        focus.protocol,
        thresholds=(focus.threshold,),
        metrics=(Metric("AP", "precision", size),),
        curve_groups=by_image,
        integrate=all_point,
    )
    pooled = run(pooling, replace(dataset, detections=kept), needs_only_best(pooling))
    images = image_scores(Focus(pooled.classified[size], 0), pooled.by_curve["AP"])
    images.sort(key=badness)
    return PerImageReport(
        NOT_MAP,
        focus.threshold,
        focus.size,
        confidence,
        highest_ap=max(defined(each.pooled_ap for each in images), default=None),
        mean_ap=pooled.metrics["AP"],
        mean_highest_recall=mean(each.highest_recall for each in images),
        mean_highest_precision=mean(each.highest_precision for each in images),
        mean_highest_overlap=mean(each.highest_overlap for each in images),
        images=tuple(images),
    )


def image_scores(pooled: Focus, average_precisions: list[Value]) -> list[ImageScore]:
    dataset = pooled.dataset
    overlaps = np.full(len(dataset.images.ids), -np.inf)
    for pairs in measured_pairs(pooled, by_image(dataset), np.arange(len(dataset.detections))):
        np.maximum.at(overlaps, dataset.objects.image[pairs.object], pairs.overlap)
    scores = []
    for image, (name, overlap) in enumerate(zip(dataset.images.names, overlaps, strict=True)):
        ranked = pooled.classified.ranked(image)
        true, false = (
            int((ranked.outcomes == TRUE_POSITIVE).sum()),
            int((ranked.outcomes == FALSE_POSITIVE).sum()),
        )
        scores.append(
            ImageScore(
                name,
                ranked.object_count,
                true,
                false,
                pooled_ap=average_precisions[image],
                highest_recall=ratio(true, ranked.object_count),
                highest_precision=float(trace(ranked).precision.max()) if true + false else None,
                highest_overlap=float(overlap) if overlap >= 0 else None,
            )
        )
    return scores


def badness(score: ImageScore) -> tuple[bool, float, int]:
    """Lowest AP first, then most errors. Images with nothing to find come last."""
    errors = score.objects - score.true + score.false
    return score.pooled_ap is None, score.pooled_ap or 0.0, -errors


def defined(values: Iterable[Value]) -> list[float]:
    return [value for value in values if value is not None]


def mean(values: Iterable[Value]) -> Value:
    known = defined(values)
    return fmean(known) if known else None
