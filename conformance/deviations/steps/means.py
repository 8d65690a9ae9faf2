"""Curves and their mean, with a switch for each other way of forming them, so that they combine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.engine.curves import FALSE_POSITIVE, Ranked, Terms
from refmap.engine.ordering import Groups
from refmap.engine.protocol import Classified, Protocol, Value

from .edits import reporting_classes


@dataclass(frozen=True)
class Curves:
    is_pooled: bool = False  # all classes share a curve
    batch_size: int | None = None  # images that share a curve

    def __call__(self, dataset: Dataset) -> Groups:
        per_batch = self.per_batch(dataset)
        image_count = max(len(dataset.images.ids), 1)
        batch_size = self.batch_size or image_count

        def curve(image: Integers, category: Integers) -> Integers:
            return image // batch_size * per_batch + (0 if self.is_pooled else category)

        return Groups(
            curve(dataset.objects.image, dataset.objects.category),
            curve(dataset.detections.image, dataset.detections.category),
            -(-image_count // batch_size) * per_batch,
        )

    def per_batch(self, dataset: Dataset) -> int:
        return 1 if self.is_pooled else max(len(dataset.classes.ids), 1)


def curves_of(protocol: Protocol) -> Curves:
    return protocol.curve_groups if isinstance(protocol.curve_groups, Curves) else Curves()


def has_detections(classified: Classified) -> Flags:
    return np.diff(classified.boundaries) > 0


def has_annotations(classified: Classified) -> Flags:
    """Counted or not."""
    return np.bincount(classified.curves.objects, minlength=classified.curves.count) > 0


def every_curve(classified: Classified) -> Flags:
    return np.ones(classified.curves.count, dtype=bool)


@dataclass(frozen=True)
class Mean:
    """The mean over the curves of each batch, and then over the batches."""

    fills: Callable[[Classified], Flags] | None = None  # the undefined curves that enter it
    filler: float = 0.0
    needs_detections: bool = False
    is_weighted: bool = False

    def __call__(self, values: list[Value], classified: Classified) -> Value:
        if any(classified.object_counts) and values.count(None) == len(values):
            return None  # the metric's threshold was not evaluated
        weights = np.array([value is not None for value in values], dtype=float)
        filled = np.array([self.filler if value is None else value for value in values])
        if self.fills:
            weights[self.fills(classified)] = 1
        if self.needs_detections:
            weights *= has_detections(classified)
        if self.is_weighted:
            weights *= classified.object_counts
        if not weights.any():
            return None
        grouping = curves_of(classified.matching.protocol)
        shape = -1, grouping.per_batch(classified.matching.dataset)
        totals = np.where(weights > 0, filled * weights, 0).reshape(shape).sum(axis=1)
        counts = weights.reshape(shape).sum(axis=1)
        return float((totals[counts > 0] / counts[counts > 0]).mean())


def averaging_with(protocol: Protocol, **switches: Any) -> Protocol:
    mean = protocol.mean if isinstance(protocol.mean, Mean) else Mean()
    return replace(protocol, mean=replace(mean, **switches))


def grouping_with(protocol: Protocol, **switches: Any) -> Protocol:
    return replace(averaging_with(protocol), curve_groups=replace(curves_of(protocol), **switches))


def filling(protocol: Protocol, fills: Callable[[Classified], Flags], filler: float) -> Protocol:
    """Curves without objects enter the mean as the filler, and are reported as it."""
    mistaken = averaging_with(protocol, fills=fills, filler=filler)
    return reporting_classes(mistaken, lambda value: filler if value is None else value)


@dataclass(frozen=True, eq=False)
class Reweighted(Ranked):
    plain: Ranked
    weights: Floats  # one a threshold


@lru_cache(maxsize=1)
def in_the_mean(classified: Classified) -> Flags:
    """Threshold × curve: it has a counted object, or a detection that is false there."""
    enters = np.tile(np.array(classified.object_counts) > 0, (len(classified.outcomes), 1))
    threshold, detection = (classified.outcomes == FALSE_POSITIVE).nonzero()
    enters[threshold, classified.curves.detections[detection]] = True
    return enters


def filling_where_false(protocol: Protocol) -> Protocol:
    """A curve may enter the mean at some thresholds only; at the others the rest weigh more."""

    def ranked(classified: Classified, curve: int) -> Ranked:
        enters = in_the_mean(classified)
        weights = enters.any(axis=0).sum() / enters.sum(axis=1, keepdims=True)
        plain = protocol.ranked(classified, curve)
        return Reweighted(plain.outcomes, plain.scores, plain.object_count, plain, weights)

    def integrate(ranked: Ranked) -> Terms:
        assert isinstance(ranked, Reweighted)
        terms = protocol.integrate(ranked.plain)
        return Terms(terms.heights * ranked.weights, terms.divisor)

    filled = filling(
        protocol, lambda classified: np.asarray(in_the_mean(classified).any(axis=0)), 0.0
    )
    return replace(filled, ranked=ranked, integrate=integrate)
