"""Masks of any form, as one checked column. Polygons are drawn only when they are measured."""

from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coding

from ...columns import as_objects
from ...dataset import Dataset, Floats, Integers
from ...engine.cores import each
from ...errors import InputError
from ...settings import Settings
from ..checks import Records, chunks, lengths_of, refuse_first
from .forms import DRAWABLE, is_drawable, source_of, usual_texts
from .overlap import MASK, Masks, encoded, pixel_counts
from .polygons import corners_of, refuse_very_long_runs
from .runs import checked

POLYGON_LENGTH = 50  # about as many numbers as a polygon has, to share out the work
DRAWING_MARGIN = 1  # pixels by which a drawn polygon may pass its corners


def read_masks(records: Records, image_sizes: Floats) -> Records:
    assert records.shape is not None
    masks = sources_and_sizes(records.shape, image_sizes)
    extent, pixels = np.zeros((len(masks), 4)), np.full(len(masks), np.nan)
    sources = masks["source"].tolist()
    is_polygons = np.fromiter(map(isinstance, sources, repeat(list)), bool, len(sources))
    lengths = lengths_of(sources)
    has_no_box, has_no_area = np.isnan(records.box[:, 0]), np.isnan(records.area)

    coded = chunks((~is_polygons).nonzero()[0], lengths)
    for rows, runs in zip(coded, each(partial(checked, masks), coded), strict=True):
        masks["left"][rows], masks["right"][rows], pixels[rows] = runs.left, runs.right, runs.pixels
        masks["source"][list(runs.rewritten)] = list(runs.rewritten.values())

    boxless = chunks((~is_polygons & has_no_box).nonzero()[0], lengths)
    for rows, boxes in zip(boxless, each(partial(extents, masks), boxless), strict=True):
        extent[rows] = boxes

    for rows in chunks(is_polygons.nonzero()[0], lengths * POLYGON_LENGTH):
        least, greatest = corners_of(masks["source"][rows].tolist(), rows)
        refuse_very_long_runs(least, greatest, masks["size"][rows], rows)
        extent[rows] = np.hstack([least, greatest - least])
        masks["left"][rows] = least[:, 0] - DRAWING_MARGIN
        masks["right"][rows] = greatest[:, 0] + DRAWING_MARGIN

    # M3: where nothing else gives a size, it is the number of pixels.
    pixels[has_no_area & is_polygons] = pixel_counts(masks[has_no_area & is_polygons])
    return replace(
        records,
        shape=masks,
        box=np.where(has_no_box[:, None], extent, records.box),
        area=np.where(has_no_area, pixels, records.area),
    )


def extents(masks: Masks, rows: Integers) -> Floats:
    boxes: Floats = coding.toBbox(encoded(masks[rows]))
    return boxes


def sources_and_sizes(raw: NDArray[Any], image_sizes: Floats) -> Masks:
    sizes = image_sizes[:, ::-1].copy()
    sources: list[Any] = usual_texts(raw, sizes)
    masks = np.zeros(len(raw), MASK)
    for row in [row for row, source in enumerate(sources) if source is None]:
        sources[row], sizes[row] = source_of(raw[row], sizes[row].tolist(), row)
        is_runs = isinstance(raw[row], dict)
        masks["is_uncompressed"][row] = is_runs and isinstance(raw[row]["counts"], list)
    message = f"masks need their image's size to be {DRAWABLE}"
    refuse_first(~is_drawable(sizes), np.arange(len(raw)), message)
    masks["source"], masks["size"] = as_objects(sources), sizes
    return masks


def looks_normalised(masks: Masks) -> bool:
    """Every mask is polygons, and none leaves the first column."""
    return (
        len(masks) > 0
        and masks["right"].max() <= 1 + DRAWING_MARGIN
        and all(isinstance(source, list) for source in masks["source"])
    )


def review_masks(dataset: Dataset, settings: Settings) -> list[str]:
    """Masks of one image must be of one size, even where the ground truth does not give it."""
    objects, detections = dataset.objects, dataset.detections
    assert objects.shape is not None and detections.shape is not None
    image = np.concatenate([objects.image, detections.image])
    size = np.concatenate([objects.shape["size"], detections.shape["size"]])
    one_size = np.zeros((len(dataset.images.ids), 2), dtype=np.intp)
    one_size[image] = size
    differs = (size != one_size[image]).any(axis=1)
    if differs.any():
        row = differs.argmax()
        first, second = ("{} × {}".format(*each) for each in (size[row], one_size[image[row]]))
        raise InputError(
            f"image {dataset.images.ids[image[row]]!r} has masks whose height × width is both "
            f"{first} and {second}: resize them all to the image"
        )
    return [
        f"the polygons of the {name} all end by x = 1, within one pixel: are they normalised?"
        for name, masks in (("objects", objects.shape), ("detections", detections.shape))
        if looks_normalised(masks)
    ]
