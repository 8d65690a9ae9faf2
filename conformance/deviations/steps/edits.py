"""The few ways in which deviations wrap a protocol's steps."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Detections, Flags, Floats, Integers, Objects
from refmap.engine.curves import Outcomes
from refmap.engine.matching import match_pairs
from refmap.engine.ordering import Groups, order_by, places_within
from refmap.engine.pairs import Pairs
from refmap.engine.protocol import Matcher, Matching, Numbers, Preference, Protocol, Value

Records = Objects | Detections

SIDES = {"objects": "objects", "detections": "detections", "records": "objects and detections"}
IMAGE_ORDERS: dict[str, Callable[[Dataset], Integers]] = {
    "by id": lambda dataset: np.arange(len(dataset.images.ids)),
    "as listed": lambda dataset: dataset.images.listed_at.argsort(),
}


def selecting(protocol: Protocol, edit: Callable[[Dataset], Dataset]) -> Protocol:
    """The data are edited before anything else sees them."""
    return replace(protocol, select=lambda dataset: edit(protocol.select(dataset)))


def editing(protocol: Protocol, side: str, edit: Callable[[Dataset, Records], Records]) -> Protocol:
    """Edits the records of one of the SIDES."""

    def edited(dataset: Dataset) -> Dataset:
        names = SIDES[side].split(" and ")
        changed: dict[str, Any] = {name: edit(dataset, getattr(dataset, name)) for name in names}
        return replace(dataset, **changed)

    return selecting(protocol, edited)


def side_of(groups: Groups, dataset: Dataset, rows: Records) -> Integers:
    return groups.objects if rows is dataset.objects else groups.detections


def with_objects(dataset: Dataset, **columns: Any) -> Dataset:
    return replace(dataset, objects=replace(dataset.objects, **columns))


def with_detections(dataset: Dataset, **columns: Any) -> Dataset:
    return replace(dataset, detections=replace(dataset.detections, **columns))


def keeping_objects(protocol: Protocol, is_kept: Callable[[Dataset], Flags]) -> Protocol:
    return selecting(
        protocol, lambda data: replace(data, objects=data.objects.where(is_kept(data)))
    )


def keeping_detections(protocol: Protocol, is_kept: Callable[[Dataset], Flags]) -> Protocol:
    return selecting(
        protocol, lambda data: replace(data, detections=data.detections.where(is_kept(data)))
    )


def without_drops(protocol: Protocol, reason: str, of: str = "detections") -> Protocol:
    kept = (drop for drop in protocol.drops if (drop.reason, drop.of) != (reason, of))
    return replace(protocol, drops=tuple(kept))


def measuring(protocol: Protocol, edit: Callable[[Dataset], Dataset]) -> Protocol:
    """Only the overlaps are measured on edited data."""
    return replace(protocol, overlap=lambda data, *pairs: protocol.overlap(edit(data), *pairs))


def adjusting_overlaps(
    protocol: Protocol, adjust: Callable[[Floats, Dataset, Integers], Floats]
) -> Protocol:
    """`adjust` is given the overlaps, the data, and each pair's object."""

    def overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        return adjust(protocol.overlap(dataset, detections, objects), dataset, objects)

    return replace(protocol, overlap=overlap)


def preferring(protocol: Protocol, old: Preference, *new: Preference) -> Protocol:
    """One sort key of the pairs gives way to others, or to none."""
    keys = (each for key in protocol.preference for each in (new if key is old else [key]))
    return replace(protocol, preference=tuple(keys))


def amending_outcomes(protocol: Protocol, amend: Callable[[Outcomes, Matching], None]) -> Protocol:
    def classify(matching: Matching) -> Outcomes:
        outcomes = protocol.classify(matching)
        amend(outcomes, matching)
        return outcomes

    return replace(protocol, classify=classify)


def matched_by(match: Matcher, matching: Matching) -> Matching:
    """For a matcher that needs more of the run than a protocol's own is given."""
    other = replace(matching, protocol=replace(matching.protocol, match=match))
    return matched_again(other, matching.pairs)


def matched_again(matching: Matching, pairs: Pairs) -> Matching:
    matches = match_pairs(matching.protocol, matching.dataset, pairs, matching.is_ignored)
    return replace(matching, pairs=pairs, matches=matches)


def amending_report(protocol: Protocol, edit: Callable[[Numbers], Numbers]) -> Protocol:
    return replace(protocol, report=lambda numbers: edit(protocol.report(numbers)))


def reporting_classes(protocol: Protocol, edit: Callable[[Value], Value]) -> Protocol:
    def edit_classes(numbers: Numbers) -> Numbers:
        by_curve = {name: list(map(edit, values)) for name, values in numbers.by_curve.items()}
        return Numbers(numbers.metrics, by_curve)

    return amending_report(protocol, edit_classes)


def reporting_all(protocol: Protocol, edit: Callable[[Value], Value]) -> Protocol:
    def edit_metrics(numbers: Numbers) -> Numbers:
        metrics = {name: edit(value) for name, value in numbers.metrics.items()}
        return Numbers(metrics, numbers.by_curve)

    return amending_report(reporting_classes(protocol, edit), edit_metrics)


def order_across_classes(protocol: Protocol, dataset: Dataset) -> Integers:
    """The detections best first, whatever their class."""
    return order_by([*(key(dataset) for key in protocol.ranking), dataset.detections.position])


def inverse(order: Integers) -> Integers:
    """The place of each row in this order."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def places_in_order(group: Integers, order: Integers) -> Integers:
    """The place of each row among those of its group, when the rows are taken in this order."""
    return places_within(group[order])[inverse(order)]


def held_in(number_type: str, values: Floats) -> Floats:
    """As they come back from a narrower type. An integer type wraps around."""
    source = values if number_type.startswith("float") else values.astype(np.int64)
    return source.astype(number_type).astype(np.float64)
