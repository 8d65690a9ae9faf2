"""Mistakes in what is reported, and under which name."""

from dataclasses import replace

import numpy as np

from refmap.engine.curves import FALSE_POSITIVE, TRUE_POSITIVE, Ranked, Terms
from refmap.engine.protocol import Protocol

from ..record import BOXES, MASKS, Kind, Parameter
from ..steps.edits import reporting_all
from ..steps.means import averaging_with, grouping_with, has_detections

reporting = Kind("reporting")

NAMES = "Check which threshold, size, cap and quantity each name is given."


@reporting(
    "The number is not AP: it is the mean over images of TP / (TP + FP + FN).",
    "Rank the detections of each class by score, and integrate precision over recall.",
    "S4",
    replaces="method envelope tail epsilon classes batches",
)
def not_average_precision(protocol: Protocol) -> Protocol:
    def share_true(ranked: Ranked) -> Terms:
        true, false = (
            (ranked.outcomes == each).sum(axis=1, keepdims=True)
            for each in (TRUE_POSITIVE, FALSE_POSITIVE)
        )
        return Terms(true / (false + np.maximum(true, ranked.object_count)), 1)

    by_image = grouping_with(protocol, is_pooled=True, batch_size=1)
    return replace(averaging_with(by_image, fills=has_detections), integrate=share_true)


def renaming(protocol: Protocol, sources: dict[str, str]) -> Protocol:
    """Each of these names is given the value of another metric."""
    by_name = {metric.name: metric for metric in protocol.metrics}
    metrics = (
        by_name.get(sources.get(metric.name, ""), metric)._replace(name=metric.name)
        for metric in protocol.metrics
    )
    return replace(protocol, metrics=tuple(metrics))


def swapping(protocol: Protocol, *pairs: tuple[str, str]) -> Protocol:
    return renaming(protocol, dict(pairs) | {second: first for first, second in pairs})


@reporting(
    "AP and AP50 are under each other's names.",
    NAMES,
    "S8 C12 L6",
    only_under="C12 L6",
    replaces="names",
)
def ap_and_ap50_swapped(protocol: Protocol) -> Protocol:
    return swapping(protocol, ("AP", "AP50"))


@reporting(
    "AP50 and AP75 are under each other's names.",
    NAMES,
    "S8 C12 L6",
    only_under="C12 L6",
    replaces="names",
)
def ap50_and_ap75_swapped(protocol: Protocol) -> Protocol:
    return swapping(protocol, ("AP50", "AP75"))


@reporting(
    "The values for small and large objects are under each other's names.",
    NAMES,
    "S8 C12 L6",
    only_under="C12 L6",
    iou_types=BOXES | MASKS,
    replaces="names",
)
def small_and_large_swapped(protocol: Protocol) -> Protocol:
    return swapping(protocol, ("APs", "APl"), ("ARs", "ARl"))


@reporting(
    "The values for medium and large objects are under each other's names.",
    NAMES,
    "S8 C12 L6",
    only_under="C12 L6",
    replaces="names",
)
def medium_and_large_swapped(protocol: Protocol) -> Protocol:
    return swapping(protocol, ("APm", "APl"), ("ARm", "ARl"))


@reporting(
    "The AR metrics ignore their own caps: each has the value for the largest.",
    NAMES,
    "S8 C12",
    only_under="C12",
    iou_types=BOXES | MASKS,
    replaces="names",
)
def recall_caps_ignored(protocol: Protocol) -> Protocol:
    return replace(protocol, metrics=tuple(each._replace(cap=None) for each in protocol.metrics))


@reporting(
    "The AR metrics hold AP values.", NAMES, "S8 C12 L6", only_under="C12 L1", replaces="names"
)
def ap_reported_as_ar(protocol: Protocol) -> Protocol:
    metrics = (each._replace(kind="precision") for each in protocol.metrics)
    return replace(protocol, metrics=tuple(metrics))


@reporting(
    "AP75 is read at the threshold {}.",
    NAMES,
    "S8 C12 L6",
    only_under="C12 L6",
    replaces="names",
    parameter=Parameter((0.7, 0.8)),
)
def ap75_at_another_threshold(protocol: Protocol, threshold: float) -> Protocol:
    metrics = (
        each._replace(threshold=threshold) if each.name == "AP75" else each
        for each in protocol.metrics
    )
    return replace(protocol, metrics=tuple(metrics))


@reporting("Values are percentages.", "Return fractions of 1.", "S8", replaces="scale")
def percentages(protocol: Protocol) -> Protocol:
    return reporting_all(protocol, lambda value: value and value * 100)


@reporting(
    "Values are percentages, apart from the −1 for undefined.",
    "Return fractions of 1, and None where no object counts.",
    "S8 S7",
    replaces="scale mark",
)
def percentages_or_minus_one(protocol: Protocol) -> Protocol:
    return reporting_all(protocol, lambda value: -1.0 if value is None else value * 100)


@reporting(
    "Values are rounded to {} decimals.",
    "Return every digit, and round only for display.",
    "S8",
    parameter=Parameter((3,), tuple(range(1, 9))),
)
def values_rounded(protocol: Protocol, decimals: float) -> Protocol:
    return reporting_all(protocol, lambda value: value and round(value, int(decimals)))


@reporting(
    "The output is {}, whatever the input.",
    "Check that the detections reach the matching, and that its result reaches the output.",
    "S8",
    parameter=Parameter((0,)),
)
def constant_output(protocol: Protocol, constant: float) -> Protocol:
    return reporting_all(protocol, lambda value: constant)


@reporting(
    "Every value is undefined, whatever the input.",
    "Check that the objects reach the matching, and that its result reaches the output.",
    "S8",
)
def always_undefined(protocol: Protocol) -> Protocol:
    return reporting_all(protocol, lambda value: None)
