"""Oriented boxes, as any four corners. Rules Q1 to Q3 of the specification."""

from dataclasses import replace
from functools import partial

from ...columns import whole_if_so
from ...dataset import Detections, Objects
from ...engine.protocol import Protocol
from ..record import Fields, IouType, Shapes
from .overlap import quadrilateral_overlap, windows_around_extents
from .reading import read_quadrilaterals


def measure(boxes: Protocol, has_crowds: bool) -> Protocol:
    """Only the overlap changes. VOC has no extra pixel here."""
    overlap = partial(quadrilateral_overlap, crowds=has_crowds)
    return replace(boxes, windows=windows_around_extents, overlap=overlap)


def write(records: Objects | Detections) -> Fields:
    assert records.shape is not None
    return {"poly": list(map(whole_if_so, records.shape.reshape(-1, 8).tolist()))}


def for_definition(records: Objects | Detections) -> Fields:
    from ...definition.quadrilaterals import Quadrilateral

    assert records.shape is not None
    return {"shape": list(map(Quadrilateral, records.shape.tolist()))}


IOU_TYPE = IouType(
    name="obb",
    measure=measure,
    is_oriented=True,
    shapes=Shapes(
        keys=("poly", "rbox", "obb", "bbox", "segmentation"),
        per_image_key="boxes",
        read=read_quadrilaterals,
        review=lambda dataset, settings: [],
        write=write,
        for_definition=for_definition,
    ),
)
