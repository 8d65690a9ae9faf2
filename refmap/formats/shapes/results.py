"""COCO results as detectors save them, decoded by type: a third of the time of plain decoding."""

from collections.abc import Iterable
from typing import Any

import msgspec

from .record import as_numbers


class CompressedMask(msgspec.Struct, gc=False):
    size: tuple[int, int]
    counts: str


class Result(msgspec.Struct, gc=False, kw_only=True):
    image_id: Any
    category_id: Any
    score: float
    bbox: tuple[float, float, float, float] | None = None


class MaskResult(Result, gc=False, kw_only=True):
    segmentation: CompressedMask


class KeypointResult(Result, gc=False, kw_only=True):
    keypoints: Any
    num_keypoints: Any = None


def decode_results(pieces: Iterable[bytes], iou_type: str) -> list[Result]:
    """Each piece is a JSON list. Results in any other form raise msgspec.DecodeError."""
    if iou_type == "segm":
        decode = msgspec.json.Decoder(list[MaskResult]).decode
        return [result for piece in pieces for result in decode(piece)]
    return [result for piece in pieces for result in keypoint_results(piece)]


def keypoint_results(piece: bytes) -> list[KeypointResult]:
    """With rows of an array for lists, so that millions of Python floats never exist at once."""
    results = msgspec.json.decode(piece, type=list[KeypointResult])
    rows = as_numbers([result.keypoints for result in results])
    if rows is not None and rows.ndim > 1:
        for result, row in zip(results, rows, strict=True):
            result.keypoints = row
    return results
