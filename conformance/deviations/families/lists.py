"""Slips in the lists from which a curve is traced: one is shared, or left out of the sort."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from refmap.engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE, Outcomes, Ranked
from refmap.engine.ordering import order_by
from refmap.engine.protocol import Classified, Matching, Protocol
from refmap.engine.steps import is_within_cap

from ..record import Kind
from ..steps.edits import IMAGE_ORDERS, amending_outcomes, inverse, order_across_classes

lists = Kind(
    "ranking",
    family="One of the lists behind a curve is left out of the sort, or is shared by all classes.",
)


def leaving_unsorted(column: str, order: str, protocol: Protocol) -> Protocol:
    """That column stays as it was gathered: image after image, and best first within each."""

    def amend(outcomes: Outcomes, done: Matching) -> None:
        scored = is_within_cap(done.places, protocol.cap).nonzero()[0]
        found, place = done.dataset.detections, inverse(IMAGE_ORDERS[order](done.dataset))
        gathered = scored[order_by([found.category[scored], place[found.image[scored]]])]
        is_matched = np.zeros(outcomes.shape, dtype=bool)
        is_matched[done.matches.threshold, done.matches.detection] = True
        is_true = is_matched[:, gathered if column == "matches" else scored]
        is_ignored = outcomes[:, scored if column == "matches" else gathered] == IGNORED
        counted = np.where(is_true, TRUE_POSITIVE, FALSE_POSITIVE)
        outcomes[:, scored] = np.where(is_ignored, IGNORED, counted)

    return amending_outcomes(protocol, amend)


for column, order in product(("matches", "ignore flags"), IMAGE_ORDERS):
    lists.add(
        f"{column} left unsorted with images {order}",
        f"When a class is sorted by score, its {column} stay in the order of the images, {order}.",
        "Apply one order to the scores and to all that goes with them.",
        "S3",
        partial(leaving_unsorted, column, order),
        replaces="classes batches",
    )


@lists(
    "All classes share one list of outcomes, though each has its own number of objects.",
    "Give each class a list of its own: `[[]] * n` repeats one list.",
    "S6",
    kind="averaging",
    replaces="classes batches",
)
def one_list_for_all_classes(protocol: Protocol) -> Protocol:
    def ranked(classified: Classified, curve: int) -> Ranked:
        dataset = classified.matching.dataset
        order = order_across_classes(protocol, dataset)
        scores, count = dataset.detections.score[order], classified.object_counts[curve]
        return Ranked(classified.outcomes[:, order], scores, count)

    return replace(protocol, ranked=ranked)
