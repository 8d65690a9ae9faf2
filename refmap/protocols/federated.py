"""What LVIS and Open Images share: a class is scored only in the images checked for it."""

from typing import Any

import numpy as np

from ..dataset import Dataset, Flags, Integers, Label
from ..engine.ordering import by_image_and_class


def labelled(dataset: Dataset, *labels: Label) -> Integers:
    """The groups of one image and class that have any of these labels."""
    assert dataset.labels is not None
    rows = dataset.labels.where(np.isin(dataset.labels.label, labels))
    return rows.category * len(dataset.images.ids) + rows.image


def is_unverified(dataset: Dataset, verifying: tuple[Label, ...]) -> Flags:
    """L3, O2: the detection's image has neither an object of its class nor a verifying label."""
    groups = by_image_and_class(dataset)
    verified = np.concatenate([groups.objects, labelled(dataset, *verifying)])
    return np.isin(groups.detections, verified, invert=True)


def labels_for_definition(dataset: Dataset) -> dict[str, Any]:
    from ..definition.records import ImageLabels

    assert dataset.labels is not None
    labels = {}
    for label in Label:
        rows = dataset.labels.where(dataset.labels.label == label)
        labels[label.name.lower()] = set(
            zip(rows.image.tolist(), rows.category.tolist(), strict=True)
        )
    return {"labels": ImageLabels(**labels)}
