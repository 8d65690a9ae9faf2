"""AP on resamples of the images, with no new matching: a resample is a weight for each image.

A detection's outcome depends on its own image alone. So a copy of the image repeats its outcomes,
and each count along a ranking becomes a sum of weights. Many resamples are summed at once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..dataset import Flags, Floats, Integers
from ..engine.cores import each
from ..engine.curves import IGNORED, INTERPOLATIONS, RECALL_POINTS, TRUE_POSITIVE, Outcomes, Ranked
from ..engine.ordering import order_by, places_within
from ..engine.protocol import Classified, Protocol

Weights = NDArray[np.int32]  # resample × image: how many times the image was drawn
WHOLE = -1  # in place of a copy's number: the rank stands for every copy of its detection
CELLS_AT_ONCE = 2**17  # small enough for the processor's cache


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class's ranks, as far as its last true positive. Each image is an index."""

    outcomes: Outcomes  # threshold × rank
    scores: Floats
    images: Integers
    runs: Integers  # ranks in a row that have one score and one image share a number
    object_images: Integers  # of each counted object


def rankings_of(classified: Classified) -> list[Ranking]:
    """For each class that has a counted object."""
    dataset, protocol = classified.matching.dataset, classified.matching.protocol
    counted = protocol.to_find(classified.matching).nonzero()[0]
    counted = counted[order_by([classified.curves.objects[counted]])]
    images = np.split(dataset.objects.image[counted], np.cumsum(classified.object_counts))
    rankings = []
    for curve in np.flatnonzero(classified.object_counts).tolist():
        ranked = classified.ranked(curve)
        # Ties with the last true positive stay, since their copies may come before its own.
        lowest = ranked.scores[(ranked.outcomes == TRUE_POSITIVE).any(axis=0)].min(initial=np.inf)
        rows = np.flatnonzero((ranked.scores >= lowest) & (ranked.outcomes != IGNORED).any(axis=0))
        scores, start = ranked.scores, classified.boundaries[curve]
        own = dataset.detections.image[start : start + len(scores)]
        runs = np.append(0, (scores[1:] != scores[:-1]) | (own[1:] != own[:-1])).cumsum()
        outcomes = ranked.outcomes[:, rows]
        rankings.append(Ranking(outcomes, scores[rows], own[rows], runs[rows], images[curve]))
    return rankings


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


def padded_places(is_set: Flags) -> Integers:
    """For each row, where it is set. Rows are filled up with the place just past their end."""
    counts = is_set.sum(axis=1)
    places = np.full((len(is_set), counts.max() + 1), is_set.shape[1])
    places[np.arange(places.shape[1]) < counts[:, None]] = is_set.nonzero()[1]
    return places


class WeightedClass:
    """A class's AP at each threshold, as a function of the weights."""

    def __init__(self, ranking: Ranking, protocol: Protocol, most_copies: int) -> None:
        rows, copies = with_ties_written_out(ranking, most_copies)
        self.protocol, self.object_images = protocol, ranking.object_images
        self.outcomes, self.scores = ranking.outcomes[:, rows], ranking.scores[rows]
        self.images = np.append(ranking.images[rows], 0)  # a last place, whose weight is set to 0
        self.single_copies = np.flatnonzero(copies != WHOLE)
        self.copies = copies[self.single_copies]
        self.true_places = padded_places(self.outcomes == TRUE_POSITIVE)
        self.ignored_places = padded_places(self.outcomes == IGNORED)
        width = self.ignored_places.shape[1]
        self.next_ignored = np.array(  # after each true positive, as a place in the flat table
            [
                threshold * width + ignored.searchsorted(true)
                for threshold, (ignored, true) in enumerate(
                    zip(self.ignored_places, self.true_places, strict=True)
                )
            ]
        )

    def average_precisions(self, weights: Weights) -> Floats:
        """Resample × threshold. It is NaN where the resample leaves the class no object (S7)."""
        object_counts = weights.take(self.object_images, axis=1).sum(axis=1)
        rank_weights = weights.take(self.images, axis=1)
        rank_weights[:, self.single_copies] = rank_weights[:, self.single_copies] > self.copies
        rank_weights[:, -1] = 0
        shares = recall_shares(self.protocol)
        integrate = partial(self.under_envelope, shares) if shares else self.by_repeating
        values = integrate(rank_weights, np.maximum(object_counts, 1))
        return np.where(object_counts[:, None] > 0, values, np.nan)

    def under_envelope(self, shares: "Shares", weights: Weights, object_counts: Integers) -> Floats:
        """Each table is resample × threshold × true positive, read at the last copy of each."""
        found = weights.take(self.true_places, axis=1).cumsum(axis=2, dtype=np.int32)
        ranks = weights.cumsum(axis=1, dtype=np.int32).take(self.true_places, axis=1)
        ignored = weights.take(self.ignored_places, axis=1)
        ignored_before = ignored.cumsum(axis=2, dtype=np.int32) - ignored
        ranks -= ignored_before.reshape(len(weights), -1).take(self.next_ignored, axis=1)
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
            for row, count in zip(weights[:, :-1], object_counts.tolist(), strict=True)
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
    tables = weighted.true_places, weighted.ignored_places, weighted.images, weighted.object_images
    step = max(CELLS_AT_ONCE // max(table.size for table in tables), 1)
    return (slice(start, start + step) for start in range(0, resample_count, step))
