"""Masks and keypoints, from whatever form they were saved in to checked columns."""

from collections.abc import Callable, Sequence
from typing import Any

from ...dataset import Dataset, Floats
from ...errors import InputError
from ...settings import Settings
from .keypoints import read_keypoints, review_keypoints
from .record import Malformed, Shapes


def read_shapes(
    iou_type: str,
    raw: Sequence[Any],
    image_sizes: Floats,
    where: Callable[[int], str],
    are_objects: bool,
    labelled_counts: Floats | None = None,
) -> Shapes:
    """`raw` has a mask or keypoints for each row, and `where` names a row in a refusal."""
    try:
        if iou_type == "keypoints":
            return read_keypoints(raw, are_objects, labelled_counts)
        from .masks import read_masks  # only masks need pycocotools

        return read_masks(raw, image_sizes)
    except Malformed as error:
        raise InputError(f"{where(error.row)}: {error}") from None


def review_shapes(dataset: Dataset, settings: Settings) -> list[str]:
    """The checks that need objects, detections and settings together."""
    if settings.iou_type == "keypoints":
        assert settings.sigmas
        return review_keypoints(dataset, settings.sigmas)
    from .masks import review_masks

    return review_masks(dataset)
