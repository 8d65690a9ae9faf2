"""LVIS, and its fixed AP. Rules L1 to L7 of the specification, on top of COCO's matching."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..dataset import Dataset, Flags, Label
from ..engine import steps
from ..engine.ordering import (
    Groups,
    by_class,
    by_image,
    by_image_and_class,
    order_by,
    places_within,
)
from ..engine.protocol import Drop, Metric, Protocol, SizeRange
from ..errors import InputError
from ..geometry import GIVEN
from ..geometry.boxes import coco_overlap
from ..settings import Settings
from . import coco
from .federated import is_unverified, labelled, labels_for_definition
from .record import Definition, ProtocolRecord, for_each, numbered_rules

FREQUENCIES = "rcf"  # rare, common, frequent


def is_past_the_limit(dataset: Dataset, groups: Callable[[Dataset], Groups], limit: int) -> Flags:
    """L1, L7: each group keeps its highest scores. Equal scores stay in list order."""
    group, detections = groups(dataset).detections, dataset.detections
    is_past = np.zeros(len(group), dtype=bool)
    if (is_too_large := np.bincount(group) > limit).any():
        rows = is_too_large[group].nonzero()[0]
        rows = rows[order_by([group[rows], -detections.score[rows]])]
        is_past[rows] = places_within(group[rows]) >= limit
    return is_past


def limit_on(groups: Callable[[Dataset], Groups], limit: int) -> Drop:
    return Drop("limit", "detections", partial(is_past_the_limit, groups=groups, limit=limit))


EMPTY_OBJECTS = Drop("empty", "objects", lambda dataset: dataset.objects.area <= 0)  # L2
EMPTY_DETECTIONS = Drop("empty", "detections", lambda dataset: dataset.detections.area <= 0)
UNVERIFIED = Drop("unverified", "detections", partial(is_unverified, verifying=(Label.NEGATIVE,)))


def is_not_exhaustive(dataset: Dataset) -> Flags:
    groups = by_image_and_class(dataset).detections
    return np.isin(groups, labelled(dataset, Label.NOT_EXHAUSTIVE))


def excused(dataset: Dataset, size: SizeRange) -> Flags:
    """L4: where a class is not annotated exhaustively, no detection of it is a false positive."""
    return steps.of_another_size(dataset, size) | is_not_exhaustive(dataset)


def ignored(dataset: Dataset, size: SizeRange) -> Flags:
    """L5, C9: objects with the ignore key, and those of another size."""
    is_outside, has_key = (
        steps.is_outside(dataset.objects.area, size),
        dataset.objects.has_ignore_key,
    )
    return is_outside if has_key is None else is_outside | has_key


def none_reusable(dataset: Dataset) -> Flags:
    """L5: there are no crowds."""
    return np.zeros(len(dataset.objects), dtype=bool)


def protocol(settings: Settings, limited: Callable[[Dataset], Groups]) -> Protocol:
    assert settings.max_detections and settings.size_ranges
    if not {name for name, _, _ in settings.size_ranges}.isdisjoint(FREQUENCIES):
        raise InputError("LVIS has its own APr, APc and APf: give the size ranges other names")
    limit = max(settings.max_detections)
    of_coco = coco.protocol(replace(settings, max_detections=(limit,)))
    return replace(
        of_coco,
        settings=settings,
        cap=None,
        metrics=(  # L6
            *(each for each in of_coco.metrics if each.kind == "precision"),
            *(Metric(f"AP{f}", "precision", coco.ALL_SIZES, frequency=f) for f in FREQUENCIES),
            *(each for each in of_coco.metrics if each.kind == "recall"),
        ),
        drops=(limit_on(limited, limit), EMPTY_OBJECTS, UNVERIFIED, EMPTY_DETECTIONS),
        overlap=partial(coco_overlap, crowds=False),
        ignored=ignored,
        reusable=none_reusable,
        excused=excused,
    )


def fixed_protocol(settings: Settings) -> Protocol:
    """L7."""
    whole = protocol(settings, limited=by_class)
    return replace(whole, metrics=tuple(each for each in whole.metrics if each.kind == "precision"))


def lacks(dataset: Dataset) -> str | None:
    if dataset.labels is None or dataset.classes.frequencies is None:
        return (
            "LVIS needs neg_category_ids and not_exhaustive_category_ids for each image, and a "
            "frequency for each category: give LVIS's own annotation file, or use the protocol coco"
        )
    return None


def review(dataset: Dataset) -> Iterator[str]:
    if count := np.count_nonzero(dataset.objects.is_crowd | dataset.objects.is_difficult):
        yield f"LVIS has no crowds or difficult objects, so those marked as such ({count}) count"


def arguments(dataset: Dataset) -> dict[str, Any]:
    frequencies = dict(enumerate(dataset.classes.frequencies or ()))
    return labels_for_definition(dataset) | {"frequencies": frequencies}


def definition(boxes: str, masks: str) -> Definition:
    return Definition("lvis.evaluate", {"bbox": boxes, GIVEN: boxes, "segm": masks}, arguments)


SETTINGS = replace(coco.SETTINGS, protocol="lvis", max_detections=(300,))  # L1
FIXED_SETTINGS = replace(coco.SETTINGS, protocol="lvis-fixed", max_detections=(10_000,))  # L7

LVIS = ProtocolRecord(
    name="lvis",
    family="LVIS",
    rules=numbered_rules(S=10, C=13, M=3, L=6) - {"C5", "C8", "C12"},
    defaults=for_each(SETTINGS, "bbox", "segm"),
    build=partial(protocol, limited=by_image),
    ignore_flag="ignore",
    review=review,
    lacks=lacks,
    definition=definition("lvis.LVIS", "lvis.LVIS_MASKS"),
)
FIXED = replace(
    LVIS,
    name="lvis-fixed",
    family="LVIS fixed AP",
    rules=LVIS.rules - {"L1"} | {"L7"},
    defaults=for_each(FIXED_SETTINGS, "bbox")
    | {"segm": replace(FIXED_SETTINGS, iou_type="segm", detection_area="mask")},
    build=fixed_protocol,
    definition=definition("lvis.FIXED", "lvis.FIXED_MASKS"),
)
