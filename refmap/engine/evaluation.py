"""Runs a protocol's steps: select, drop, rank, overlap, match, classify, integrate, average."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..dataset import Dataset
from .matching import candidate_pairs, match_each_size
from .ordering import order_by
from .protocol import Classified, Drop, Matching, Numbers, Protocol, SizeRange, Value
from .summary import values_by_curve


@dataclass(frozen=True, eq=False)
class Run:
    """The numbers, and everything that led to them."""

    protocol: Protocol
    classified: dict[SizeRange, Classified]
    by_curve: dict[str, list[Value]]  # each metric, for each class
    metrics: dict[str, Value]


def run(protocol: Protocol, dataset: Dataset, needs_only_best: bool = False) -> Run:
    return summarise(protocol, classify_each_size(protocol, dataset, needs_only_best))


def selected(protocol: Protocol, dataset: Dataset) -> Dataset:
    """The records that are scored."""
    return reduce(without, protocol.drops, protocol.select(dataset))


def without(dataset: Dataset, drop: Drop) -> Dataset:
    is_dropped = drop.is_dropped(dataset)
    if not is_dropped.any():
        return dataset
    return replace(dataset, **{drop.of: getattr(dataset, drop.of).where(~is_dropped)})


def rank(protocol: Protocol, dataset: Dataset) -> Dataset:
    """Puts the detections in order: curve after curve, and best first within each."""
    keys = [protocol.curve_groups(dataset).detections, *(key(dataset) for key in protocol.ranking)]
    return replace(dataset, detections=dataset.detections.take(order_by(keys)))


def classify_each_size(
    protocol: Protocol, dataset: Dataset, needs_only_best: bool = False
) -> dict[SizeRange, Classified]:
    dataset = rank(protocol, selected(protocol, dataset))
    places = protocol.places(dataset)
    pairs = candidate_pairs(protocol, dataset, places, needs_only_best)
    sizes = dict.fromkeys(metric.size for metric in protocol.metrics)
    ignored = [protocol.ignored(dataset, size) for size in sizes]
    matched = match_each_size(protocol, dataset, pairs, ignored)
    return {
        size: classify(Matching(protocol, dataset, places, pairs, size, is_ignored, matches))
        for size, is_ignored, matches in zip(sizes, ignored, matched, strict=True)
    }


def classify(matching: Matching) -> Classified:
    """Each detection's outcome, and each curve's detections and number of objects."""
    protocol = matching.protocol
    curves = protocol.curve_groups(matching.dataset)
    boundaries = curves.detections.searchsorted(np.arange(curves.count + 1))
    counts = np.bincount(curves.objects[protocol.to_find(matching)], minlength=curves.count)
    return Classified(
        matching, protocol.classify(matching), curves, boundaries.tolist(), counts.tolist()
    )


def summarise(protocol: Protocol, classified: dict[SizeRange, Classified]) -> Run:
    values = values_by_curve(protocol, classified)
    metrics = {
        metric.name: protocol.mean(values[metric.name], classified[metric.size])
        for metric in protocol.metrics
    }
    reported = protocol.report(Numbers(metrics, values))
    return Run(protocol, classified, reported.by_curve, reported.metrics)
