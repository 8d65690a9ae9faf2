"""Runs a protocol's steps: select, rank, overlap, match, judge, integrate, average."""

from dataclasses import dataclass, replace

import numpy as np

from .dataset import Dataset
from .matching import candidate_pairs, match_lone_pairs, match_pairs, untangled
from .ordering import order_by
from .protocols.record import Judged, Matches, Matching, Numbers, Protocol, SizeRange, Value
from .summary import values_by_curve


@dataclass(frozen=True, eq=False)
class Run:
    """The numbers, and everything that led to them."""

    protocol: Protocol
    judged: dict[SizeRange, Judged]
    by_curve: dict[str, list[Value]]  # each metric, for each class
    metrics: dict[str, Value]


def run(protocol: Protocol, dataset: Dataset) -> Run:
    return summarise(protocol, judge_each_size(protocol, dataset))


def rank(protocol: Protocol, dataset: Dataset) -> Dataset:
    """Puts the detections in order: curve after curve, and best first within each."""
    keys = [protocol.curve_groups(dataset).detections, *(key(dataset) for key in protocol.ranking)]
    return replace(dataset, detections=dataset.detections.take(order_by(keys)))


def judge_each_size(protocol: Protocol, dataset: Dataset) -> dict[SizeRange, Judged]:
    dataset = rank(protocol, protocol.select(dataset))
    curves = protocol.curve_groups(dataset)
    boundaries = curves.detections.searchsorted(np.arange(curves.count + 1)).tolist()
    places = protocol.places(dataset)
    pairs = candidate_pairs(protocol, dataset, places)

    # A size range changes only which object a detection prefers, so most pairs are matched once.
    lone, queued, contested = untangled(pairs, len(dataset.objects))
    none_ignored = np.zeros(len(dataset.objects), dtype=bool)
    settled = Matches.joined(
        [match_lone_pairs(protocol, lone), match_pairs(protocol, dataset, queued, none_ignored)]
    )

    judged = {}
    for size in dict.fromkeys(metric.size for metric in protocol.metrics):
        is_ignored = protocol.ignored(dataset, size)
        matches = settled
        if len(contested):
            matches = Matches.joined(
                [settled, match_pairs(protocol, dataset, contested, is_ignored)]
            )
        matching = Matching(protocol, dataset, places, pairs, size, is_ignored, matches)
        to_find = curves.objects[protocol.to_find(matching)]
        object_counts = np.bincount(to_find, minlength=curves.count).tolist()
        judged[size] = Judged(matching, protocol.judge(matching), curves, boundaries, object_counts)
    return judged


def summarise(protocol: Protocol, judged: dict[SizeRange, Judged]) -> Run:
    values = values_by_curve(protocol, judged)
    metrics = {
        metric.name: protocol.mean(values[metric.name], judged[metric.size])
        for metric in protocol.metrics
    }
    reported = protocol.report(Numbers(metrics, values))
    return Run(protocol, judged, reported.by_curve, reported.metrics)
