"""Masks and keypoints, from whatever form they were saved in to checked columns."""

from dataclasses import replace

from ...dataset import Dataset, Images
from ...errors import InputError
from ...settings import Settings
from ..table import Locate
from .keypoints import read_keypoints, review_keypoints
from .record import Malformed, Records


def with_shapes(
    dataset: Dataset, iou_type: str, locate_object: Locate, locate_detection: Locate
) -> Dataset:
    """Decodes shapes as they were written, and fills in each box and area that is NaN."""
    return replace(
        dataset,
        objects=decoded(dataset.objects, dataset.images, iou_type, locate_object),
        detections=decoded(dataset.detections, dataset.images, iou_type, locate_detection),
    )


def decoded(records: Records, images: Images, iou_type: str, locate: Locate) -> Records:
    try:
        if iou_type == "keypoints":
            return read_keypoints(records)
        from .masks import read_masks  # only masks need pycocotools

        return read_masks(records, images.sizes[records.image])
    except Malformed as error:
        raise InputError(f"{locate(int(records.position[error.row]))}: {error}") from None


def review_shapes(dataset: Dataset, settings: Settings) -> list[str]:
    """The refusals and warnings that need objects, detections and settings together."""
    if settings.iou_type == "keypoints":
        assert settings.sigmas
        return review_keypoints(dataset, settings.sigmas)
    if settings.iou_type == "segm":
        from .masks import review_masks

        return review_masks(dataset)
    return []
