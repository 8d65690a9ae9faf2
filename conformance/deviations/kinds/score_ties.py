"""How tied scores are ordered: the conventions of ranking."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset
from refmap.engine.curves import TRUE_POSITIVE, Ranked
from refmap.engine.ordering import SortKey
from refmap.engine.protocol import Classified, Protocol, Ranking
from refmap.protocols.coco import lower_image_id

from ..record import Kind
from ..steps.edits import inverse
from ..steps.raw_curve import reading

score_ties = Kind("ranking")

TIES = {
    "C4": "Use a stable sort, on the results ordered by image id.",
    "V3": "Use a stable sort, on the results in file order.",
}


def breaking_ties(protocol: Protocol, *keys: Ranking) -> Protocol:
    return replace(protocol, ranking=(protocol.ranking[0], *keys))


def listed_image(dataset: Dataset) -> SortKey:
    return dataset.images.listed_at[dataset.detections.image]


def later_in_file(dataset: Dataset) -> SortKey:
    return -dataset.detections.position


def tie_order(mistake: str, only_under: str | None = None, **more: bool) -> Callable[..., object]:
    return score_ties(
        mistake, TIES, "C4 V3", tier="convention", only_under=only_under, replaces="ties", **more
    )


@tie_order("Tied scores stay in file order, across images too.", "C4")
def ties_in_file_order(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol)


@tie_order("Tied scores go by image id before file order.", "V3")
def ties_by_image_id(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol, lower_image_id)


@tie_order("Tied scores go by the order in which the images are listed.")
def ties_by_listed_image(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol, listed_image)


@tie_order("Tied scores go by image id sorted as text, 10 before 2.")
def ties_by_image_as_text(protocol: Protocol) -> Protocol:
    def image_as_text(dataset: Dataset) -> SortKey:
        return inverse(np.argsort(list(map(str, dataset.images.ids))))[dataset.detections.image]

    return breaking_ties(protocol, image_as_text)


@tie_order("Tied scores go by the images' file names.")
def ties_by_file_name(protocol: Protocol) -> Protocol:
    def file_name(dataset: Dataset) -> SortKey:
        return inverse(np.argsort(dataset.images.names, kind="stable"))[dataset.detections.image]

    return breaking_ties(protocol, file_name)


@tie_order("Tied scores come last in the file first, as when an ascending sort is reversed.")
def ties_reversed(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol, later_in_file)


@tie_order("Tied scores come last image first, and last in the file first.")
def ties_reversed_by_image(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol, lambda data: -data.detections.image, later_in_file)


@tie_order("Tied scores go by image id, and within an image last in the file first.", is_rare=True)
def ties_reversed_within_images(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol, lower_image_id, later_in_file)


@tie_order("Tied scores come last image first, and within an image in file order.", is_rare=True)
def ties_by_falling_image_id(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol, lambda data: -data.detections.image)


def ties_by_outcome(protocol: Protocol, sign: int) -> Protocol:
    def ranked(classified: Classified, curve: int) -> Ranked:
        plain = protocol.ranked(classified, curve)
        rows = [
            row[np.lexsort((sign * (row == TRUE_POSITIVE), -plain.scores))]
            for row in plain.outcomes
        ]
        return replace(plain, outcomes=np.array(rows))

    return replace(protocol, ranked=ranked)


@tie_order("Of tied scores the true come first, as when tuples are sorted.", is_rare=True)
def ties_true_first(protocol: Protocol) -> Protocol:
    return ties_by_outcome(protocol, -1)


@tie_order("Of tied scores the false come first, as when tuples are sorted.", is_rare=True)
def ties_false_first(protocol: Protocol) -> Protocol:
    return ties_by_outcome(protocol, 1)


@score_ties(
    "Tied scores make one point of the curve, as in a classifier's.",
    "Give each detection a point of its own.",
    "C4 V3",
    tier="convention",
)
def ties_as_one_point(protocol: Protocol) -> Protocol:
    return reading(protocol, merges_ties=True)
