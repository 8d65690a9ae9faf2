"""The search for pairs worth measuring. It saves work, and decides nothing.

Most detections overlap nothing. Looking only inside each object's group and window finds the
few that may, without holding every pair in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dataset import Columns, Dataset, Floats, Integers
from .ordering import Groups, order_by, stretches

PAIRS_IN_A_CHUNK = 16_384  # small enough for the processor's cache
CELLS = 1024
PAIRS_WORTH_SCREENING = 256


@dataclass(frozen=True, eq=False)
class Pairs(Columns):
    detection: Integers
    object: Integers
    overlap: Floats


@dataclass(frozen=True, eq=False)
class Windows:
    """A point on a line for each detection, and for each object the stretch to look in."""

    points: Floats
    starts: Floats
    ends: Floats


def everywhere(dataset: Dataset, lowest_overlap: float) -> Windows:
    """Windows that hold every detection."""
    origin = np.zeros(len(dataset.objects))
    return Windows(np.zeros(len(dataset.detections)), origin, origin)


@dataclass(frozen=True, eq=False)
class Screened:
    """A costly overlap that, told the `lowest` that matters, gives 0 for some pairs below it.

    Called as any other overlap, it measures every pair. So does whatever wraps it: only the search
    for a protocol whose overlap is this very object may skip any.
    """

    measure: Callable[..., Floats]

    def __call__(self, *pairs: Any, **parts: Any) -> Floats:
        return self.measure(*pairs, **parts)


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some objects, each with the stretch of `detections` that is near it."""

    objects: Integers
    firsts: Integers
    counts: Integers
    detections: Integers

    def pairs(self) -> tuple[Integers, Integers]:
        """The detection and the object of each."""
        pairs_before = self.counts.cumsum() - self.counts
        shifts = (self.firsts - pairs_before).repeat(self.counts)
        return self.detections[np.arange(len(shifts)) + shifts], self.objects.repeat(self.counts)


def nearby_pairs(groups: Groups, windows: Windows, detections: Integers) -> list[Chunk]:
    """Each object with those of the detections that are in its group and window."""
    detections = detections[np.isin(groups.detections[detections], groups.objects)]
    points = windows.points[detections]
    low, high = points.min(initial=0.0), points.max(initial=1.0)

    def cell(group: Integers, place: Floats) -> Integers:
        """Group and place as one integer that keeps their order."""
        along = (np.minimum(np.maximum(place, low), high) - low) * ((CELLS - 1) / (high - low))
        cells: Integers = group * CELLS + along.astype(np.intp)
        return cells

    cells = cell(groups.detections[detections], points)
    order = order_by([cells])
    cells, detections = cells[order], detections[order]

    # Objects are taken group by group, which keeps an image's masks in one chunk.
    starts, ends = cell(groups.objects, windows.starts), cell(groups.objects, windows.ends)
    objects = order_by([starts])
    firsts = cells.searchsorted(starts[objects], side="left")
    counts = cells.searchsorted(ends[objects], side="right") - firsts
    return [
        Chunk(objects[rows], firsts[rows], counts[rows], detections)
        for rows in stretches(counts, PAIRS_IN_A_CHUNK)
    ]
