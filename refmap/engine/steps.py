"""The steps that protocols have in common."""

from math import fsum
from typing import TypeVar

import numpy as np

from ..dataset import Dataset, Flags, Floats, Integers
from .curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE, Outcomes
from .ordering import SortKey, by_image_and_class, places_within
from .pairs import Pairs
from .protocol import Classified, Matching, SizeRange, Value

Anything = TypeVar("Anything")


def unchanged(given: Anything) -> Anything:
    """S1, S8: nothing is rounded, clipped, filtered or rescaled, on the way in or out."""
    return given


def higher_score(dataset: Dataset) -> SortKey:
    """S3: the ranking."""
    return -dataset.detections.score


def places_in_image_and_class(dataset: Dataset) -> Integers:
    """C5: a cap counts the detections of one class in one image, best first."""
    return places_within(by_image_and_class(dataset).detections)


def is_within_cap(places: Integers, cap: int | None) -> Flags:
    return np.ones(len(places), dtype=bool) if cap is None else places < cap


def is_outside(area: Floats, size: SizeRange) -> Flags:
    """C9: both bounds belong to the range."""
    return (area < size.lowest) | (area > size.highest)


def of_another_size(dataset: Dataset, size: SizeRange) -> Flags:
    """C9: such a detection is ignored if it takes nothing."""
    return is_outside(dataset.detections.area, size)


def earlier_detection(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    """V4, C6: detections choose in ranked order."""
    return pairs.detection


def higher_overlap(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    return -pairs.overlap


def classify(matching: Matching) -> Outcomes:
    """S4: a match is a true positive, unless its object is ignored; no match is a false positive.

    A detection past the cap (C5), or unmatched and excused (C9, L4), is ignored.
    """
    protocol, matches = matching.protocol, matching.matches
    is_excused = protocol.excused(matching.dataset, matching.size)
    is_excused = is_excused | ~is_within_cap(matching.places, protocol.cap)

    outcomes = np.empty((len(protocol.thresholds), len(is_excused)), dtype=np.int8)
    outcomes[:] = ignored_or(FALSE_POSITIVE, is_excused)
    outcomes[matches.threshold, matches.detection] = ignored_or(TRUE_POSITIVE, matching.is_ignored)[
        matches.object
    ]
    return outcomes


def ignored_or(outcome: int, is_ignored: Flags) -> Outcomes:
    outcomes: Outcomes = is_ignored * np.int8(IGNORED - outcome) + np.int8(outcome)
    return outcomes


def counted_objects(matching: Matching) -> Flags:
    """S4: recall is over the objects that are not ignored."""
    return ~matching.is_ignored


def mean_of_defined(values: list[Value], classified: Classified) -> Value:
    """S6, S7: classes weigh the same, and one with no counted object stays out."""
    defined = [value for value in values if value is not None]
    return fsum(defined) / len(defined) if defined else None
