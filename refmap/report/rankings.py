"""What a resample needs of one run: each class's outcomes, with the image behind each."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..api import Result
from ..dataset import Dataset, Floats, Integers
from ..engine.curves import IGNORED, TRUE_POSITIVE, Outcomes
from ..engine.evaluation import classify_each_size
from ..engine.ordering import order_by
from ..engine.protocol import Classified
from ..protocols import PROTOCOLS


class Limit(NamedTuple):
    """L7: the limit on a class's detections spans the images, so each resample applies its own."""

    size: int
    images: Integers  # of all the class's detections, in the order in which they take places
    places: Integers  # of each rank among those


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class's ranks, as far as its last true positive. Each image is an index."""

    outcomes: Outcomes  # threshold × rank
    scores: Floats
    images: Integers
    runs: Integers  # ranks in a row that have one score and one image share a number
    object_images: Integers  # of each counted object
    limit: Limit | None


def rankings_of(result: Result) -> list[Ranking]:
    """For each class that has a counted object."""
    classified, listed = result.explain.focus.classified, result.inputs.dataset
    protocol, limits = result.run.protocol, None
    if PROTOCOLS[protocol.settings.protocol].follows("L7"):
        size = max(protocol.settings.max_detections or ())
        classified = without_limit(classified, listed, size)
        limits = limits_of(classified, listed, size)

    dataset = classified.matching.dataset
    counted = protocol.to_find(classified.matching).nonzero()[0]
    counted = counted[order_by([classified.curves.objects[counted]])]
    images = np.split(dataset.objects.image[counted], np.cumsum(classified.object_counts))
    return [
        ranking_of(classified, curve, images[curve], limits[curve] if limits else None)
        for curve in np.flatnonzero(classified.object_counts).tolist()
    ]


def ranking_of(
    classified: Classified, curve: int, object_images: Integers, limit: Limit | None
) -> Ranking:
    ranked, start = classified.ranked(curve), classified.boundaries[curve]
    outcomes, scores = ranked.outcomes, ranked.scores
    images = classified.matching.dataset.detections.image[start : start + len(scores)]
    runs = np.append(0, (scores[1:] != scores[:-1]) | (images[1:] != images[:-1])).cumsum()
    # Ties with the last true positive stay, since their copies may come before its own.
    lowest = scores[(outcomes == TRUE_POSITIVE).any(axis=0)].min(initial=np.inf)
    rows = np.flatnonzero((scores >= lowest) & (outcomes != IGNORED).any(axis=0))
    limit = limit._replace(places=limit.places[rows]) if limit else None
    return Ranking(outcomes[:, rows], scores[rows], images[rows], runs[rows], object_images, limit)


def without_limit(classified: Classified, listed: Dataset, size: int) -> Classified:
    """A detection that is past the limit in the data set may be within it in a resample."""
    if np.bincount(listed.detections.category).max(initial=0) <= size:
        return classified
    protocol = classified.matching.protocol
    drops = tuple(each for each in protocol.drops if each.reason != "limit")
    unlimited = replace(protocol, drops=drops, metrics=protocol.metrics[:1])
    return classify_each_size(unlimited, listed)[classified.matching.size]


def limits_of(classified: Classified, listed: Dataset, size: int) -> list[Limit]:
    """For each class. The detections that other rules drop take places too."""
    detections = listed.detections
    queue = detections.take(order_by([detections.category, -detections.score]))
    starts = queue.category.searchsorted(np.arange(classified.curves.count + 1))
    places = rows_of(classified.matching.dataset.detections.position, queue.position)
    bounds = classified.boundaries
    return [
        Limit(size, queue.image[start:end], places[first:last] - start)
        for start, end, first, last in zip(starts, starts[1:], bounds, bounds[1:], strict=False)
    ]


def rows_of(positions: Integers, among: Integers) -> Integers:
    """Where each of these records is in another ordering of them."""
    rows = np.empty(among.max(initial=-1) + 1, dtype=np.intp)
    rows[among] = np.arange(len(among))
    return rows[positions]
