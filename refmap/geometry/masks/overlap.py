"""The overlap of masks, counted on their runs. Every mask here has been checked."""

from typing import NamedTuple

import numpy as np

from ...dataset import Dataset, Flags, Floats, Integers
from ..boxes import over_union_or_detection
from ..checks import chunks
from .coding import texts_of
from .column import Masks, about_as_many_runs
from .runs import runs_of, where_set


class Line(NamedTuple):
    """Masks laid end to end, as one line of pixels."""

    run_ends: Floats  # from 0
    set_before: Floats  # each of those
    origins: Integers  # of each mask
    pixels: Floats  # set in each mask


def line_of(texts: list[bytes]) -> Line:
    runs, firsts = runs_of(texts)
    run_ends = np.append(0, runs.cumsum())
    set_before = np.append(0.0, where_set(runs, firsts).cumsum())
    pixels = np.diff(set_before[firsts], append=set_before[-1])
    return Line(run_ends.astype(np.float64), set_before, run_ends[firsts], pixels)


def shared_pixels(texts: list[bytes], line: Line, partners: Integers) -> tuple[Floats, Floats]:
    """For each mask, the pixels set in both it and its partner on the line, and in itself.

    Within a run of the line, the count of set pixels so far rises by 0 or by 1 a pixel. So
    interpolating gives it exactly, and its rise over a mask's set runs is the intersection.
    """
    runs, firsts = runs_of(texts)
    own = np.add.reduceat(where_set(runs, firsts), firsts)
    # Each mask's first run also leads from where the last mask ended to its partner's origin.
    origins = line.origins[partners]
    runs[firsts] += origins - np.append(0, origins + np.add.reduceat(runs, firsts))[:-1]
    set_before = np.interp(runs.cumsum(), line.run_ends, line.set_before)
    runs[1:] = set_before[1:] - set_before[:-1]
    shared = np.add.reduceat(where_set(runs, firsts), firsts)
    return shared.astype(np.float64), own.astype(np.float64)


def most_shared(found: Masks, detections: Integers, truth: Masks, objects: Integers) -> Floats:
    """By the columns that both masks reach."""

    def both(name: str) -> tuple[Floats, Floats]:
        return found[name][detections], truth[name][objects]

    columns = np.maximum(np.minimum(*both("right")) - np.maximum(*both("left")), 0)
    most: Floats = np.floor(columns * np.minimum(*both("tallest")))
    return most


def may_reach(lowest: float, most: Floats, found: Floats, truth: Floats, is_crowd: Flags) -> Flags:
    """Given the most pixels that each pair can share, and its own counts, NaN where unknown.

    All are whole numbers, so this bound and the overlap are rounded alike.
    """
    shared = np.fmin(most, np.fmin(found, truth))
    bound = over_union_or_detection(
        shared, np.fmax(found, shared), np.fmax(truth, shared), is_crowd
    )
    return (bound > 0) & (bound >= lowest)


def mask_overlap(
    dataset: Dataset, detections: Integers, objects: Integers, crowds: bool, lowest: float = 0.0
) -> Floats:
    """M1: pixels in both, over pixels in either.

    M4: where there are crowds, overlap with one is over the detection's own pixels.
    A pair that cannot reach `lowest` is not measured, and is given as 0.
    """
    found, truth = dataset.detections.shape, dataset.objects.shape
    assert found is not None and truth is not None
    is_crowd = dataset.objects.is_crowd[objects] & crowds
    most, pixels = most_shared(found, detections, truth, objects), found["pixels"][detections]
    near = may_reach(lowest, most, pixels, truth["pixels"][objects], is_crowd).nonzero()[0]
    near = near[objects[near].argsort(kind="stable")]
    is_new_object = np.diff(objects[near], prepend=-1) > 0
    work = about_as_many_runs(found, detections[near])
    work += about_as_many_runs(truth, objects[near]) * is_new_object

    overlaps = np.zeros(len(objects))
    for pairs in chunks(near, work):
        rows, partners = np.unique(objects[pairs], return_inverse=True)
        line = line_of(texts_of(truth.take(rows)))
        # Now that polygons are drawn, their counts of pixels rule out more pairs.
        kept = may_reach(lowest, most[pairs], pixels[pairs], line.pixels[partners], is_crowd[pairs])
        if kept.any():
            pairs, partners = pairs[kept], partners[kept]
            shared, own = shared_pixels(texts_of(found.take(detections[pairs])), line, partners)
            overlaps[pairs] = over_union_or_detection(
                shared, own, line.pixels[partners], is_crowd[pairs]
            )
    return overlaps
