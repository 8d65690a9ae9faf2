"""The search for pairs worth measuring. It saves work, and decides nothing.

Most detections overlap nothing. Looking only inside each object's group and window finds the
few that may, without holding every pair in memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..dataset import Columns, Dataset, Floats, Integers
from ..ordering import Groups, order_by

PAIRS_IN_A_CHUNK = 32_768  # small enough for the processor's cache
CELLS = 1024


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


def nearby_pairs(
    groups: Groups, windows: Windows, detections: Integers
) -> Iterator[tuple[Integers, Integers]]:
    """In chunks, each object with those of the detections that are in its group and window."""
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
    by_cell = order_by([starts])
    first = cells.searchsorted(starts[by_cell], side="left")
    counts = cells.searchsorted(ends[by_cell], side="right") - first

    pairs_before = counts.cumsum() - counts
    chunk = pairs_before // PAIRS_IN_A_CHUNK
    boundaries = ((chunk[1:] != chunk[:-1]).nonzero()[0] + 1).tolist()
    for start, end in pairwise([0, *boundaries, len(counts)]):
        owner = np.arange(start, end).repeat(counts[start:end])
        pair_number = np.arange(len(owner)) + pairs_before[start : start + 1]
        yield detections[first[owner] + pair_number - pairs_before[owner]], by_cell[owner]
