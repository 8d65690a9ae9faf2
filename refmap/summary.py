"""From outcomes to each metric's value for each class."""

from math import fsum

import numpy as np

from .curves import true_positives
from .protocols.record import Judged, Metric, Protocol, SizeRange, Value
from .protocols.shared import is_within_cap

# For each curve, a value for each threshold. S7: None where there is no object to find.
Table = list[list[float] | None]


def values_by_curve(protocol: Protocol, judged: dict[SizeRange, Judged]) -> dict[str, list[Value]]:
    tables: dict[tuple[str, SizeRange, int | None], Table] = {}
    values = {}
    for metric in protocol.metrics:
        key = metric.kind, metric.size, metric.cap
        if key not in tables:
            tables[key] = (
                precision_table(protocol, judged[metric.size])
                if metric.kind == "precision"
                else recall_table(judged[metric.size], metric.cap)
            )
        chosen = chosen_thresholds(protocol, metric)
        values[metric.name] = [
            fsum([row[index] for index in chosen]) / len(chosen) if row and chosen else None
            for row in tables[key]
        ]
    return values


def chosen_thresholds(protocol: Protocol, metric: Metric) -> list[int]:
    """S6, S10: all of them, or those within 1e-9 of the one that the metric names."""
    return [
        index
        for index, threshold in enumerate(protocol.thresholds)
        if metric.threshold is None or abs(threshold - metric.threshold) <= 1e-9
    ]


def precision_table(protocol: Protocol, judged: Judged) -> Table:
    return [
        protocol.integrate(protocol.ranked(judged, curve)).average_precision.tolist()
        if count
        else None
        for curve, count in enumerate(judged.object_counts)
    ]


def recall_table(judged: Judged, cap: int | None) -> Table:
    """C12: the share of the objects that the detections within the cap find."""
    if not any(judged.object_counts):
        return [None] * judged.curves.count
    threshold_count = len(judged.outcomes)
    threshold, detection = true_positives(judged.outcomes)
    cell = judged.curves.detections[detection] * threshold_count + threshold
    found = np.bincount(
        cell[is_within_cap(judged.matching.places[detection], cap)],
        minlength=judged.curves.count * threshold_count,
    ).reshape(-1, threshold_count)
    return [
        [each / count for each in row] if count else None
        for row, count in zip(found.tolist(), judged.object_counts, strict=True)
    ]
