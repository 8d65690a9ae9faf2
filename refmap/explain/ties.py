"""How far the metrics can move under other orders of tied scores.

An order is any ranking that puts higher scores first. It decides the cap, the matching and the
curve alike. Each class and threshold is bounded by its own best and worst ranking, so no order
gives a value outside the range, though an end may be out of reach of any single order.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from ..dataset import Dataset, Flags, Integers
from ..engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE, Outcomes
from ..engine.evaluation import Run, classify_each_size, summarise
from ..engine.matching import by_preference
from ..engine.ordering import SortKey, order_by
from ..engine.pairs import Pairs
from ..engine.protocol import Classified, Matching, Protocol, Value
from ..engine.steps import higher_score, is_within_cap
from ..protocols.coco import lower_image_id
from ..protocols.voc import needs_only_best
from .tie_outcomes import Tie, TiedDetection, TieOutcomes


@dataclass(frozen=True)
class Extreme:
    metrics: dict[str, Value]
    classes: list[Value]  # AP, in the order of the data set's classes


@dataclass(frozen=True)
class TieRange:
    lowest: Extreme
    highest: Extreme
    tied_count: int  # detections that share their class and score with another


@dataclass(frozen=True, eq=False)
class TieRuns:
    """The runs of tied scores that each ranked detection is in."""

    level: Integers  # numbers the runs of one class and score
    tie: Integers  # numbers the runs of one class, score and image
    is_tied: Flags


def tie_range(protocol: Protocol, dataset: Dataset) -> TieRange:
    """Bounds on every metric of one of the reference's protocols, up to rounding."""

    def earliest_places(ranked: Dataset) -> Integers:
        """Keeps every detection that some order brings within the cap."""
        tie = tie_runs_of(ranked).tie
        return protocol.places(ranked)[tie.searchsorted(tie)]

    widened = replace(protocol, ranking=(higher_score, lower_image_id), places=earliest_places)
    classified = classify_each_size(widened, dataset, needs_only_best(widened))
    tie_runs = tie_runs_of(next(iter(classified.values())).matching.dataset)
    if not tie_runs.is_tied.any():
        only = extreme_of([summarise(protocol, classified)], protocol)
        return TieRange(only, only, tied_count=0)

    lowest, highest = [], []
    for size, cap in dict.fromkeys((metric.size, metric.cap) for metric in protocol.metrics):
        metrics = tuple(each for each in protocol.metrics if (each.size, each.cap) == (size, cap))
        part = replace(protocol, metrics=tuple(each._replace(cap=None) for each in metrics))
        worst, best = extreme_outcomes(classified[size], tie_runs, cap or protocol.cap)
        lowest.append(summarise(part, {size: replace(classified[size], outcomes=worst)}))
        highest.append(summarise(part, {size: replace(classified[size], outcomes=best)}))
    return TieRange(
        extreme_of(lowest, protocol), extreme_of(highest, protocol), int(tie_runs.is_tied.sum())
    )


def extreme_of(runs: list[Run], protocol: Protocol) -> Extreme:
    values = {name: value for each in runs for name, value in each.metrics.items()}
    metrics = {metric.name: values[metric.name] for metric in protocol.metrics}
    return Extreme(metrics, runs[0].by_curve["AP"])


def run_numbers(*columns: SortKey) -> Integers:
    """Numbers the runs of rows that agree in every column."""
    starts = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts.cumsum()


def tie_runs_of(ranked: Dataset) -> TieRuns:
    detections = ranked.detections
    level = run_numbers(detections.category, detections.score)
    return TieRuns(level, run_numbers(level, detections.image), np.bincount(level)[level] > 1)


def extreme_outcomes(
    classified: Classified, tie_runs: TieRuns, cap: int | None
) -> tuple[Outcomes, Outcomes]:
    """The worst ranking and the best, each as a table of outcomes."""
    worst = np.where(
        is_within_cap(classified.matching.places, cap), classified.outcomes, np.int8(IGNORED)
    )
    best = worst.copy()
    # A repeat cannot precede the true positive that it repeats, so they move as one.
    run_length = (worst == TRUE_POSITIVE).astype(np.int32)
    for threshold, rows, at_best, at_worst in order_dependent_outcomes(
        classified.matching, tie_runs, cap
    ):
        best[threshold, rows], worst[threshold, rows] = at_best, at_worst
        run_length[threshold, rows] = run_lengths(at_worst)

    tied = tie_runs.is_tied.nonzero()[0]
    level = tie_runs.level[tied]
    for at_worst_row, at_best_row, lengths in zip(worst, best, run_length[:, tied], strict=True):
        false_first = order_within(level, np.where(lengths > 0, len(tied) + 1 - lengths, 0))
        at_worst_row[tied] = at_worst_row[tied[false_first]]
        at_best_row[tied] = at_best_row[
            tied[order_within(level, at_best_row[tied] != TRUE_POSITIVE)]
        ]
    return worst, best


def order_within(level: Integers, key: SortKey) -> Integers:
    """As order_by([level, key]), but quick where the levels are already in order."""
    return order_by([level * (int(key.max()) + 1) + key])


def run_lengths(outcomes: list[int]) -> list[int]:
    """For each true positive and the false ones after it, their count. Otherwise 0."""
    hits = [index for index, outcome in enumerate(outcomes) if outcome == TRUE_POSITIVE]
    lengths = [0] * len(outcomes)
    for start, end in pairwise([*hits, len(hits) + outcomes.count(FALSE_POSITIVE)]):
        lengths[start:end] = [end - start] * (end - start)
    return lengths


def order_dependent_outcomes(
    matching: Matching, tie_runs: TieRuns, cap: int | None
) -> Iterator[tuple[int, list[int], list[int], list[int]]]:
    """For each threshold: the detections whose outcomes an order can change, at best and worst."""
    protocol, dataset = matching.protocol, matching.dataset
    tie_size = np.bincount(tie_runs.tie)[tie_runs.tie]
    room = tie_size if cap is None else np.clip(cap - matching.places, 0, tie_size)
    pairs = matching.pairs.where(room[matching.pairs.detection] > 0)
    is_affected = affected_by_order(
        pairs, tie_runs.tie, straddles_cap=(room > 0) & (room < tie_size)
    )
    if not is_affected.any():
        return

    preferred = preferred_objects(matching, pairs.where(is_affected[pairs.detection]))
    is_excused = protocol.excused(dataset, matching.size)
    outcomes = TieOutcomes(matching.is_ignored.tolist(), protocol.reusable(dataset).tolist())
    rows = is_affected.nonzero()[0]
    group_of = protocol.match_groups(dataset).detections
    rows = rows[order_by([group_of[rows]])]
    groups = [
        [list(tie) for _, tie in groupby(group, tie_runs.tie.__getitem__)]
        for _, group in groupby(rows.tolist(), group_of.__getitem__)
    ]

    def tie_at(least: float, members: list[int]) -> Tie:
        detections = [
            TiedDetection(
                [each for each, overlap in preferred[row] if overlap >= least], is_excused[row]
            )
            for row in members
        ]
        return Tie(detections, min(int(room[members[0]]), len(members)))

    for index, least in enumerate(map(protocol.passing_overlap, protocol.thresholds)):
        for group in groups:
            extremes = outcomes.extremes([tie_at(least, members) for members in group])
            for members, (at_best, at_worst) in zip(group, extremes, strict=True):
                yield index, members, at_best, at_worst


def affected_by_order(pairs: Pairs, tie: Integers, straddles_cap: Flags) -> Flags:
    """Tied detections that want one object or straddle the cap, and all linked to them."""
    by_object = pairs.take(order_by([pairs.object, pairs.detection]))
    claim = run_numbers(by_object.object, tie[by_object.detection])
    is_affected = straddles_cap.copy()
    is_affected[by_object.detection[np.bincount(claim)[claim] > 1]] = True
    while True:
        linked = pairs.detection[np.isin(pairs.object, pairs.object[is_affected[pairs.detection]])]
        if is_affected[linked].all():
            return is_affected
        is_affected[linked] = True


def preferred_objects(matching: Matching, pairs: Pairs) -> dict[int, list[tuple[int, float]]]:
    """For each detection, the objects that it would take and their overlaps, best first."""
    protocol = matching.protocol
    pairs = by_preference(matching.protocol, matching.dataset, pairs, matching.is_ignored)
    # Ask the matcher whether a detection that finds its first choice taken may try another.
    rivals = [(0, 0, 1.0), (1, 0, 1.0), (1, 1, 1.0)]
    tries_again = [1 in protocol.match(rivals, 0.5, [False, each]) for each in (False, True)]
    is_reusable = protocol.reusable(matching.dataset).tolist()
    preferred: dict[int, list[tuple[int, float]]] = defaultdict(list)
    columns = pairs.detection.tolist(), pairs.object.tolist(), pairs.overlap.tolist()
    for detection, candidate, overlap in zip(*columns, strict=True):
        if tries_again[is_reusable[candidate]] or not preferred[detection]:
            preferred[detection].append((candidate, overlap))
    return preferred
