"""Finds the candidate pairs, and hands them to a protocol's matcher in order of preference."""

from collections.abc import Sequence, Sized
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..dataset import Dataset, Flags, Integers
from .cores import each
from .ordering import order_by
from .pairs import PAIRS_IN_A_CHUNK, PAIRS_WORTH_SCREENING, Chunk, Pairs, Screened, nearby_pairs
from .protocol import Matches, Protocol
from .steps import is_within_cap

MOST_PAIRS_OF_A_DETECTION = 100  # on average; dense scenes have some tens
TRIES_WORTH_SHARING = 1_000_000  # of a pair at a threshold


def candidate_pairs(
    protocol: Protocol, dataset: Dataset, places: Integers, needs_only_best: bool = False
) -> Pairs:
    """S2: the pairs of one image and class that overlap enough for some threshold.

    If a detection tries only its best object, a pile of boxes need not keep all its pairs.
    """
    lowest = protocol.lowest_overlap(list(map(protocol.passing_overlap, protocol.thresholds)))
    within_cap = is_within_cap(places, protocol.cap).nonzero()[0]
    chunks = nearby_pairs(
        protocol.match_groups(dataset), protocol.windows(dataset, lowest), within_cap
    )

    def measured(chunk: Chunk) -> Pairs:
        detections, objects = chunk.pairs()
        overlap = protocol.overlap
        if isinstance(overlap, Screened) and len(objects) >= PAIRS_WORTH_SCREENING:
            overlap = partial(overlap, lowest=lowest)
        pairs = Pairs(detections, objects, overlap(dataset, detections, objects))
        return pairs.where(pairs.overlap >= lowest)

    nearby = sum(int(chunk.counts.sum()) for chunk in chunks) if needs_only_best else 0
    if nearby <= MOST_PAIRS_OF_A_DETECTION * len(places):
        return Pairs.joined(each(measured, chunks))
    best = measured(chunks[0])
    step = len(places) // PAIRS_IN_A_CHUNK + 8
    for start in range(1, len(chunks), step):
        more = map(measured, chunks[start : start + step])
        best = best_pairs(Pairs.joined([best, *more]), len(places))
    return best


def best_pairs(pairs: Pairs, detection_count: int) -> Pairs:
    """V4, V5: of each detection's, the one with the highest overlap and then the first object."""
    highest = np.zeros(detection_count)
    np.maximum.at(highest, pairs.detection, pairs.overlap)
    pairs = pairs.where(pairs.overlap == highest[pairs.detection])
    first = np.full(detection_count, np.iinfo(np.intp).max)
    np.minimum.at(first, pairs.detection, pairs.object)
    return pairs.where(pairs.object == first[pairs.detection])


def match_each_size(
    protocol: Protocol, dataset: Dataset, pairs: Pairs, ignored: list[Flags]
) -> list[Matches]:
    """A size range changes only which object a detection prefers, so most are matched once."""
    lone, queued, contested = by_rivalry(pairs, len(dataset.objects))
    none_ignored = np.zeros(len(dataset.objects), dtype=bool)
    jobs = [(contested, flags) for flags in ignored if len(contested)] + [(queued, none_ignored)]
    is_long = sum(len(job[0]) for job in jobs) * len(protocol.thresholds) > TRIES_WORTH_SHARING
    *decided, matched = each(lambda job: match_pairs(protocol, dataset, *job), jobs, is_long)
    settled = match_lone_pairs(protocol, lone), matched
    if not decided:
        return [Matches.joined(settled)] * len(ignored)
    return [Matches.joined([*settled, matches]) for matches in decided]


class PairsByRivalry(NamedTuple):
    """The pairs, by how much a matcher has to decide. The three share no detection or object."""

    lone: Pairs  # the detection and the object are in no other pair
    queued: Pairs  # several detections want the object, and none of them has another
    contested: Pairs  # a detection that wants the object has a choice of objects


def by_rivalry(pairs: Pairs, object_count: int) -> PairsByRivalry:
    has_choice = np.bincount(pairs.detection)[pairs.detection] > 1
    is_contested = np.bincount(pairs.object[has_choice], minlength=object_count)[pairs.object] > 0
    has_rival = np.bincount(pairs.object)[pairs.object] > 1
    return PairsByRivalry(
        lone=pairs.where(~is_contested & ~has_rival),
        queued=pairs.where(~is_contested & has_rival),
        contested=pairs.where(is_contested),
    )


def match_lone_pairs(protocol: Protocol, pairs: Pairs) -> Matches:
    """C2, V2: with nothing to decide, a pair matches at each threshold that it reaches.

    The protocol's matcher is not asked, so every matcher must agree with this.
    """
    reaching = [
        (pairs.overlap >= protocol.passing_overlap(threshold)).nonzero()[0]
        for threshold in protocol.thresholds
    ]
    rows = np.concatenate(reaching)
    return Matches(part_numbers(reaching), pairs.detection[rows], pairs.object[rows])


def by_preference(protocol: Protocol, dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> Pairs:
    return pairs.take(order_by([key(dataset, pairs, is_ignored) for key in protocol.preference]))


def match_pairs(protocol: Protocol, dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> Matches:
    """Runs the matcher afresh at each threshold."""
    pairs = by_preference(protocol, dataset, pairs, is_ignored)
    columns = pairs.detection.tolist(), pairs.object.tolist(), pairs.overlap.tolist()
    is_reusable = protocol.reusable(dataset).tolist()
    found = [
        protocol.match(zip(*columns, strict=True), protocol.passing_overlap(threshold), is_reusable)
        for threshold in protocol.thresholds
    ]
    return Matches(
        threshold=part_numbers(found),
        detection=np.fromiter(chain.from_iterable(found), np.intp),
        object=np.fromiter(chain.from_iterable(map(dict.values, found)), np.intp),
    )


def part_numbers(parts: Sequence[Sized]) -> Integers:
    """For the items of each part in turn, the number of that part."""
    return np.arange(len(parts)).repeat([len(part) for part in parts])
