"""How checked masks are held: one row a mask, with what is known of it without drawing it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...dataset import Integers

MASK = np.dtype(
    [
        # A list of polygons not yet drawn, or compressed run lengths. Many masks' runs share one
        # bytes object, since an object for each is slow to pass between processes.
        ("source", object),
        ("span", np.intp, 2),  # where this mask's runs start and end in those bytes
        ("size", np.intp, 2),  # height, width
        ("pixels", np.float64),  # how many are set; NaN until polygons are drawn
        ("left", np.float64),  # no pixel is set before this x
        ("right", np.float64),  # or after this one
        ("tallest", np.float64),  # no column has more pixels set
        ("is_uncompressed", bool),  # as it was given, which no rule reads
    ],
    align=True,
)
Masks = NDArray[np.void]
MaskFields = dict[str, NDArray[Any]]  # some of MASK's, each as an array of its own


def fill_in(masks: Masks, rows: Any, fields: Mapping[str, Any]) -> None:
    for name, values in fields.items():
        masks[name][rows] = values


def about_as_many_runs(masks: Masks, rows: Integers) -> Integers:
    """To share out work. A polygon has two or so in each column."""
    starts, ends = masks["span"][rows].T
    columns = np.minimum(masks["right"][rows] - masks["left"][rows], masks["size"][rows, 1])
    runs: Integers = np.maximum(ends - starts, 2 * columns.astype(np.intp))
    return runs


def sources_of(masks: Masks) -> list[Any]:
    """Each mask's list of polygons, or its own compressed run lengths as bytes."""
    return [
        source if isinstance(source, list) else source[start:end]
        for source, start, end in zip(
            masks["source"].tolist(), *masks["span"].T.tolist(), strict=True
        )
    ]
