"""Mistakes in which detections are ranked, and in what order."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Objects
from refmap.matching import candidate_pairs
from refmap.ordering import Groups, SortKey, by_image_and_class
from refmap.protocols import build_protocol
from refmap.protocols.coco import lower_image_id
from refmap.protocols.record import Protocol, Ranking
from refmap.settings import Settings

from ..probes import LEAST_SCORE
from ..record import BOXES, COCO, VOC, Kind, Parameter
from ..steps.edits import (
    by_image,
    inverse,
    keeping_detections,
    order_across_classes,
    selecting,
    with_detections,
)
from ..steps.raw_curve import reading

ranking = Kind("ranking")

SORT = "Sort all the detections of a class by falling score, across images."
EXACT = "Rank by the scores as they are given, as doubles."
TIES = "Use a stable sort: on the results in file order for VOC, and by image id first for COCO."
KEEP = "Score every detection that is given; filter before evaluating, if at all."


def editing_scores(protocol: Protocol, edit: Callable[[Floats], Floats]) -> Protocol:
    return selecting(
        protocol, lambda data: with_detections(data, score=edit(data.detections.score))
    )


def breaking_ties(protocol: Protocol, *keys: Ranking) -> Protocol:
    return replace(protocol, ranking=(protocol.ranking[0], *keys))


def listed_image(dataset: Dataset) -> SortKey:
    return dataset.images.listed_at[dataset.detections.image]


def later_in_file(dataset: Dataset) -> SortKey:
    return -dataset.detections.position


def tie_order(mistake: str, protocols: frozenset[str] = COCO | VOC) -> Callable[..., object]:
    return ranking(mistake, TIES, "C4 V3", tier="convention", protocols=protocols, replaces="ties")


@tie_order("Tied scores stay in file order, across images too.", COCO)
def ties_in_file_order(protocol: Protocol) -> Protocol:
    return breaking_ties(protocol)


@tie_order("Tied scores go by image id before file order.", VOC)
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


@ranking(
    "Tied scores make one point of the curve, as in a classifier's.",
    "Give each detection a point of its own.",
    "C4 V3",
    tier="convention",
)
def ties_as_one_point(protocol: Protocol) -> Protocol:
    return reading(protocol, merges_ties=True)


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
    return reading(protocol, ranks_true_first=True)


@ranking("Detections that score below {} are dropped.", KEEP, "S3", parameter=LEAST_SCORE)
def hidden_score_threshold(protocol: Protocol, least: float) -> Protocol:
    return keeping_detections(protocol, lambda dataset: dataset.detections.score >= least)


def suppressing(protocol: Protocol, groups: Callable[[Dataset], Groups], most: float) -> Protocol:
    """Non-maximum suppression: the search for pairs, with the detections on both sides."""
    above = build_protocol(Settings(iou_thresholds=(most + 1e-9,)))
    search = replace(above, match_groups=groups, windows=protocol.windows, cap=None)

    def survives(dataset: Dataset) -> Flags:
        found, no = dataset.detections, np.zeros(len(dataset.detections), dtype=bool)
        rivals = Objects(found.position, found.image, found.category, found.box, found.area, no, no)
        pairs = candidate_pairs(search, replace(dataset, objects=rivals), found.position)
        rank = inverse(order_across_classes(protocol, dataset))
        pairs = pairs.where(rank[pairs.object] < rank[pairs.detection])
        betters = defaultdict(list)
        for detection, better in zip(pairs.detection.tolist(), pairs.object.tolist(), strict=True):
            betters[detection].append(better)
        is_kept = ~no
        for detection in sorted(betters, key=rank.item):
            is_kept[detection] = not any(is_kept[better] for better in betters[detection])
        return is_kept

    return keeping_detections(protocol, survives)


NMS = Parameter((0.5, 0.7, 0.3, 0.9), (*(step / 20 for step in range(2, 20)), 0.99))


@ranking(
    "Of detections of a class that overlap by more than {}, only the best is kept.",
    KEEP,
    "S3",
    iou_types=BOXES,
    replaces="suppression",
    parameter=NMS,
)
def hidden_nms(protocol: Protocol, most: float) -> Protocol:
    return suppressing(protocol, by_image_and_class, most)


@ranking(
    "Of detections of any class that overlap by more than {}, only the best is kept.",
    KEEP,
    "S3",
    iou_types=BOXES,
    replaces="suppression",
    parameter=NMS,
)
def hidden_nms_across_classes(protocol: Protocol, most: float) -> Protocol:
    return suppressing(protocol, by_image, most)


@ranking(
    "Scores are rounded to {} decimals, so close ones tie.",
    EXACT,
    "S3",
    replaces="score-digits",
    parameter=Parameter((2, 1, 3, 4), (0, 5, 6)),
)
def scores_rounded(protocol: Protocol, decimals: float) -> Protocol:
    def rounded(scores: Floats) -> Floats:  # Python's rounding is exact where numpy's is not
        distinct, which = np.unique(scores, return_inverse=True)
        return np.array([round(score, int(decimals)) for score in distinct.tolist()])[which]

    return editing_scores(protocol, rounded)


@ranking(
    "Scores are cut into {} bins a unit, so close ones tie.",
    EXACT,
    "S3",
    replaces="score-digits",
    parameter=Parameter((100, 10, 1000), (1, 20, 50, 200, 255, 256, 1024, 10000)),
)
def scores_binned(protocol: Protocol, bins: float) -> Protocol:
    return editing_scores(protocol, lambda scores: np.trunc(scores * bins) / bins)


@ranking("Scores are held in float16, so close ones tie.", EXACT, "S3", replaces="score-digits")
def float16_scores(protocol: Protocol) -> Protocol:
    return editing_scores(protocol, lambda scores: scores.astype(np.float16).astype(np.float64))


@ranking(
    "Scores are held in float32, so very close ones tie.",
    EXACT,
    "C4 V3",
    tier="convention",
    replaces="score-digits",
)
def float32_scores(protocol: Protocol) -> Protocol:
    return editing_scores(protocol, lambda scores: scores.astype(np.float32).astype(np.float64))


@ranking("Scores are clipped to 0..1, so those outside tie.", EXACT, "S3")
def scores_clipped(protocol: Protocol) -> Protocol:
    return editing_scores(protocol, lambda scores: scores.clip(0, 1))
