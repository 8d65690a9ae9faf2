"""Hands masks and keypoints, as they were written, to their IoU type to be checked."""

from dataclasses import replace

from ..dataset import Dataset
from ..errors import InputError
from ..geometry import iou_type_named
from ..geometry.checks import Malformed, Records
from ..geometry.record import Shapes
from ..settings import Settings
from .table import Locate


def with_shapes(
    dataset: Dataset, shapes: Shapes, locate_object: Locate, locate_detection: Locate
) -> Dataset:
    def checked(records: Records, locate: Locate) -> Records:
        try:
            read: Records = shapes.read(records, dataset.images.sizes[records.image])
        except Malformed as error:
            raise InputError(f"{locate(int(records.position[error.row]))}: {error}") from None
        return read

    return replace(
        dataset,
        objects=checked(dataset.objects, locate_object),
        detections=checked(dataset.detections, locate_detection),
    )


def review_shapes(dataset: Dataset, settings: Settings) -> list[str]:
    shapes = iou_type_named(settings.iou_type).shapes
    return shapes.review(dataset, settings) if shapes else []
