"""Writes run lengths as COCO's compressed text.

pycocotools' own writer overruns its buffer when every run of a mask is very long.
"""

import numpy as np

from ...dataset import Flags, Integers


def text_of_changes(changes: Integers, pixel_count: int) -> str:
    """M2: `changes` are the pixels that differ from the one before, background coming first."""
    runs = np.diff(np.concatenate([[0], changes, [pixel_count]]))
    runs[3:] = runs[3:] - runs[1:-2]
    # Five bits at a time, lowest first, until what is left fits in five bits with its sign.
    left = runs[:, None] >> np.arange(0, 35, 5)
    has_more = (left < -16) | (left >= 16)
    is_written = np.ones_like(has_more)
    is_written[:, 1:] = has_more[:, :-1]
    characters: Integers = 48 + 32 * has_more + (left & 31)
    return characters[is_written].astype(np.uint8).tobytes().decode()


def text_of_runs(runs: Integers) -> str:
    """Without empty runs, at which pycocotools would stop measuring."""
    ends, times = np.unique(runs.cumsum(), return_counts=True)
    return text_of_changes(ends[:-1][times[:-1] % 2 == 1], ends[-1])


def text_of_pixels(is_set: Flags) -> str:
    changes = np.diff(is_set.ravel(order="F"), prepend=False).nonzero()[0]
    return text_of_changes(changes, is_set.size)
