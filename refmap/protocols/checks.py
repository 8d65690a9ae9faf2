"""Checks each setting, in any form that a caller, a case or the command line gives it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..engine.curves import INTERPOLATIONS
from ..errors import InputError
from ..settings import COORDINATES, DETECTION_AREAS, SizeRanges, one_of

MOST_VALUES = 1000  # in any one list of settings


def numbers(given: Any, name: str, separator: str = ",") -> tuple[float, ...]:
    """From one number, a sequence of them, or text such as "1,10,100"."""
    try:
        parts = given.split(separator) if isinstance(given, str) else np.ravel(given).tolist()
        values = tuple(float(part) for part in parts)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers, not {given!r}") from None
    if not 0 < len(values) <= MOST_VALUES:
        raise InputError(f"{name} needs from 1 to {MOST_VALUES} values, not {len(values)}")
    return values


def threshold_range(text: str) -> tuple[float, ...]:
    """start:step:stop, spaced by linspace as COCO's own thresholds are."""
    parts = numbers(text, "IoU thresholds", separator=":")
    if len(parts) == 3 and parts[1] > 0:
        start, step, stop = parts
        steps = (stop - start) / step
        if 0 <= steps < MOST_VALUES and math.isclose(steps, round(steps), abs_tol=1e-6):
            return tuple(np.linspace(start, stop, round(steps) + 1).tolist())
    raise InputError(
        f"IoU thresholds {text!r} are not start:step:stop with a whole number of steps, "
        f"fewer than {MOST_VALUES}, as in 0.5:0.05:0.95"
    )


def checked_thresholds(given: Any) -> tuple[float, ...]:
    is_range = isinstance(given, str) and ":" in given
    thresholds = threshold_range(given) if is_range else numbers(given, "IoU thresholds")
    for threshold in thresholds:
        if not 0 < threshold <= 1:
            raise InputError(
                f"IoU threshold {threshold:g} must be above 0 and at most 1, as 0.5 is"
            )
    return thresholds


def checked_caps(given: Any) -> tuple[int, ...]:
    caps = numbers(given, "max_detections")
    if not all(1 <= cap < 2**53 and cap.is_integer() for cap in caps):
        raise InputError(f"max_detections must be whole numbers from 1 up, not {given!r}")
    return tuple(sorted({int(cap) for cap in caps}))


def checked_size_ranges(given: Any) -> SizeRanges:
    """From {name: (lowest area, highest area)}, or text such as "tiny=0:256,big=256:1e10"."""
    if isinstance(given, str):
        given = dict(part.strip().partition("=")[::2] for part in given.split(","))
    if not isinstance(given, Mapping) or not 0 < len(given) <= MOST_VALUES:
        raise InputError("size_ranges must map names to areas, as in {'tiny': (0, 256)}")
    ranges = []
    for name, bounds in given.items():
        areas = numbers(bounds, f"size range {name!r}", separator=":")
        # The name is appended to AP and AR, where one led by a digit could hide AP50 or AR100.
        if not str(name).isidentifier() or len(areas) != 2 or not 0 <= areas[0] <= areas[1]:
            raise InputError(
                f"size range {name!r} needs a name that starts with a letter, then its lowest "
                "and highest area, as in tiny=0:256"
            )
        ranges.append((str(name), areas[0], areas[1]))
    return tuple(ranges)


def checked_sigmas(given: Any) -> tuple[float, ...]:
    sigmas = numbers(given, "sigmas")
    if not all(0 < sigma < math.inf for sigma in sigmas):
        raise InputError("sigmas must be finite and above 0, one for each keypoint")
    return sigmas


def checked_detection_area(given: Any) -> str | None:
    """None for the box, which is the default, so that the signature does not cite it."""
    return None if one_of(given, DETECTION_AREAS, "detection_area") == "box" else "mask"


CHECKS: dict[str, Any] = {
    "iou_thresholds": checked_thresholds,
    "max_detections": checked_caps,
    "interpolation": lambda given: one_of(given, INTERPOLATIONS, "interpolation"),
    "coordinates": lambda given: one_of(given, COORDINATES, "coordinates"),
    "size_ranges": checked_size_ranges,
    "sigmas": checked_sigmas,
    "detection_area": checked_detection_area,
}
