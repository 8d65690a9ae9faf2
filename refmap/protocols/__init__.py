"""From settings to a protocol. voc.py and coco.py each follow their part of the specification."""

from dataclasses import replace
from functools import lru_cache

from ..errors import InputError
from ..overlap.given import GIVEN, given_overlap
from ..overlap.pairs import everywhere
from ..settings import Settings
from . import coco, keypoints, voc
from .record import Protocol


def default_settings(name: str, iou_type: str = "bbox") -> Settings:
    if iou_type == "keypoints":
        return keypoints.KEYPOINTS
    defaults = {"coco": coco.COCO, "voc2007": voc.VOC2007, "voc2010": voc.VOC2010}[name]
    return replace(defaults, iou_type=iou_type)


@lru_cache(maxsize=256)
def build_protocol(chosen: Settings) -> Protocol:
    refuse_what_cannot_apply(chosen)
    changes = {name: value for name, value in vars(chosen).items() if value is not None}
    settings = replace(default_settings(chosen.protocol, chosen.iou_type), **changes)
    boxes = coco.protocol(settings) if settings.protocol == "coco" else voc.protocol(settings)
    if settings.iou_type == "segm":
        from . import masks  # only masks need pycocotools

        return masks.protocol(boxes)
    if settings.iou_type == GIVEN:
        return replace(boxes, windows=everywhere, overlap=given_overlap)
    return keypoints.protocol(boxes) if settings.iou_type == "keypoints" else boxes


def refuse_what_cannot_apply(chosen: Settings) -> None:
    is_coco = chosen.protocol == "coco"
    if is_coco and chosen.coordinates == "pixel":
        raise InputError("COCO has no extra pixel: pixel coordinates need voc2007 or voc2010")
    if not is_coco and chosen.size_ranges:
        raise InputError("VOC has no size ranges: they need the protocol coco")
    if not is_coco and chosen.iou_type == "keypoints":
        raise InputError("VOC does not score keypoints: they need the protocol coco")
    if chosen.sigmas and chosen.iou_type != "keypoints":
        raise InputError("sigmas apply only to the iou_type keypoints")
