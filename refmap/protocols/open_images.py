"""The Open Images Challenge, for boxes. Rules O2 to O6 of the specification.

O1 changes only the ground truth, so it is applied as that is read: see formats/hierarchy.py.
A group-of box is held as a crowd. Unlike COCO's crowds, it is counted.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..dataset import Dataset, Flags, Label
from ..engine import steps
from ..engine.curves import IGNORED, Outcomes
from ..engine.ordering import SortKey, order_by, places_within
from ..engine.pairs import Pairs
from ..engine.protocol import Candidates, Drop, Matching, Protocol, SizeRange
from ..geometry import GIVEN
from ..geometry.boxes import voc_overlap, windows_around_objects
from ..settings import Settings
from . import voc
from .federated import is_unverified, labels_for_definition
from .record import Definition, ProtocolRecord, for_each, numbered_rules

SETTINGS = Settings(
    "openimages",
    iou_thresholds=(0.5,),
    max_detections=(10_000,),  # O5
    interpolation="all-point",
    coordinates="continuous",
)


def is_empty(dataset: Dataset) -> Flags:
    """O4."""
    x, y, width, height = dataset.detections.box.T
    is_flat: Flags = (x + width <= x) | (y + height <= y)
    return is_flat


EMPTY = Drop("empty", "detections", is_empty)
UNVERIFIED = Drop(  # O2
    "unverified", "detections", partial(is_unverified, verifying=(Label.NEGATIVE, Label.POSITIVE))
)


def none_ignored(dataset: Dataset, size: SizeRange) -> Flags:
    return np.zeros(len(dataset.objects), dtype=bool)


def is_group(dataset: Dataset) -> Flags:
    return dataset.objects.is_crowd


def single_objects_first(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
    return is_group(dataset)[pairs.object]


def match_object_or_group(
    candidates: Candidates, threshold: float, is_reusable: list[bool]
) -> dict[int, int]:
    """O6: a detection has one try at its best single object, and then takes its best group."""
    matches: dict[int, int] = {}
    taken: set[int] = set()
    has_tried: set[int] = set()
    for detection, candidate, overlap in candidates:
        if overlap >= threshold and detection not in matches:
            if is_reusable[candidate] or not (detection in has_tried or candidate in taken):
                matches[detection] = candidate
                taken.add(candidate)
            has_tried.add(detection)
    return matches


def classify(matching: Matching) -> Outcomes:
    """O6: the first detection that takes a group is a true positive, and the others are ignored."""
    outcomes, matches = steps.classify(matching), matching.matches
    matches = matches.where(is_group(matching.dataset)[matches.object])
    matches = matches.take(order_by([matches.detection]))
    places = places_within(matches.object * len(outcomes) + matches.threshold)
    repeats = matches.where(places > 0)
    outcomes[repeats.threshold, repeats.detection] = IGNORED
    return outcomes


def protocol(settings: Settings) -> Protocol:
    return replace(
        voc.protocol(settings),
        drops=(UNVERIFIED, EMPTY),
        windows=partial(windows_around_objects, extra_pixel=0),
        overlap=partial(voc_overlap, extra_pixel=0, crowds=True),  # O3
        ignored=none_ignored,
        reusable=is_group,
        preference=(
            steps.earlier_detection,
            single_objects_first,
            steps.higher_overlap,
            voc.earlier_object,
        ),
        match=match_object_or_group,
        classify=classify,
    )


def lacks(dataset: Dataset) -> str | None:
    if dataset.labels is None:
        return (
            "Open Images scores a class only in the images that were checked for it: give the "
            "file of image labels with --image-labels (image_labels=)"
        )
    if dataset.classes.frequencies is not None:
        return "the ground truth is LVIS's, whose labels mean something else: use the protocol lvis"
    return None


def review(dataset: Dataset) -> Iterator[str]:
    if count := dataset.objects.is_difficult.sum():
        yield f"Open Images has no difficult objects, so those marked difficult ({count}) count"


OPEN_IMAGES = ProtocolRecord(
    name="openimages",
    family="Open Images",
    rules=numbered_rules(S=10, O=6) | {"V2", "V4", "V5", "V10", "V11"},
    defaults=for_each(SETTINGS, "bbox"),
    build=protocol,
    ignore_flag="iscrowd",
    lacks=lacks,
    review=review,
    definition=Definition(
        "open_images.evaluate",
        dict.fromkeys(("bbox", GIVEN), "open_images.OPEN_IMAGES"),
        labels_for_definition,
    ),
)
