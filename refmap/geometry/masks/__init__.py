"""Masks, under any protocol. Rules M1 to M4 of the specification."""

from dataclasses import replace
from functools import partial

from ...dataset import Dataset, Detections, Objects
from ...engine.pairs import Screened, everywhere
from ...engine.protocol import Protocol
from ..record import Fields, IouType, Shapes
from .coding import encoded, pixel_counts
from .column import sources_of
from .overlap import mask_overlap
from .reading import read_masks, review_masks


def measure(boxes: Protocol, has_crowds: bool) -> Protocol:
    """M1: only the overlap changes. VOC has no extra pixel here, and (M4) no crowd overlap."""
    overlap = Screened(partial(mask_overlap, crowds=has_crowds))
    masks = replace(boxes, windows=everywhere, overlap=overlap)
    if boxes.settings.detection_area == "mask":
        return replace(masks, select=lambda dataset: with_pixel_areas(boxes.select(dataset)))
    return masks


def with_pixel_areas(dataset: Dataset) -> Dataset:
    """M3's declared variant: a detection's area is its count of pixels, even if it has a box."""
    detections = dataset.detections
    assert detections.shape is not None
    return replace(dataset, detections=replace(detections, area=pixel_counts(detections.shape)))


def write(records: Objects | Detections) -> Fields:
    """As compressed run lengths, the one form that COCO's results format allows."""
    assert records.shape is not None
    return {
        "segmentation": [
            {"size": list(mask["size"]), "counts": mask["counts"].decode()}
            for mask in encoded(records.shape)
        ]
    }


def for_definition(records: Objects | Detections) -> Fields:
    """Polygons are left for it to draw, and a box that the reader filled in is taken out (M3)."""
    from ...definition.masks import Mask
    from ...definition.records import Box

    assert records.shape is not None
    masks = [
        Mask([list(map(float, polygon)) for polygon in source], *size)
        if isinstance(source, list)
        else Mask({"size": size, "counts": source.decode()}, *size)
        for source, size in zip(
            sources_of(records.shape), records.shape["size"].tolist(), strict=True
        )
    ]
    boxes = zip((Box(*box) for box in records.box.tolist()), records.area.tolist(), strict=True)
    return {"shape": masks, "box": [box if box.area == area else None for box, area in boxes]}


IOU_TYPE = IouType(
    name="segm",
    measure=measure,
    takes_polygons=True,
    counts_pixels=True,
    shapes=Shapes(
        keys=("segmentation",),
        per_image_key="masks",
        read=read_masks,
        review=review_masks,
        write=write,
        for_definition=for_definition,
    ),
)
