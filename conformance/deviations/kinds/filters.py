"""Mistakes that drop detections before they are ranked."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Flags, Objects
from refmap.engine.matching import candidate_pairs
from refmap.engine.ordering import Groups, by_image, by_image_and_class
from refmap.engine.protocol import Protocol
from refmap.protocols import build_protocol
from refmap.settings import Settings

from ..parameters import LEAST_SCORE
from ..record import BOXES, ORIENTED, Kind, Parameter
from ..steps.edits import inverse, keeping_detections, order_across_classes

filters = Kind("ranking")

KEEP = "Score every detection that is given; filter before evaluating, if at all."


@filters("Detections that score below {} are dropped.", KEEP, "S3", parameter=LEAST_SCORE)
def hidden_score_threshold(protocol: Protocol, least: float) -> Protocol:
    return keeping_detections(protocol, lambda dataset: dataset.detections.score >= least)


def suppressing(protocol: Protocol, groups: Callable[[Dataset], Groups], most: float) -> Protocol:
    """Non-maximum suppression: the search for pairs, with the detections on both sides."""
    above = build_protocol(
        Settings(iou_type=protocol.settings.iou_type, iou_thresholds=(most + 1e-9,))
    )
    search = replace(above, match_groups=groups, windows=protocol.windows, cap=None)

    def survives(dataset: Dataset) -> Flags:
        found, no = dataset.detections, np.zeros(len(dataset.detections), dtype=bool)
        rivals = Objects(found.position, found.image, found.category, found.box, found.area, no, no)
        rivals = replace(rivals, shape=found.shape)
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


@filters(
    "Of detections of a class that overlap by more than {}, only the best is kept.",
    KEEP,
    "S3",
    iou_types=BOXES | ORIENTED,
    replaces="suppression",
    parameter=NMS,
)
def hidden_nms(protocol: Protocol, most: float) -> Protocol:
    return suppressing(protocol, by_image_and_class, most)


@filters(
    "Of detections of any class that overlap by more than {}, only the best is kept.",
    KEEP,
    "S3",
    iou_types=BOXES | ORIENTED,
    replaces="suppression",
    parameter=NMS,
)
def hidden_nms_across_classes(protocol: Protocol, most: float) -> Protocol:
    return suppressing(protocol, by_image, most)
