"""Slips in what is counted for recall, and in the means over classes and thresholds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Integers
from refmap.engine.curves import HUNDRED_AND_ONE_POINTS
from refmap.engine.ordering import by_image_and_class, places_within
from refmap.engine.protocol import Classified, Matching, Metric, Numbers, Protocol, Value

from ..record import Kind, Parameter
from ..steps.edits import IMAGE_ORDERS, Records, editing, inverse, reporting_classes
from ..steps.means import every_curve, filling, has_detections

means = Kind(
    "averaging",
    family="The count of objects is overwritten, a mean leaves values out or has a wrong divisor, "
    "or the classes' APs are under other classes.",
)

MEAN = "Take the plain mean over the classes that have objects, zeros included, and all thresholds."
PART = "@"  # in the name of a metric that is computed only as a part of another


def in_last_image(
    rows: Callable[[Dataset], list[Records]] | None, order: str, done: Matching
) -> Flags:
    """The objects in the last image that has any of these records of their class."""
    data = done.dataset
    place = inverse(IMAGE_ORDERS[order](data))
    last = np.full(len(data.classes.ids), 0 if rows else len(place) - 1)
    for each in rows(data) if rows else ():
        np.maximum.at(last, each.category, place[each.image])
    return np.asarray(place[data.objects.image] == last[data.objects.category])


def first_in_image(done: Matching) -> Flags:
    groups = by_image_and_class(done.dataset).objects
    return np.asarray(places_within(2 * groups + done.is_ignored) == 0)


LAST_IMAGES: dict[str, Callable[[Dataset], list[Records]] | None] = {
    "": None,
    " with an object of the class": lambda data: [data.objects],
    " with a record of the class": lambda data: [data.objects, data.detections],
}
COUNTED: dict[str, Callable[[Matching], Flags]] = {
    "one object in each image": first_in_image,
    **{
        f"only the last image{which} {order}": partial(in_last_image, rows, order)
        for (which, rows), order in product(LAST_IMAGES.items(), IMAGE_ORDERS)
    },
}


def counting(is_counted: Callable[[Matching], Flags], protocol: Protocol) -> Protocol:
    return replace(protocol, to_find=lambda done: protocol.to_find(done) & is_counted(done))


for which, is_counted in COUNTED.items():
    means.add(
        f"recall counts {which}",
        f"Recall's denominator counts {which}.",
        "Add up the counted objects of the class over all images.",
        "S4",
        partial(counting, is_counted),
        kind="integration",
    )


@means(
    "Recall's denominator counts the objects of every class.",
    "Count the objects of each class apart.",
    "S4",
    kind="integration",
)
def recall_counts_every_class(protocol: Protocol) -> Protocol:
    def ranked(classified: Classified, curve: int) -> Any:
        total = sum(classified.object_counts)
        return replace(protocol.ranked(classified, curve), object_count=total)

    return replace(protocol, ranked=ranked)


@means(
    "Recall's denominator counts the objects outside the size range too.",
    "Count only the objects that the size range does not ignore.",
    "C9",
    kind="ignore-rules",
)
def recall_counts_every_size(protocol: Protocol) -> Protocol:
    any_size = protocol.metrics[0].size
    return replace(protocol, to_find=lambda done: ~protocol.ignored(done.dataset, any_size))


@means(
    "Recall's denominator counts only the ignored objects.",
    "Count the objects that are not ignored.",
    "S4",
    kind="ignore-rules",
)
def recall_counts_the_ignored_alone(protocol: Protocol) -> Protocol:
    return replace(protocol, to_find=lambda done: ~protocol.to_find(done))


def mean_of(values: Floats) -> Any:
    """NaN, and no warning, if there are none."""
    return values.sum() / values.size


OVER_CLASSES: dict[str, Callable[[Floats], Any]] = {
    "leaves out those that score 0": lambda values: mean_of(values[values > 0]),
    "leaves out those that score 0, and is 0 if all do": lambda values: (
        values.sum() / max((values > 0).sum(), 1)
    ),
    "is their median": np.median,
    "is their maximum": np.max,
    "is their minimum": np.min,
    "is their sum": np.sum,
    "is the first one's value": lambda values: values[0],
    "is the last one's value": lambda values: values[-1],
    "is the last one's value over their number": lambda values: values[-1] / len(values),
    "leaves out the first": lambda values: mean_of(values[1:]),
    "leaves out the last": lambda values: mean_of(values[:-1]),
    "divides by one too many": lambda values: values.sum() / (len(values) + 1),
    "divides by one too few": lambda values: values.sum() / max(len(values) - 1, 1),
}


def defined(value: Any) -> Value:
    return None if np.isnan(value) else float(value)


def over_classes(reduce: Callable[[Floats], Any], protocol: Protocol) -> Protocol:
    def mean(values: list[Value], classified: Classified) -> Value:
        numbers = np.array([each for each in values if each is not None])
        return defined(reduce(numbers)) if len(numbers) else None

    return replace(protocol, mean=mean)


for how, reduce in OVER_CLASSES.items():
    mistake = f"The mean over classes {how}"
    change = partial(over_classes, reduce)
    means.add(mistake, f"{mistake}.", MEAN, "S6", change, replaces="classes absent batches")


@means(
    "Each class's value is rounded to {} decimals before the mean.",
    "Keep every digit, and round only for display.",
    "S6",
    parameter=Parameter((2, 3, 4, 1)),
)
def classes_rounded_before_mean(protocol: Protocol, decimals: float) -> Protocol:
    def rounded(value: Value) -> Value:
        return value and round(value, int(decimals))

    def mean(values: list[Value], classified: Classified) -> Value:
        return protocol.mean(list(map(rounded, values)), classified)

    return replace(reporting_classes(protocol, rounded), mean=mean)


@means(
    "A class without objects enters the mean as NaN if it has detections, and else as 0.",
    MEAN,
    "S7",
    kind="undefined",
    replaces="absent",
)
def zero_over_zero_recall(protocol: Protocol) -> Protocol:
    as_zero = filling(protocol, every_curve, 0.0)

    def mean(values: list[Value], classified: Classified) -> Value:
        is_nan = has_detections(classified) & (np.array(classified.object_counts) == 0)
        return np.nan if is_nan.any() else as_zero.mean(values, classified)

    return replace(as_zero, mean=mean)


def samples_above_zero(cells: Floats, recalls: Floats, metric: Metric) -> Any:
    if metric.kind == "recall":
        return mean_of(cells[cells > 0])
    reached = HUNDRED_AND_ONE_POINTS.searchsorted(recalls, "right") * (recalls > 0)
    return cells.sum() * len(HUNDRED_AND_ONE_POINTS) / reached.sum()


def over_thresholds(reduce: Callable[[Floats], Any]) -> Callable[[Floats, Floats, Metric], Any]:
    return lambda cells, _, metric: cells.mean() if metric.threshold else reduce(cells.mean(axis=1))


# Each takes a metric's values and the recalls, as threshold × class, and the metric.
OVER_CELLS: dict[str, Callable[[Floats, Floats, Metric], Any]] = {
    "leaves out each class at a threshold where it scores 0": lambda cells, *_: mean_of(
        cells[cells > 0]
    ),
    "is over values that are cut to whole numbers": lambda cells, *_: np.floor(cells).mean(),
    "leaves out each sample of precision that is 0": samples_above_zero,
    "over thresholds is the last one's value": over_thresholds(lambda values: values[-1]),
    "over thresholds is their sum": over_thresholds(np.sum),
    "over thresholds is their median": over_thresholds(np.median),
    "over thresholds leaves out the first": over_thresholds(lambda values: mean_of(values[1:])),
    "over thresholds loses the last but counts it": over_thresholds(
        lambda values: values[:-1].sum() / len(values)
    ),
    "over thresholds divides by one too few": over_thresholds(
        lambda values: values.sum() / max(len(values) - 1, 1)
    ),
}


def over_cells(reduce: Callable[[Floats, Floats, Metric], Any], protocol: Protocol) -> Protocol:
    """Each metric is computed at each threshold too, and its mean is taken from those."""

    def parts(metric: Metric, kind: Any) -> list[Metric]:
        return [
            metric._replace(name=f"{metric.name}{PART}{kind}{each}", kind=kind, threshold=each)
            for each in ([metric.threshold] if metric.threshold else protocol.thresholds)
        ]

    def report(numbers: Numbers) -> Numbers:
        def mean(metric: Metric) -> Value:
            cells, recalls = (
                np.array([numbers.by_curve[each.name] for each in parts(metric, kind)], float)
                for kind in (metric.kind, "recall")
            )
            has_objects = ~np.isnan(cells[0])
            if not has_objects.any():
                return None
            return defined(reduce(cells[:, has_objects], recalls[:, has_objects], metric))

        wanted = [each for each in protocol.metrics if each.name in numbers.metrics]
        by_curve = {each.name: numbers.by_curve[each.name] for each in wanted}
        return protocol.report(Numbers({each.name: mean(each) for each in wanted}, by_curve))

    every = (
        part
        for metric in protocol.metrics
        for kind in dict.fromkeys((metric.kind, "recall"))
        for part in parts(metric, kind)
    )
    return replace(protocol, metrics=(*protocol.metrics, *every), report=report)


for how, reduce_cells in OVER_CELLS.items():
    mistake = f"The mean {how}"
    change = partial(over_cells, reduce_cells)
    details = {"only_under": "C2", "replaces": "classes absent batches names"}
    means.add(mistake, f"{mistake}.", MEAN, "S6", change, **details)


def by_id(dataset: Dataset) -> Integers:
    return np.argsort(np.array(dataset.classes.ids), kind="stable")


def listed(dataset: Dataset) -> Integers:
    return np.arange(len(dataset.classes.ids))


def closed_up(order: Integers, dataset: Dataset) -> Integers:
    objects = dataset.objects
    counted = objects.category[~(objects.is_crowd | objects.is_difficult)]
    return order[np.argsort(np.isin(order, counted, invert=True), kind="stable")]


def slid(by: int, order: Callable[[Dataset], Integers], data: Dataset) -> tuple[Integers, Integers]:
    return np.roll(order(data), by), order(data)


# The order in which the values come, and the order of the classes that they are given to.
Orders = Callable[[Dataset], tuple[Integers, Integers]]
LABELLINGS: dict[str, Orders] = {
    "come by id and are named as listed": lambda data: (by_id(data), listed(data)),
    "come as listed and are named by id": lambda data: (listed(data), by_id(data)),
    "slide up past classes without objects, by id": lambda data: (
        closed_up(by_id(data), data),
        by_id(data),
    ),
    "slide up past classes without objects, as listed": lambda data: (
        closed_up(listed(data), data),
        listed(data),
    ),
    "are under the next class by id": partial(slid, 1, by_id),
    "are under the next class as listed": partial(slid, 1, listed),
    "are under the previous class by id": partial(slid, -1, by_id),
    "are under the previous class as listed": partial(slid, -1, listed),
    "are in reverse order": lambda data: (by_id(data)[::-1], by_id(data)),
}


def relabelling(orders: Orders, protocol: Protocol) -> Protocol:
    def relabelled(dataset: Dataset, rows: Records) -> Records:
        sources, names = orders(dataset)
        return replace(rows, category=names[inverse(sources)][rows.category])

    return editing(protocol, "records", relabelled)


for how, orders in LABELLINGS.items():
    means.add(
        f"class APs {how}",
        f"The classes' APs {how}.",
        "Keep each class's id with its AP, instead of pairing two lists.",
        "S8",
        partial(relabelling, orders),
        kind="reporting",
        replaces="labelling",
    )
