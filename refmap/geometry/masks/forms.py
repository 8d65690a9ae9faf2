"""Tells the forms of a mask apart: RLE, compressed or not, polygons, and arrays of pixels."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...columns import as_array
from ...dataset import Flags, Floats
from ..checks import Malformed, as_numbers
from .compression import text_of_pixels, text_of_runs
from .polygons import Polygons, are_flat, polygons_of
from .runs import ENCODE_AGAIN, MOST_PIXELS, check_runs

Size = list[Any]  # height, width
DRAWABLE = f"a height and a width in whole pixels, from 1 to {MOST_PIXELS:,} pixels in all"


def usual_source(given: Any, image_size: Size) -> str | Polygons | None:
    """What `source_of` gives, quickly, for nearly every mask in COCO's format. None for others."""
    if type(given) is dict:
        fits = type(given.get("size")) is list and given["size"] == image_size
        return text_in(given.get("counts")) if fits else None
    # So few polygons cannot be the rows of an array.
    is_usual = type(given) is list and 0 < len(given) < image_size[0] and image_size[1] > 0
    return list(given) if is_usual and are_flat(given) else None


def text_in(counts: Any) -> str | None:
    if isinstance(counts, bytes):
        return counts.decode("latin-1")
    return counts if isinstance(counts, str) else None


def source_of(given: Any, image_size: Size, row: int) -> tuple[str | Polygons, Size]:
    """Compressed runs or polygons, both still to be checked, and the mask's size."""
    if isinstance(given, Mapping):
        return from_runs(given, image_size, row)
    if given is None or (isinstance(given, list | tuple) and not given):
        raise Malformed(
            row, "it has no mask: give it a segmentation, or score boxes with the iou_type bbox"
        )
    if isinstance(given, list | tuple) and not is_rows_of_pixels(given, image_size):
        if math.isnan(sum(image_size)):
            raise Malformed(
                row, "polygons need their image's size: add width and height to the ground truth"
            )
        return polygons_of(given, row), image_size
    return from_pixels(given, image_size, row)


def is_rows_of_pixels(given: list[Any] | tuple[Any, ...], image_size: Size) -> bool:
    """An array saved as lists. As polygons, its values would all lie within the first pixel."""
    could_be = len(given) == image_size[0] or math.isnan(image_size[0])
    numbers = as_numbers(given) if could_be else None
    if numbers is None or numbers.ndim != 2:
        return False
    if image_size[0] == 1 and numbers.shape[1] != image_size[1]:  # one polygon is one row too
        return False
    return bool(np.isin(numbers, (0, 1)).all())


def from_runs(given: Mapping[str, Any], image_size: Size, row: int) -> tuple[str, Size]:
    counts, size = given.get("counts"), checked_size(given.get("size", image_size), image_size, row)
    text = text_in(counts)
    return text_of_counts(counts, size, row) if text is None else text, size


def text_of_counts(counts: Any, size: Size, row: int) -> str:
    """From uncompressed RLE."""
    runs = as_numbers(counts)
    if runs is None or runs.ndim != 1 or not len(runs) or (runs != np.floor(runs)).any():
        raise Malformed(row, f"the mask's counts are not text or whole numbers: {ENCODE_AGAIN}")
    whole = runs.clip(-1, MOST_PIXELS + 1).astype(np.int64)
    check_runs(whole, np.zeros(1, np.intp), np.array([size]), np.array([row]))
    return text_of_runs(whole)


def from_pixels(given: Any, image_size: Size, row: int) -> tuple[str, Size]:
    pixels = as_array(given, "a mask")
    if pixels.ndim == 3 and len(pixels) == 1:  # as torchvision's models give them
        pixels = pixels[0]
    if pixels.ndim != 2 or pixels.dtype.kind not in "biuf":
        raise Malformed(row, "the mask must be polygons, RLE, or an array of height × width")
    size = checked_size(list(pixels.shape), image_size, row)
    is_set = pixels != 0
    if pixels.dtype != bool and not any((pixels[is_set] == on).all() for on in (1, 255)):
        raise Malformed(
            row, "the mask has values other than 0 and 1: threshold it first, as in masks > 0.5"
        )
    return text_of_pixels(is_set), size


def checked_size(given: Any, image_size: Size, row: int) -> Size:
    """M2: a mask covers its whole image. Where the image's size is unknown, the mask gives it."""
    size = as_numbers(given)
    if size is None or size.shape != (2,) or not is_drawable(size):
        raise Malformed(row, f"the mask's size must be {DRAWABLE}")
    height, width = map(int, size)
    if not math.isnan(sum(image_size)) and [height, width] != image_size:
        remedy = "transpose it" if [width, height] == image_size else "resize it to the image"
        raise Malformed(
            row,
            f"the mask's height × width is {height} × {width}, "
            f"but its image's is {image_size[0]:g} × {image_size[1]:g}: {remedy}",
        )
    return [height, width]


def is_drawable(sizes: Floats) -> Flags:
    is_whole = (sizes >= 1) & (sizes <= MOST_PIXELS) & (sizes == np.floor(sizes))
    height, width = np.where(is_whole, sizes, np.inf).T
    is_within_limit: Flags = height * width <= MOST_PIXELS
    return is_within_limit
