"""From outcomes to each metric's value for each class."""

from math import fsum

import numpy as np

from .cores import each
from .curves import TRUE_POSITIVE
from .protocol import Classified, Metric, Protocol, SizeRange, Value
from .steps import is_within_cap

OUTCOMES_WORTH_SHARING = 10_000_000

# For each curve, a value for each threshold. S7: None where there is no object to find.
ValuesByCurve = list[list[float] | None]


def values_by_curve(
    protocol: Protocol, classified: dict[SizeRange, Classified]
) -> dict[str, list[Value]]:
    def table(metric: Metric) -> ValuesByCurve:
        if metric.kind == "precision":
            return precision_table(protocol, classified[metric.size])
        return recall_table(classified[metric.size], metric.cap)

    # Metrics that differ only in their thresholds read one table.
    distinct = {(metric.kind, metric.size, metric.cap): metric for metric in protocol.metrics}
    is_long = sum(one.outcomes.size for one in classified.values()) > OUTCOMES_WORTH_SHARING
    tables = dict(zip(distinct, each(table, list(distinct.values()), is_long), strict=True))
    values = {}
    for metric in protocol.metrics:
        chosen = chosen_thresholds(protocol, metric)
        rows = tables[metric.kind, metric.size, metric.cap]
        if metric.frequency:
            rows = of_frequency(rows, metric.frequency, classified[metric.size])
        values[metric.name] = [
            fsum([row[index] for index in chosen]) / len(chosen) if row and chosen else None
            for row in rows
        ]
    return values


def of_frequency(rows: ValuesByCurve, frequency: str, classified: Classified) -> ValuesByCurve:
    """L6: a curve with no object of a class of this frequency has no value."""
    dataset = classified.matching.dataset
    has_it = np.array([each == frequency for each in dataset.classes.frequencies or ()], bool)
    curves = set(classified.curves.objects[has_it[dataset.objects.category]].tolist())
    return [row if curve in curves else None for curve, row in enumerate(rows)]


def chosen_thresholds(protocol: Protocol, metric: Metric) -> list[int]:
    """S6, S10: all of them, or those within 1e-9 of the one that the metric names."""
    return [
        index
        for index, threshold in enumerate(protocol.thresholds)
        if metric.threshold is None or abs(threshold - metric.threshold) <= 1e-9
    ]


def precision_table(protocol: Protocol, classified: Classified) -> ValuesByCurve:
    return [
        protocol.integrate(protocol.ranked(classified, curve)).average_precision.tolist()
        if count
        else None
        for curve, count in enumerate(classified.object_counts)
    ]


def recall_table(classified: Classified, cap: int | None) -> ValuesByCurve:
    """C12: the share of the objects that the detections within the cap find."""
    if not any(classified.object_counts):
        return [None] * classified.curves.count
    is_within = is_within_cap(classified.matching.places, cap)
    curve_of, curve_count = classified.curves.detections, classified.curves.count
    found = [
        np.bincount(curve_of[(outcomes == TRUE_POSITIVE) & is_within], minlength=curve_count)
        for outcomes in classified.outcomes
    ]
    return [
        [found_count / count for found_count in row] if count else None
        for row, count in zip(np.transpose(found).tolist(), classified.object_counts, strict=True)
    ]
