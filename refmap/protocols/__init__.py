"""The registry of protocols, and the way from settings to the steps that the engine runs."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..engine.protocol import Protocol
from ..errors import InputError
from ..geometry import IOU_TYPES, iou_type_named
from ..settings import Settings, one_of
from . import coco, dota, lvis, open_images, voc
from .checks import CHECKS
from .record import ProtocolRecord

PROTOCOLS = {
    record.name: record
    for record in (
        coco.COCO,
        voc.VOC2007,
        voc.VOC2010,
        lvis.LVIS,
        lvis.FIXED,
        dota.DOTA,
        open_images.OPEN_IMAGES,
    )
}
DEFAULT_PROTOCOL = coco.COCO.name


def register(record: ProtocolRecord) -> None:
    """Adds a protocol from outside. A name never changes its meaning."""
    if record.name in PROTOCOLS:
        raise InputError(f"the protocol {record.name} is already registered: choose another name")
    PROTOCOLS[record.name] = record


def protocols_for(made_for: str | None) -> list[str]:
    """Those that ground truth plainly belongs to, as its reader says: LVIS has two."""
    return [name for name, each in PROTOCOLS.items() if made_for and made_for in each.family]


def checked_settings(
    protocol: str = DEFAULT_PROTOCOL, iou_type: str | None = None, **chosen: Any
) -> Settings:
    """Settings from values as a caller, a case or the command line gives them."""
    record = PROTOCOLS[one_of(protocol, PROTOCOLS, "protocol")]
    settings = Settings(
        record.name,
        record.own_iou_type if iou_type is None else one_of(iou_type, IOU_TYPES, "iou_type"),
        **{name: CHECKS[name](value) for name, value in chosen.items() if value is not None},
    )
    is_by_box = chosen.get("detection_area") is not None and settings.detection_area is None
    if is_by_box and record.defaults.get(settings.iou_type, settings).detection_area:
        raise InputError(f"{record.family} sizes a mask by its pixels: leave out detection_area")
    return settings


def default_settings(name: str, iou_type: str | None = None) -> Settings:
    record = PROTOCOLS[name]
    iou_type = iou_type or record.own_iou_type
    if iou_type not in record.defaults:
        others = " or ".join(each.name for each in PROTOCOLS.values() if iou_type in each.defaults)
        raise InputError(
            f"{record.family} does not score {iou_type}: they need the protocol {others}"
        )
    return record.defaults[iou_type]


@lru_cache(maxsize=256)
def build_protocol(chosen: Settings) -> Protocol:
    record, own = PROTOCOLS[chosen.protocol], default_settings(chosen.protocol, chosen.iou_type)
    refuse_what_cannot_apply(chosen, own, record.family)
    changes = {name: value for name, value in vars(chosen).items() if value is not None}
    boxes = record.build(replace(own, **changes))
    return iou_type_named(chosen.iou_type).measure(boxes, record.has_crowds)


def refuse_what_cannot_apply(chosen: Settings, own: Settings, family: str) -> None:
    if chosen.coordinates == "pixel" != own.coordinates:
        raise InputError(f"{family} has no extra pixel: pixel coordinates need voc2007 or voc2010")
    if chosen.size_ranges and not own.size_ranges:
        raise InputError(f"{family} has no size ranges: they need the protocol coco")
    if chosen.sigmas and not own.sigmas:
        raise InputError("sigmas apply only to the iou_type keypoints")
    if chosen.detection_area and not (
        own.size_ranges and iou_type_named(chosen.iou_type).counts_pixels
    ):
        raise InputError(
            "detection_area needs the iou_type segm, and a protocol with area ranges such as coco"
        )
