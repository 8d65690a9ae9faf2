"""AP on resamples of the images, with no new matching: a resample is a weight for each image.

A detection's outcome depends on its own image alone. So a copy of the image repeats its outcomes,
and each count along a ranking becomes a sum of weights. Many resamples are summed at once.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..dataset import Flags, Floats, Integers
from ..engine.cores import each
from ..engine.curves import IGNORED, INTERPOLATIONS, RECALL_POINTS, TRUE_POSITIVE, Outcomes, Ranked
from ..engine.ordering import order_by, places_within
from ..engine.protocol import Protocol
from .rankings import Limit, Ranking

Weights = NDArray[np.int32]  # resample × image: how many times the image was drawn
WHOLE = -1  # in place of a copy's number: the rank stands for every copy of its detection
CELLS_AT_ONCE = 2**17  # small enough for the processor's cache


def with_ties_written_out(ranking: Ranking, most_copies: int) -> tuple[Integers, Integers]:
    """Ranks, each with the number of the copy that it stands for.

    Two copies of an image with the tied detections a and b rank as a b a b. Weights would give
    a a b b, so such a run is written out once for each copy that any resample may hold.
    """
    run, outcomes = ranking.runs, ranking.outcomes
    differs = (run[1:] == run[:-1]) & (outcomes[:, 1:] != outcomes[:, :-1]).any(axis=0)
    is_mixed = np.isin(run, run[1:][differs])
    rows = np.arange(len(run)).repeat(np.where(is_mixed, most_copies, 1))
    copies = np.where(is_mixed[rows], places_within(rows), WHOLE)
    order = order_by([run[rows], copies])
    return rows[order], copies[order]


def peaks_of(outcomes: Outcomes) -> Integers:
    """For each threshold, the last true positive before each false positive, and the last rank.

    Precision never falls along true positives, whatever their weights, so the envelope needs no
    other rank. Short rows repeat the last rank.
    """
    thresholds, ranks = (outcomes != IGNORED).nonzero()
    is_true = outcomes[thresholds, ranks] == TRUE_POSITIVE
    is_peak = is_true[:-1] & ~is_true[1:]
    counts = np.bincount(thresholds[:-1][is_peak], minlength=len(outcomes))
    peaks = np.full((len(outcomes), counts.max() + 1), outcomes.shape[1] - 1)
    peaks[np.arange(peaks.shape[1]) < counts[:, None]] = ranks[:-1][is_peak]
    return peaks


class Tally:
    """At each threshold, the total weight of some of the ranks, up to and with each peak."""

    def __init__(self, is_chosen: Flags, peaks: Integers) -> None:
        # One running sum goes through all the thresholds. Its first term only stands for "none".
        self.ranks = np.append(0, is_chosen.nonzero()[1])
        so_far = np.append(0, is_chosen.cumsum())
        starts = np.arange(len(is_chosen))[:, None] * is_chosen.shape[1]
        self.before, self.ends = so_far[starts], so_far[starts + peaks + 1]

    def __call__(self, weights: Weights) -> Weights:
        """Resample × threshold × peak."""
        sums = weights.take(self.ranks, axis=1).cumsum(axis=1, dtype=np.int32)
        totals: Weights = sums.take(self.ends, axis=1)
        totals -= sums.take(self.before, axis=1)
        return totals


def copies_within(limit: Limit, weights: Weights) -> Weights:
    """L7: of each rank's detection, how many copies get a place."""
    wanted = weights.take(limit.images[: limit.places.max() + 1], axis=1)
    asked = wanted.cumsum(axis=1, dtype=np.int32).take(limit.places, axis=1)
    turned_away = np.maximum(asked - limit.size, 0)
    kept: Weights = np.maximum(wanted.take(limit.places, axis=1) - turned_away, 0)
    return kept


class WeightedClass:
    """A class's AP at each threshold, as a function of the weights."""

    def __init__(self, ranking: Ranking, protocol: Protocol, most_copies: int) -> None:
        rows, copies = with_ties_written_out(ranking, most_copies)
        self.protocol, self.object_images = protocol, ranking.object_images
        self.outcomes, self.scores = ranking.outcomes[:, rows], ranking.scores[rows]
        self.images = ranking.images[rows]
        self.single_copies = np.flatnonzero(copies != WHOLE)
        self.copies = copies[self.single_copies]
        self.limit, limit = None, ranking.limit
        if limit and (int(limit.places.max(initial=-1)) + 1) * most_copies > limit.size:
            self.limit = limit._replace(places=limit.places[rows])
        self.peaks = peaks_of(self.outcomes)
        self.true = Tally(self.outcomes == TRUE_POSITIVE, self.peaks)
        self.ignored = Tally(self.outcomes == IGNORED, self.peaks)

    def average_precisions(self, weights: Weights) -> Floats:
        """Resample × threshold. It is NaN where the resample leaves the class no object (S7)."""
        object_counts = weights.take(self.object_images, axis=1).sum(axis=1)
        values = np.zeros((len(weights), len(self.outcomes)))
        if len(self.images):  # or there is no true positive
            shares = recall_shares(self.protocol)
            integrate = partial(self.under_envelope, shares) if shares else self.by_repeating
            values = integrate(self.rank_weights(weights), np.maximum(object_counts, 1))
        return np.where(object_counts[:, None] > 0, values, np.nan)

    def rank_weights(self, weights: Weights) -> Weights:
        own = copies_within(self.limit, weights) if self.limit else weights.take(self.images, 1)
        own[:, self.single_copies] = own[:, self.single_copies] > self.copies
        return own

    def under_envelope(self, shares: "Shares", weights: Weights, object_counts: Integers) -> Floats:
        """Each table is resample × threshold × peak, read at the last copy of each."""
        found = self.true(weights)
        ranks = weights.cumsum(axis=1, dtype=np.int32).take(self.peaks, axis=1)
        if len(self.ignored.ranks) > 1:
            ranks -= self.ignored(weights)
        precision = found / np.maximum(ranks, 1, out=ranks)
        # Doubles from 0 up are in the order of their bits, and integers compare much faster.
        backwards = precision.view(np.int64)[..., ::-1]
        np.fmax.accumulate(backwards, axis=2, out=backwards)
        # The area, in level slices: each drop of the envelope, times the recall reached there.
        precision[..., :-1] -= precision[..., 1:]
        area: Floats = np.einsum("rtk,rtk->rt", precision, shares(found, object_counts))
        return area

    def by_repeating(self, weights: Weights, object_counts: Integers) -> Floats:
        """For an interpolation that takes no envelope, the engine gets each resample's ranks."""
        repeated = (
            Ranked(self.outcomes.repeat(row, axis=1), self.scores.repeat(row), count)
            for row, count in zip(weights, object_counts.tolist(), strict=True)
        )
        return np.array([self.protocol.integrate(each).average_precision for each in repeated])


# From counts of true positives, and each resample's N, to the share of the recall axis reached.
Shares = Callable[[Weights, Integers], Floats]


def recall_shares(protocol: Protocol) -> Shares | None:
    """None unless AP is a mean of the envelope."""
    if protocol.integrate is INTERPOLATIONS["all-point"]:
        return lambda found, object_counts: found / object_counts[:, None, None]
    for name, levels in RECALL_POINTS.items():
        if protocol.integrate is INTERPOLATIONS[name]:
            return partial(share_of_levels, levels)
    return None


def share_of_levels(levels: Floats, found: Weights, object_counts: Integers) -> Floats:
    """V9, C11: recall is compared with the levels in doubles, here once for each count."""
    counts, row = np.unique(object_counts, return_inverse=True)
    recalls = np.arange(found[..., -1].max() + 1) / counts[:, None]
    table = levels.searchsorted(recalls, side="right") / len(levels)
    shares: Floats = table.take(found + (row * table.shape[1])[:, None, None])
    return shares


def mean_over_classes(classes: list[WeightedClass], weights: Weights, width: int) -> Floats:
    """S6, S7: resample × threshold, of which there are `width`. NaN where no class has an AP."""
    jobs = [(each, rows) for each in classes for rows in batches(len(weights), each)]
    answers = each(lambda job: job[0].average_precisions(weights[job[1]]), jobs)
    total, count = np.zeros((2, len(weights), width))
    for (_, rows), values in zip(jobs, answers, strict=True):
        is_defined = ~np.isnan(values)
        total[rows] += np.where(is_defined, values, 0)
        count[rows] += is_defined
    means: Floats = np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)
    return means


def batches(resample_count: int, weighted: WeightedClass) -> Iterator[slice]:
    tables = weighted.peaks, weighted.true.ranks, weighted.images, weighted.object_images
    queue = len(weighted.limit.images) if weighted.limit else 0
    step = max(CELLS_AT_ONCE // max(queue, *(table.size for table in tables)), 1)
    return (slice(start, start + step) for start in range(0, resample_count, step))
