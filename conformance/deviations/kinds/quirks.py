"""Accidents of pycocotools that give a number on valid input, and one that others do not share."""

import math
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset
from refmap.engine.curves import Outcomes
from refmap.engine.protocol import Matching, Numbers, Protocol

from ..record import BOXES, Kind
from ..steps.edits import amending_report, selecting
from .size_rules import replacing_bounds

quirks = Kind("pycocotools-quirks", tier="robustness", only_under="C6", iou_types=BOXES)


@quirks(
    "A match to the annotation with id 0 counts as no match.",
    "Record matches by position, not by id; or number the annotations from 1.",
    "S9",
)
def annotation_id_zero_missed(protocol: Protocol) -> Protocol:
    def classify(done: Matching) -> Outcomes:
        ids, matches = done.dataset.objects.identifier, done.matches
        if ids is not None:
            is_kept = (ids != 0) | done.is_ignored
            done = replace(done, matches=matches.where(is_kept[matches.object]))
        return protocol.classify(done)

    return replace(protocol, classify=classify)


@quirks(
    "Annotations that share an id all become copies of the last of them.",
    "Look annotations up by position, not by id; or give each an id of its own.",
    "S9",
)
def duplicate_ids_overwrite(protocol: Protocol) -> Protocol:
    def overwritten(dataset: Dataset) -> Dataset:
        if dataset.objects.identifier is None:
            return dataset
        ids = dataset.objects.identifier.tolist()
        last = {identifier: row for row, identifier in enumerate(ids)}
        rows = np.array([last[identifier] for identifier in ids], dtype=np.intp)
        return replace(dataset, objects=dataset.objects.take(rows))

    return selecting(protocol, overwritten)


@quirks(
    "AP is read at a cap of 100, and is missing when the caps do not include it.",
    "Read AP at the largest cap.",
    "C5",
    only_under="C5",
)
def ap_needs_cap_of_100(protocol: Protocol) -> Protocol:
    def without_ap(numbers: Numbers) -> Numbers:
        return Numbers(numbers.metrics | {"AP": None}, numbers.by_curve)

    has_100 = 100 in (protocol.settings.max_detections or ())
    return protocol if has_100 else amending_report(protocol, without_ap)


@quirks(
    "Areas above 1e10 count; pycocotools ignores them.",
    "End the size ranges at 1e10, to agree with pycocotools on such boxes.",
    "C13",
)
def no_upper_area_limit(protocol: Protocol) -> Protocol:
    return replacing_bounds(protocol, {1e10: math.inf})
