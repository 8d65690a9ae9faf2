"""What the caller may choose, and how those choices are cited."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from .errors import InputError

COORDINATES = ("pixel", "continuous")
DETECTION_AREAS = ("box", "mask")

SizeRanges = tuple[tuple[str, float, float], ...]


@dataclass(frozen=True)
class Settings:
    """None stands for the protocol's own value."""

    protocol: str = "coco"
    iou_type: str = "bbox"
    iou_thresholds: tuple[float, ...] | None = None
    max_detections: tuple[int, ...] | None = None
    interpolation: str | None = None
    coordinates: str | None = None
    size_ranges: SizeRanges | None = None
    sigmas: tuple[float, ...] | None = None
    detection_area: str | None = None  # "mask": its count of pixels, even if it has a box (M3)


def one_of(value: object, allowed: Iterable[str], name: str) -> str:
    text = str(value).lower()
    if text not in allowed:
        raise InputError(f"{name} {value!r} is not known: use one of {', '.join(allowed)}")
    return text


def changed_settings(settings: Settings, defaults: Settings) -> list[str]:
    """Each setting that differs from the protocol's own, as name=value with every digit."""
    return [
        f"{field.name}={spelt(value)}"
        for field in fields(settings)
        if (value := getattr(settings, field.name)) not in (None, getattr(defaults, field.name))
    ]


def spelt(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return ",".join(
        "{}={}:{}".format(*each) if isinstance(each, tuple) else str(each) for each in value
    )
