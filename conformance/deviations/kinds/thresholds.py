"""Mistakes in which IoU thresholds are used, and in how an overlap is compared with one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.engine.protocol import Protocol
from refmap.protocols import default_settings

from ..parameters import just_above
from ..record import Kind

thresholds = Kind("thresholds")

TEN = default_settings("coco").iou_thresholds or ()
LINSPACE = "Use the ten doubles of numpy.linspace(0.5, 0.95, 10)."


def own_thresholds(protocol: Protocol) -> tuple[float, ...]:
    return default_settings(protocol.settings.protocol).iou_thresholds or ()


def defaulting_to(protocol: Protocol, others: tuple[float, ...]) -> Protocol:
    """Other thresholds stand in for the protocol's own, but not for the caller's."""
    is_default = protocol.thresholds == own_thresholds(protocol)
    return replace(protocol, thresholds=others) if is_default else protocol


def moving(protocol: Protocol, move: Callable[[float], float]) -> Protocol:
    return replace(protocol, passing_overlap=lambda given: move(protocol.passing_overlap(given)))


@thresholds(
    "The thresholds that the caller gives are not used.",
    "Pass the given thresholds on to the matching.",
    "S10",
)
def given_thresholds_ignored(protocol: Protocol) -> Protocol:
    return replace(protocol, thresholds=own_thresholds(protocol))


@thresholds(
    "The thresholds stop at 0.9, as a range that excludes its end does.",
    LINSPACE,
    "C2",
    replaces="thresholds",
)
def last_threshold_left_out(protocol: Protocol) -> Protocol:
    return defaulting_to(protocol, TEN[:-1])


@thresholds(
    "The last threshold is left out, also of those that the caller gives.",
    "Loop over every threshold.",
    "C2",
    replaces="thresholds",
    is_rare=True,
)
def last_given_threshold_left_out(protocol: Protocol) -> Protocol:
    return replace(protocol, thresholds=protocol.thresholds[:-1] or protocol.thresholds)


@thresholds(
    "An eleventh threshold, 1, enters the mean.",
    LINSPACE,
    "C2",
    replaces="thresholds",
)
def threshold_of_one_added(protocol: Protocol) -> Protocol:
    return defaulting_to(protocol, (*TEN, 1.0))


@thresholds(
    "AP is taken at the first threshold, 0.5, alone.",
    "Report the mean over all ten thresholds as AP, and the value at 0.5 as AP50.",
    "C2",
    replaces="thresholds",
)
def first_threshold_alone(protocol: Protocol) -> Protocol:
    first = protocol.thresholds[0]
    headline, *others = protocol.metrics
    return replace(protocol, metrics=(headline._replace(threshold=first), *others))


@thresholds(
    "Only the first threshold, 0.5, is evaluated, for every metric.",
    "Match at each of the ten thresholds, and average over them.",
    "C2",
    replaces="thresholds",
)
def only_first_threshold_evaluated(protocol: Protocol) -> Protocol:
    return replace(protocol, thresholds=protocol.thresholds[:1])


@thresholds(
    "AP is averaged over COCO's ten thresholds.",
    "Use the one threshold 0.5.",
    "V2 D1",
    replaces="thresholds",
)
def coco_thresholds(protocol: Protocol) -> Protocol:
    return defaulting_to(protocol, TEN)


@thresholds(
    "A threshold of 1 needs an IoU of exactly 1, with no room for rounding.",
    "Compare with min(threshold, 1 − 1e-10).",
    "S10",
    tier="convention",
    only_under="C2",
)
def threshold_of_one_exact(protocol: Protocol) -> Protocol:
    return replace(protocol, passing_overlap=float)


@thresholds(
    "The thresholds are the nearest doubles to the decimals, so the ninth is 0.9.",
    LINSPACE,
    "C3",
    tier="convention",
    replaces="threshold-doubles",
)
def decimal_thresholds(protocol: Protocol) -> Protocol:
    return moving(protocol, lambda threshold: round(threshold, 12))


@thresholds(
    "The thresholds come from adding 0.05 again and again, so most lie just above their decimal.",
    LINSPACE,
    "C3",
    tier="convention",
    replaces="threshold-doubles",
)
def stepped_thresholds(protocol: Protocol) -> Protocol:
    stepped = dict(zip(TEN, np.arange(0.5, 1, 0.05).tolist(), strict=True))
    if protocol.settings.iou_thresholds != TEN:
        return protocol
    return moving(protocol, lambda threshold: stepped.get(threshold, threshold))


@thresholds(
    "The thresholds are held in float32, where 0.6 is 0.60000002.",
    "Hold the thresholds in float64.",
    "C3 V11",
    tier="convention",
    latent_under="V11",
    replaces="threshold-doubles",
    only_under="C3",
)
def float32_thresholds(protocol: Protocol) -> Protocol:
    return moving(protocol, lambda threshold: float(np.float32(threshold)))


@thresholds(
    "IoU must exceed the threshold; the protocol accepts equality.",
    "Compare with >=, not >.",
    "C2 V2",
    tier="convention",
    may_be_required=True,  # under VOC, and for masks
    never_under="D1",
    hides="threshold-of-one-exact stepped-thresholds",
)
def strict_threshold(protocol: Protocol) -> Protocol:
    return moving(protocol, just_above)
