"""Mistakes in the order in which detections are ranked."""

from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset
from refmap.engine.ordering import SortKey
from refmap.engine.protocol import Protocol
from refmap.protocols.coco import lower_image_id

from ..record import Kind
from ..steps.edits import (
    inverse,
)
from ..steps.raw_curve import reading
from .score_ties import listed_image

ranking = Kind("ranking")

SORT = "Sort all the detections of a class by falling score, across images."
EXACT = "Rank by the scores as they are given, as doubles."


@ranking(
    "Detections are not sorted: they are taken in file order.", SORT, "S3", replaces="sort ties"
)
def not_sorted(protocol: Protocol) -> Protocol:
    return replace(protocol, ranking=(lambda dataset: dataset.detections.position,))


@ranking(
    "Detections are not sorted: they are taken image by image.", SORT, "S3", replaces="sort ties"
)
def not_sorted_image_by_image(protocol: Protocol) -> Protocol:
    return replace(protocol, ranking=(lower_image_id,))


@ranking("Detections are sorted by rising score.", SORT, "S3", replaces="sort")
def sorted_ascending(protocol: Protocol) -> Protocol:
    return replace(protocol, ranking=(lambda data: data.detections.score, *protocol.ranking[1:]))


@ranking(
    "Detections are sorted within each image, and images follow by id.", SORT, "S3", replaces="sort"
)
def sorted_within_images(protocol: Protocol) -> Protocol:
    return replace(protocol, ranking=(lower_image_id, *protocol.ranking))


@ranking(
    "Detections are sorted within each image, and images follow as listed.",
    SORT,
    "S3",
    replaces="sort",
)
def sorted_within_listed_images(protocol: Protocol) -> Protocol:
    return replace(protocol, ranking=(listed_image, *protocol.ranking))


@ranking("Scores are sorted as text, so 9e-05 comes before 0.8.", EXACT, "S3", replaces="sort")
def scores_sorted_as_text(protocol: Protocol) -> Protocol:
    def later_text(dataset: Dataset) -> SortKey:
        scores, which = np.unique(dataset.detections.score, return_inverse=True)
        return -inverse(np.argsort(list(map(str, scores.tolist()))))[which]

    return replace(protocol, ranking=(later_text, *protocol.ranking[1:]))


@ranking(
    "All true positives are ranked ahead of all false ones, whatever their scores.", SORT, "S3"
)
def true_ahead_of_false(protocol: Protocol) -> Protocol:
    return reading(protocol, ranks=lambda is_true: np.sort(is_true)[::-1])
