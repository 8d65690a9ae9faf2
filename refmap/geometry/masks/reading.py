"""Masks of any form, as one checked column. Polygons are drawn only when they are measured."""

from contextlib import suppress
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
from ..checks import Malformed, Records, chunks, lengths_of, refuse_first
from .coding import encoded, pixel_counts
from .column import MASK, MaskFields, Masks, about_as_many_runs, fill_in
from .forms import DRAWABLE, checked_size, is_drawable, source_of, usual_source
from .polygons import corners_of, refuse_very_long_runs
from .runs import checked

POLYGON_LENGTH = 50  # about as many numbers as a polygon has, to share out the work
DRAWING_MARGIN = 1  # pixels by which a drawn polygon may pass its corners


def read_masks(records: Records, image_sizes: Floats) -> Records:
    """A plain file of results gives its masks already checked, all but for their images' sizes."""
    assert records.shape is not None
    masks, sizes = records.shape, image_sizes[:, ::-1]
    extent = np.full((len(masks), 4), np.nan)
    if masks.dtype == MASK:
        refuse_other_sizes(masks, sizes)
    else:
        masks = checked_masks(masks, sizes, extent)

    has_no_box, has_no_area = np.isnan(records.box[:, 0]), np.isnan(records.area)
    needs_box = (has_no_box & np.isnan(extent[:, 0])).nonzero()[0]
    boxless = chunks(needs_box, about_as_many_runs(masks, needs_box))
    for rows, boxes in zip(boxless, each(partial(extents, masks), boxless), strict=True):
        extent[rows] = boxes
    np.copyto(extent, records.box, where=~has_no_box[:, None])
    area = records.area.copy()
    area[has_no_area] = pixel_counts(masks[has_no_area])  # M3: where nothing else gives a size
    return replace(records, shape=masks, box=extent, area=area)


def usual_masks(texts: list[str], sizes: Floats) -> MaskFields:
    """Compressed runs that state their own sizes. ValueError if there is anything to refuse."""
    with suppress(Malformed):
        if texts and is_drawable(sizes).all():
            return checked(texts, sizes.astype(np.intp), np.arange(len(texts)))
    raise ValueError("not sound masks")


def extents(masks: Masks, rows: Integers) -> Floats:
    boxes: Floats = coding.toBbox(encoded(masks.take(rows)))
    return boxes


def refuse_other_sizes(masks: Masks, sizes: Floats) -> None:
    differs = masks["size"] != sizes
    is_known = ~np.isnan(sizes[:, 0] + sizes[:, 1])
    for row in (is_known & (differs[:, 0] | differs[:, 1])).nonzero()[0].tolist():
        checked_size(masks["size"][row], sizes[row].tolist(), row)


def checked_masks(raw: NDArray[Any], image_sizes: Floats, extent: Floats) -> Masks:
    """From any form. Fills in the `extent` of those that are polygons."""
    masks, sizes = np.zeros(len(raw), MASK), image_sizes.copy()
    # One list of sizes at a time: a list for each mask would keep the garbage collector busy.
    each_size = map(list, zip(*sizes.T.tolist(), strict=True))
    sources: list[Any] = list(map(usual_source, raw.tolist(), each_size))
    for row in [row for row, source in enumerate(sources) if source is None]:
        sources[row], sizes[row] = source_of(raw[row], sizes[row].tolist(), row)
        is_runs = isinstance(raw[row], dict)
        masks["is_uncompressed"][row] = is_runs and isinstance(raw[row]["counts"], list)
    message = f"masks need their image's size to be {DRAWABLE}"
    refuse_first(~is_drawable(sizes), np.arange(len(raw)), message)
    given, masks["size"] = as_objects(sources), sizes
    is_polygons = np.fromiter(map(isinstance, sources, repeat(list)), bool, len(sources))
    lengths = lengths_of(sources)

    for rows in chunks((~is_polygons).nonzero()[0], lengths[~is_polygons]):
        fill_in(masks, rows, checked(given[rows].tolist(), masks["size"][rows], rows))
    for rows in chunks(is_polygons.nonzero()[0], lengths[is_polygons] * POLYGON_LENGTH):
        least, greatest = corners_of(given[rows].tolist(), rows)
        refuse_very_long_runs(least, greatest, masks["size"][rows], rows)
        extent[rows] = np.hstack([least, greatest - least])
        fill_in(masks, rows, not_yet_drawn(given[rows], least, greatest))
    return masks


def with_runs(masks: Masks, rows: Integers, texts: list[str]) -> Masks:
    """A copy in which these rows are other compressed runs."""
    masks = masks.copy()
    if len(rows):
        fill_in(masks, rows, checked(texts, masks["size"][rows], rows))
    return masks


def not_yet_drawn(polygons: NDArray[Any], least: Floats, greatest: Floats) -> MaskFields:
    (left, top), (right, bottom) = (least - DRAWING_MARGIN).T, (greatest + DRAWING_MARGIN).T
    return {
        "source": polygons,
        "pixels": np.full(len(polygons), np.nan),
        "left": left,
        "right": right,
        "tallest": bottom - top,
    }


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
    heights, widths = np.concatenate([objects.shape["size"], detections.shape["size"]]).T
    size = heights << 32 | widths
    one_size = np.zeros(len(dataset.images.ids), dtype=np.intp)
    one_size[image] = size
    differs = size != one_size[image]
    if differs.any():
        row = differs.argmax()
        sizes = size[row], one_size[image[row]]
        first, second = ("{} × {}".format(*divmod(each, 2**32)) for each in sizes)
        raise InputError(
            f"image {dataset.images.ids[image[row]]!r} has masks whose height × width is both "
            f"{first} and {second}: resize them all to the image"
        )
    return [
        f"the polygons of the {name} all end by x = 1, within one pixel: are they normalised?"
        for name, masks in (("objects", objects.shape), ("detections", detections.shape))
        if looks_normalised(masks)
    ]
