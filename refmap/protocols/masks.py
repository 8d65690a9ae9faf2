"""Masks, under any protocol. Rules M1 to M4 of the specification."""

from dataclasses import replace
from functools import partial

from ..overlap.masks import mask_overlap
from ..overlap.pairs import everywhere
from .record import Protocol


def protocol(boxes: Protocol) -> Protocol:
    """M1: only the overlap changes. VOC has no extra pixel here, and (M4) no crowd overlap."""
    overlap = partial(mask_overlap, crowds=boxes.settings.protocol == "coco")
    return replace(boxes, windows=everywhere, overlap=overlap)
