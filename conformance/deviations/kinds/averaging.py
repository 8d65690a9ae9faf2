"""Mistakes in what AP is averaged over."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from refmap.dataset import Dataset, Identifier
from refmap.engine.protocol import Classified, Protocol, Value

from ..record import Change, Kind, Parameter
from ..steps.edits import keeping_detections, keeping_objects
from ..steps.means import (
    averaging_with,
    every_curve,
    filling,
    filling_where_false,
    grouping_with,
    has_annotations,
    has_detections,
)

averaging = Kind("averaging")

LEAVE_OUT = "Leave a class with no counted object out of the mean."
ONE_CURVE = "Make one curve for each class, over all images, and average over the classes."
EVERY_CLASS = "Score every listed class: no id stands for the background."


@averaging("Classes without objects enter the mean as 0.", LEAVE_OUT, "S7 S6", replaces="absent")
def classes_without_objects_as_zero(protocol: Protocol) -> Protocol:
    return filling(protocol, every_curve, 0.0)


@averaging(
    "Classes with detections but no objects enter the mean as 0.",
    LEAVE_OUT,
    "S7 S6",
    replaces="absent",
)
def detected_classes_without_objects_as_zero(protocol: Protocol) -> Protocol:
    return filling(protocol, has_detections, 0.0)


@averaging(
    "Classes with a false detection but no counted object enter the mean as 0.",
    LEAVE_OUT,
    "S7 S6",
    replaces="absent",
)
def falsely_detected_classes_as_zero(protocol: Protocol) -> Protocol:
    return filling_where_false(protocol)


@averaging(
    "Classes whose objects are all ignored enter the mean as 0.",
    LEAVE_OUT,
    "S7 S6",
    replaces="absent",
)
def classes_of_ignored_objects_as_zero(protocol: Protocol) -> Protocol:
    return filling(protocol, has_annotations, 0.0)


@averaging(
    "Classes seen in either file enter the mean as 0 when they have no counted object.",
    LEAVE_OUT,
    "S7 S6",
    replaces="absent",
)
def seen_classes_without_objects_as_zero(protocol: Protocol) -> Protocol:
    return filling(
        protocol, lambda classified: has_annotations(classified) | has_detections(classified), 0.0
    )


def unless_none(change: Change, protocol: Protocol) -> Protocol:
    mistaken = change(protocol)

    def mean(values: list[Value], classified: Classified) -> Value:
        return mistaken.mean(values, classified) if any(classified.object_counts) else None

    return replace(mistaken, mean=mean)


for plain in list(averaging.deviations):
    averaging.add(
        f"{plain.name} beside others",
        plain.mistake.removesuffix(".") + ", if any class has objects.",
        LEAVE_OUT,
        "S7 S6",
        partial(unless_none, plain.change),
        replaces="absent classes batches",
        is_rare=True,
    )


@averaging(
    "Classes without detections are left out of the mean.",
    "Count a class that has objects but no detections as 0.",
    "S6",
)
def classes_without_detections_skipped(protocol: Protocol) -> Protocol:
    return averaging_with(protocol, needs_detections=True)


@averaging(
    "Classes are weighted by their number of objects.",
    "Give every class the same weight.",
    "S6",
    replaces="classes",
)
def weighted_by_objects(protocol: Protocol) -> Protocol:
    return averaging_with(protocol, is_weighted=True)


@averaging("All classes are pooled into one curve.", ONE_CURVE, "S6", replaces="classes")
def classes_pooled(protocol: Protocol) -> Protocol:
    return grouping_with(protocol, is_pooled=True)


@averaging(
    "AP is averaged over images, so scores are never ranked across images.",
    ONE_CURVE,
    "S3 S6",
    replaces="batches",
)
def mean_over_images(protocol: Protocol) -> Protocol:
    return grouping_with(protocol, batch_size=1)


@averaging(
    "AP is averaged over batches of {} images.",
    ONE_CURVE,
    "S3 S6",
    replaces="batches",
    parameter=Parameter((2, 4, 8, 16, 32), (*range(3, 65), 100, 128, 200, 256, 500, 512, 1000)),
)
def mean_over_batches(protocol: Protocol, size: float) -> Protocol:
    return grouping_with(protocol, batch_size=int(size))


def dropping_class(protocol: Protocol, choose: Callable[[Dataset], Identifier | None]) -> Protocol:
    def index(dataset: Dataset) -> int:
        chosen, ids = choose(dataset), dataset.classes.ids
        return ids.index(chosen) if chosen in ids else -1

    protocol = keeping_objects(protocol, lambda data: data.objects.category != index(data))
    return keeping_detections(protocol, lambda data: data.detections.category != index(data))


def ascending_ids(dataset: Dataset) -> list[Identifier]:
    return sorted(dataset.classes.ids, key=lambda each: (isinstance(each, str), each))


@averaging(
    "The class of lowest id is dropped as background.", EVERY_CLASS, "S2 S9", replaces="background"
)
def lowest_class_dropped(protocol: Protocol) -> Protocol:
    return dropping_class(protocol, lambda dataset: next(iter(ascending_ids(dataset)), None))


@averaging(
    "The class listed first is dropped as background.", EVERY_CLASS, "S2 S9", replaces="background"
)
def first_class_dropped(protocol: Protocol) -> Protocol:
    return dropping_class(protocol, lambda dataset: next(iter(dataset.classes.ids), None))


@averaging("The class of highest id is dropped.", EVERY_CLASS, "S2 S9", replaces="background")
def highest_class_dropped(protocol: Protocol) -> Protocol:
    return dropping_class(protocol, lambda dataset: next(reversed(ascending_ids(dataset)), None))


@averaging(
    "The class with id 0 is dropped as background.", EVERY_CLASS, "S2 S9", replaces="background"
)
def class_zero_dropped(protocol: Protocol) -> Protocol:
    return dropping_class(protocol, lambda dataset: 0)
