"""Curves and their mean, with a switch for each other way of forming them, so that they combine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from refmap.curves import FALSE, Ranked, Terms
from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.ordering import Groups
from refmap.protocols.record import Judged, Protocol, Value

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


def has_detections(judged: Judged) -> Flags:
    return np.diff(judged.boundaries) > 0


def has_annotations(judged: Judged) -> Flags:
    """Counted or not."""
    return np.bincount(judged.curves.objects, minlength=judged.curves.count) > 0


def every_curve(judged: Judged) -> Flags:
    return np.ones(judged.curves.count, dtype=bool)


@dataclass(frozen=True)
class Mean:
    """The mean over the curves of each batch, and then over the batches."""

    fills: Callable[[Judged], Flags] | None = None  # the undefined curves that enter it
    filler: float = 0.0
    needs_detections: bool = False
    is_weighted: bool = False

    def __call__(self, values: list[Value], judged: Judged) -> Value:
        if any(judged.object_counts) and values.count(None) == len(values):
            return None  # the metric's threshold was not evaluated
        weights = np.array([value is not None for value in values], dtype=float)
        filled = np.array([self.filler if value is None else value for value in values])
        if self.fills:
            weights[self.fills(judged)] = 1
        if self.needs_detections:
            weights *= has_detections(judged)
        if self.is_weighted:
            weights *= judged.object_counts
        if not weights.any():
            return None
        grouping = curves_of(judged.matching.protocol)
        shape = -1, grouping.per_batch(judged.matching.dataset)
        totals = np.where(weights > 0, filled * weights, 0).reshape(shape).sum(axis=1)
        counts = weights.reshape(shape).sum(axis=1)
        return float((totals[counts > 0] / counts[counts > 0]).mean())


def averaging_with(protocol: Protocol, **switches: Any) -> Protocol:
    mean = protocol.mean if isinstance(protocol.mean, Mean) else Mean()
    return replace(protocol, mean=replace(mean, **switches))


def grouping_with(protocol: Protocol, **switches: Any) -> Protocol:
    return replace(averaging_with(protocol), curve_groups=replace(curves_of(protocol), **switches))


def filling(protocol: Protocol, fills: Callable[[Judged], Flags], filler: float) -> Protocol:
    """Curves without objects enter the mean as the filler, and are reported as it."""
    mistaken = averaging_with(protocol, fills=fills, filler=filler)
    return reporting_classes(mistaken, lambda value: filler if value is None else value)


@dataclass(frozen=True, eq=False)
class Reweighted(Ranked):
    plain: Ranked
    weights: Floats  # one a threshold


@lru_cache(maxsize=1)
def in_the_mean(judged: Judged) -> Flags:
    """Threshold × curve: it has a counted object, or a detection that is false there."""
    enters = np.tile(np.array(judged.object_counts) > 0, (len(judged.outcomes), 1))
    threshold, detection = (judged.outcomes == FALSE).nonzero()
    enters[threshold, judged.curves.detections[detection]] = True
    return enters


def filling_where_false(protocol: Protocol) -> Protocol:
    """A curve may enter the mean at some thresholds only; at the others the rest weigh more."""

    def ranked(judged: Judged, curve: int) -> Ranked:
        enters = in_the_mean(judged)
        weights = enters.any(axis=0).sum() / enters.sum(axis=1, keepdims=True)
        plain = protocol.ranked(judged, curve)
        return Reweighted(plain.outcomes, plain.scores, plain.object_count, plain, weights)

    def integrate(ranked: Ranked) -> Terms:
        assert isinstance(ranked, Reweighted)
        terms = protocol.integrate(ranked.plain)
        return Terms(terms.heights * ranked.weights, terms.divisor)

    filled = filling(protocol, lambda judged: np.asarray(in_the_mean(judged).any(axis=0)), 0.0)
    return replace(filled, ranked=ranked, integrate=integrate)
