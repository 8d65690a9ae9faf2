"""Writes run lengths as COCO's compressed text.

pycocotools' own writer overruns its buffer when every run of a mask is very long.
"""

import numpy as np

from ...dataset import Flags, Integers


def text_of_changes(changes: Integers, pixel_count: int) -> str:
    """M2: `changes` are the pixels that differ from the one before, background coming first."""
    runs = np.diff(np.concatenate([[0], changes, [pixel_count]]))
    runs[3:] = runs[3:] - runs[1:-2]
    characters = bytearray()
    for number in runs.tolist():
        while not -16 <= number < 16:
            characters.append(48 + 32 + (number & 31))
            number >>= 5
        characters.append(48 + (number & 31))
    return characters.decode()


def text_of_runs(runs: Integers) -> str:
    """Without empty runs, at which pycocotools would stop measuring."""
    ends, times = np.unique(runs.cumsum(), return_counts=True)
    return text_of_changes(ends[:-1][times[:-1] % 2 == 1], ends[-1])


def text_of_pixels(is_set: Flags) -> str:
    changes = np.diff(is_set.ravel(order="F"), prepend=False).nonzero()[0]
    return text_of_changes(changes, is_set.size)
