"""`literal=True`: hands the data and the settings to the definition, and takes back its numbers."""

from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from .dataset import Dataset, Detections, Objects
from .definition import keypoints, variants
from .definition.records import Box, Detection, Object
from .engine.protocol import Numbers
from .errors import InputError
from .geometry import GIVEN, iou_type_named
from .protocols import PROTOCOLS, default_settings
from .settings import Settings
from .terminal import with_progress


def literal_numbers(chosen: Settings, dataset: Dataset) -> Numbers:
    """`chosen` holds only what the caller chose, so the definition supplies every default."""
    definition = PROTOCOLS[chosen.protocol].definition
    if definition is None or chosen.iou_type not in definition.settings:
        raise InputError(
            f"{chosen.protocol} has no definition for {chosen.iou_type}: leave out literal"
        )
    result = in_definition(definition.evaluate)(
        objects_of(dataset.objects, chosen.iou_type),
        detections_of(dataset.detections, chosen.iou_type),
        settings=with_choices(in_definition(definition.settings[chosen.iou_type]), chosen),
        progress=partial(with_progress, "Computing by the definition"),
        **definition.arguments(dataset),
    )
    classes = [result.classes.get(index, {}) for index in range(len(dataset.classes.ids))]
    by_class = {name: [each.get(name) for each in classes] for name in result.metrics}
    return Numbers(result.metrics, by_class)


def in_definition(name: str) -> Any:
    return resolve_name(f"{__package__}.definition.{name}")


def with_choices(settings: Any, chosen: Settings) -> Any:
    """The definition's settings, with each change that the caller asked for."""
    if chosen.iou_thresholds:
        settings = replace(settings, iou_thresholds=chosen.iou_thresholds)
    if chosen.max_detections:
        settings = replace(settings, max_detections=chosen.max_detections)
    if chosen.interpolation:
        settings = replace(settings, interpolation=variants.INTERPOLATIONS[chosen.interpolation])
    if chosen.size_ranges:
        ranges = {name: (lowest, highest) for name, lowest, highest in chosen.size_ranges}
        settings = replace(settings, area_ranges=ranges)
    if chosen.sigmas:
        settings = keypoints.with_sigmas(settings, chosen.sigmas)
    if chosen.detection_area:
        settings = replace(settings, detection_area=variants.mask_area)
    own = default_settings(chosen.protocol, chosen.iou_type).coordinates
    if chosen.coordinates not in (None, own) and iou_type_named(chosen.iou_type).scores_boxes:
        settings = replace(settings, iou=variants.continuous_iou)
    if chosen.iou_type == GIVEN:  # see geometry/given.py for these shapes
        settings = replace(settings, iou=lambda detection, obj: detection.shape(obj.shape))
    return settings


def objects_of(objects: Objects, iou_type: str) -> list[Object]:
    own = {
        "area": np.nan_to_num(objects.area, nan=1).tolist(),
        "is_crowd": objects.is_crowd.tolist(),
        "is_difficult": objects.is_difficult.tolist(),
    }
    if objects.has_ignore_key is not None:
        own["has_ignore_key"] = objects.has_ignore_key.tolist()
    return [Object(**fields) for fields in rows_of(objects, iou_type, own)]


def detections_of(detections: Detections, iou_type: str) -> list[Detection]:
    own = {"score": detections.score.tolist()}
    return [Detection(**fields) for fields in rows_of(detections, iou_type, own)]


def rows_of(
    records: Objects | Detections, iou_type: str, own: dict[str, list[Any]]
) -> list[dict[str, Any]]:
    """An image or a class goes by its index, which keeps the order of the ids (C4).

    Given overlaps need no box or area. Those left out are NaN, and here 1, which no rule drops.
    """
    columns = {
        "image": records.image.tolist(),
        "category": records.category.tolist(),
        "box": [Box(*box) for box in np.nan_to_num(records.box, nan=1).tolist()],
        **own,
    }
    if shapes := iou_type_named(iou_type).shapes:
        columns |= shapes.for_definition(records)
    elif records.shape is not None:
        columns["shape"] = records.shape.tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
