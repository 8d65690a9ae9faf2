"""From outcomes to each metric's value for each class."""

from math import fsum

import numpy as np

from .cores import each
from .curves import TRUE
from .protocols.record import Judged, Metric, Protocol, SizeRange, Value
from .protocols.shared import is_within_cap

# For each curve, a value for each threshold. S7: None where there is no object to find.
Table = list[list[float] | None]


def values_by_curve(protocol: Protocol, judged: dict[SizeRange, Judged]) -> dict[str, list[Value]]:
    def table(metric: Metric) -> Table:
        if metric.kind == "precision":
            return precision_table(protocol, judged[metric.size])
        return recall_table(judged[metric.size], metric.cap)

    # Metrics that differ only in their thresholds read one table.
    distinct = {(metric.kind, metric.size, metric.cap): metric for metric in protocol.metrics}
    tables = dict(zip(distinct, each(table, list(distinct.values())), strict=True))
    values = {}
    for metric in protocol.metrics:
        chosen = chosen_thresholds(protocol, metric)
        values[metric.name] = [
            fsum([row[index] for index in chosen]) / len(chosen) if row and chosen else None
            for row in tables[metric.kind, metric.size, metric.cap]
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
    is_within = is_within_cap(judged.matching.places, cap)
    curve_of, curve_count = judged.curves.detections, judged.curves.count
    found = [
        np.bincount(curve_of[(outcomes == TRUE) & is_within], minlength=curve_count)
        for outcomes in judged.outcomes
    ]
    return [
        [found_count / count for found_count in row] if count else None
        for row, count in zip(np.transpose(found).tolist(), judged.object_counts, strict=True)
    ]
