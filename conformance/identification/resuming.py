"""Takes up the plain protocol's run at the first step that a hypothesis changes.

Most mistakes leave the ranking as it is, and many the pairs and the matches too.
"""

from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset
from refmap.engine.evaluation import classify, classify_each_size
from refmap.engine.matching import candidate_pairs, match_each_size
from refmap.engine.ordering import SortKey
from refmap.engine.protocol import Classified, Matching, Protocol
from refmap.engine.steps import unchanged

# What each stage depends on, besides the stages before it.
RANKING = ("curve_groups", "ranking")
PAIRING = (
    *("select", "places", "cap", "match_groups", "windows", "overlap"),
    *("thresholds", "passing_overlap", "lowest_overlap"),
)
MATCHING = ("reusable", "preference", "match")
RANKED_BY = ("category", "score", "image")


def classify_one_size(steps: Protocol, dataset: Dataset) -> Classified:
    """The metrics must all be of one size range."""
    [classified] = classify_each_size(steps, dataset).values()
    return classified


def resumed(plain: Classified, steps: Protocol, dataset: Dataset) -> Classified:
    """The outcomes of `judge_one_size(steps, dataset)`, given those of another protocol.

    That one must select nothing, so that its ranked data are still the data as read.
    """
    known, size = plain.matching, steps.metrics[0].size

    def keeps(*names: str) -> bool:
        return all(getattr(steps, name) == getattr(known.protocol, name) for name in names)

    if not keeps(*RANKING):
        return classify_one_size(steps, dataset)
    ranked = steps.select(known.dataset)  # no selection reads the order of the rows
    now, before = vars(ranked.detections), vars(known.dataset.detections)
    if any(now[key] is not before[key] for key in RANKED_BY):  # edited, or some dropped
        again = replace(steps, select=unchanged, ranking=(*steps.ranking, earlier_in_file))
        return classify_one_size(again, ranked)

    places = known.places if keeps("places") else steps.places(ranked)
    pairs = known.pairs if keeps(*PAIRING) else candidate_pairs(steps, ranked, places)
    is_ignored = steps.ignored(ranked, size)
    matches = known.matches
    if not (keeps(*PAIRING, *MATCHING) and np.array_equal(is_ignored, known.is_ignored)):
        [matches] = match_each_size(steps, ranked, pairs, [is_ignored])
    return classify(Matching(steps, ranked, places, pairs, size, is_ignored, matches))


def earlier_in_file(dataset: Dataset) -> SortKey:
    return dataset.detections.position
