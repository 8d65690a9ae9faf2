"""Finds the candidate pairs, and hands them to a protocol's matcher in order of preference."""

from itertools import chain

import numpy as np

from .dataset import Dataset, Flags, Integers
from .ordering import order_by
from .overlap.pairs import Pairs, nearby_pairs
from .protocols.record import Matches, Protocol
from .protocols.shared import is_within_cap


def candidate_pairs(protocol: Protocol, dataset: Dataset, places: Integers) -> Pairs:
    """S2: the pairs of one image and class that overlap enough for some threshold."""
    lowest = protocol.lowest_overlap(list(map(protocol.passing_overlap, protocol.thresholds)))
    within_cap = is_within_cap(places, protocol.cap).nonzero()[0]
    nearby = nearby_pairs(
        protocol.match_groups(dataset), protocol.windows(dataset, lowest), within_cap
    )
    chunks = []
    for detections, objects in nearby:
        pairs = Pairs(detections, objects, protocol.overlap(dataset, detections, objects))
        chunks.append(pairs.where(pairs.overlap >= lowest))
    return Pairs.joined(chunks)


def is_contested(pairs: Pairs, object_count: int) -> Flags:
    """Pairs whose object is wanted by a detection that has a choice of objects.

    The others share no detection or object with these, and no preference can change their fate.
    """
    has_choice = np.bincount(pairs.detection)[pairs.detection] > 1
    is_one_of_several = np.zeros(object_count, dtype=bool)
    is_one_of_several[pairs.object[has_choice]] = True
    return is_one_of_several[pairs.object]


def match_pairs(protocol: Protocol, dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> Matches:
    """Runs the matcher afresh at each threshold."""
    keys = [key(dataset, pairs, is_ignored) for key in protocol.preference]
    pairs = pairs.take(order_by(keys))
    columns = pairs.detection.tolist(), pairs.object.tolist(), pairs.overlap.tolist()
    is_reusable = protocol.reusable(dataset).tolist()
    found = [
        protocol.match(zip(*columns, strict=True), protocol.passing_overlap(threshold), is_reusable)
        for threshold in protocol.thresholds
    ]
    return Matches(
        threshold=np.arange(len(found)).repeat([len(matches) for matches in found]),
        detection=np.fromiter(chain.from_iterable(found), np.intp),
        object=np.fromiter(chain.from_iterable(map(dict.values, found)), np.intp),
    )
