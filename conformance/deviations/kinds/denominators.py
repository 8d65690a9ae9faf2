"""Mistakes in what precision and recall divide by. They are mistakes of integration too."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from refmap.dataset import Integers
from refmap.engine.curves import Ranked
from refmap.engine.protocol import Classified, Protocol

from ..record import Kind, Parameter
from ..steps.raw_curve import RankedWithMisses, reading

denominators = Kind("integration")

NO_EPSILON = "Divide by the count itself; it is never 0 where it is needed."
EPSILON = Parameter((1e-5, 1e-6, 1e-9), (1e-10, 1e-8, 1e-7, 1e-4, 1e-3, 1))


@lru_cache(maxsize=1)
def misses_by_curve(classified: Classified) -> Integers:
    done = classified.matching
    is_missed = np.tile(done.protocol.to_find(done), (len(classified.outcomes), 1))
    is_missed[done.matches.threshold, done.matches.object] = False
    curves = classified.curves
    return np.array(
        [np.bincount(curves.objects[row], minlength=curves.count) for row in is_missed]
    ).T


@denominators(
    "Recall divides by the true positives so far plus the missed objects.",
    "Divide by the number of counted objects, at every rank.",
    "S4",
    hides="repeats-count-as-true",  # recall no longer passes 1
)
def recall_over_true_plus_missed(protocol: Protocol) -> Protocol:
    def ranked(classified: Classified, curve: int) -> Ranked:
        misses = misses_by_curve(classified)[curve].tolist()
        return RankedWithMisses(**vars(protocol.ranked(classified, curve)), misses=misses)

    return replace(reading(protocol), ranked=ranked)


@denominators(
    "About {} is added to the denominators of precision and recall.",
    NO_EPSILON,
    "S4",
    replaces="epsilon",
    parameter=EPSILON,
)
def epsilon_in_precision_and_recall(protocol: Protocol, epsilon: float) -> Protocol:
    return reading(protocol, precision_epsilon=epsilon, recall_epsilon=epsilon)


@denominators(
    "About {} is added to the denominator of precision.",
    NO_EPSILON,
    "S4",
    replaces="epsilon",
    parameter=EPSILON,
)
def epsilon_in_precision(protocol: Protocol, epsilon: float) -> Protocol:
    return reading(protocol, precision_epsilon=epsilon)


@denominators(
    "About {} is added to the denominator of recall.",
    NO_EPSILON,
    "S4",
    replaces="epsilon",
    parameter=EPSILON,
)
def epsilon_in_recall(protocol: Protocol, epsilon: float) -> Protocol:
    return reading(protocol, recall_epsilon=epsilon)
