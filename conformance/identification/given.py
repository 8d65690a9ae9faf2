"""Reported numbers as a Python program holds them, turned into the command line's NAME=NUMBER."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from refmap.errors import InputError
from refmap.protocols import DEFAULT_PROTOCOL, build_protocol, checked_settings

from .names import metrics_named


def as_texts(reported: Any, protocol: str | None, iou_type: str) -> tuple[list[str], list[str]]:
    """The numbers, and the names in a mapping that were left out as no metric."""
    if hasattr(reported, "tolist"):
        reported = reported.tolist()
    if isinstance(reported, Mapping):
        return from_mapping(reported, iou_type)
    is_many = isinstance(reported, Iterable) and not isinstance(reported, str)
    values = list(reported) if is_many else [reported]
    metrics = build_protocol(checked_settings(protocol or DEFAULT_PROTOCOL, iou_type)).metrics
    if len(values) == len(metrics) > 1 and not any(isinstance(each, str) for each in values):
        names = (each.name for each in metrics)  # it is pycocotools' `stats`
        return from_mapping(dict(zip(names, values, strict=True)), iou_type)
    return list(map(text_of, values)), []


def from_mapping(reported: Mapping[str, Any], iou_type: str) -> tuple[list[str], list[str]]:
    """A framework's results hold other things too, and −1, NaN or None for what is undefined."""
    texts, left_out = [], []
    for name, value in reported.items():
        try:
            metrics_named(str(name), iou_type)
        except InputError:
            left_out.append(str(name))
            continue
        if not is_undefined(value):
            texts.append(f"{name}={text_of(value)}")
    return texts, left_out


def is_undefined(value: Any) -> bool:
    with suppress(TypeError, ValueError):
        return float(value) == -1 or math.isnan(float(value))
    return value is None


def text_of(value: Any) -> str:
    """A float has the digits that Python prints for it."""
    with suppress(TypeError, ValueError):
        if not isinstance(value, str):
            return np.format_float_positional(float(value), precision=17, trim="0")
    return str(value)
