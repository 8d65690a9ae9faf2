"""Where correct evaluators could differ on an input, and so which tier it belongs to.

The checks err on the safe side: a convention that is found may turn out to move no number.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refmap.dataset import Dataset, Detections, Flags, Integers, Objects
from refmap.engine.curves import RECALL_POINTS
from refmap.engine.evaluation import rank
from refmap.engine.matching import candidate_pairs
from refmap.engine.ordering import order_by
from refmap.engine.pairs import Pairs
from refmap.engine.protocol import Protocol
from refmap.engine.steps import is_outside, is_within_cap
from refmap.errors import InputError
from refmap.protocols import build_protocol

from ..cases.case import CaseInput, Tier, dataset_of, iou_type_of, protocol_of, settings_of
from ..cases.edits import part_of, with_parts, without_rows
from .accidents import accidents_in
from .rounding import (
    FLOAT32_ERROR,
    corner_errors,
    fits_float32,
    in_float32,
    is_in_whole_pixels,
    sides,
    slack,
)

MARGIN = 1e-4  # overlaps closer than this may come out in either order
MOST_SLACK = 0.01  # a box that float32 blurs by more has no dependable overlap with anything
MOST_OBJECTS = 80_000  # with more in a class, float32 cannot tell every recall from the grid


class Blame(NamedTuple):
    """A convention, and rows without which it would not arise."""

    convention: str
    part: str
    positions: Integers


def conventions_in(case_input: CaseInput) -> list[str]:
    """Why correct evaluators could differ on a valid input. Empty if they could not."""
    return list(dict.fromkeys(blame.convention for blame in blames(case_input)))


def without_conventions(case_input: CaseInput) -> CaseInput:
    """The input less the rows that raise a convention, which may be every detection."""
    while found := blames(case_input):
        for part in ("annotations", "detections"):
            positions = {
                at for each in found if each.part == part for at in each.positions.tolist()
            }
            case_input = without_rows(case_input, part, positions)
    return case_input


def tier_of(case_input: CaseInput) -> Tier:
    try:
        if accidents_in(case_input):
            return "robustness"
        return "convention" if conventions_in(case_input) else "required"
    except InputError:
        return "robustness"


def blames(case_input: CaseInput) -> list[Blame]:
    protocol = build_protocol(settings_of(case_input))
    dataset = rank(protocol, dataset_of(case_input))
    checks = [score_blames, overlap_blames, rounding_blames, recall_blames]
    checks += [lvis_blames] * protocol_of(case_input).follows("L2")
    checks += [limit_blames] * protocol_of(case_input).follows("O5")
    found = [blame for check in checks for blame in check(protocol, dataset)]
    found += [*size_blames(case_input, protocol, dataset), *polygon_blames(case_input)]
    return [blame for blame in found if len(blame.positions)]


def polygon_blames(case_input: CaseInput) -> Iterator[Blame]:
    for part in ("annotations", "detections") if iou_type_of(case_input).counts_pixels else ():
        masks = (row["segmentation"] for row in part_of(case_input, part))
        is_in_doubt = [isinstance(mask, list) and any(map(has_tied_vertex, mask)) for mask in masks]
        yield Blame("a vertex midway between fifths of a pixel", part, np.flatnonzero(is_in_doubt))


def has_tied_vertex(polygon: list[float]) -> bool:
    """M2 rounds each coordinate to a fifth of a pixel, so the last bit of 12.3 decides."""
    fifths = 5 * np.array(polygon, dtype=float)
    return bool((np.abs(fifths % 1 - 0.5) <= 2 * FLOAT32_ERROR * np.abs(fifths)).any())


def size_blames(case_input: CaseInput, protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    """M3 and K3 size a detection by its box. COCO's results format has none beside a shape."""
    rows = case_input["detections"]
    if iou_type_of(case_input).has_boxes or not any("bbox" in row for row in rows):
        return
    bare = [{key: value for key, value in row.items() if key != "bbox"} for row in rows]
    own_areas = dataset_of(with_parts(case_input, detections=bare)).detections.area
    ranked = dataset.detections
    for size in dict.fromkeys(metric.size for metric in protocol.metrics):
        by_box, by_shape = is_outside(np.array([ranked.area, own_areas[ranked.position]]), size)
        positions = ranked.position[by_box != by_shape]
        yield Blame("a detection whose box and shape differ in size", "detections", positions)


def lvis_blames(protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    dataset = protocol.select(dataset)
    objects, detections = dataset.objects, dataset.detections
    yield Blame("a record of no area", "annotations", objects.position[objects.area <= 0])
    yield Blame("a record of no area", "detections", detections.position[detections.area <= 0])
    yield Blame(
        "iscrowd, which LVIS does not read", "annotations", objects.position[objects.is_crowd]
    )
    # L1 compares the scores of different classes. Does their order in the list decide anything?
    rounded = replace(detections, score=in_float32(detections.score).astype(float))
    forwards, backwards = (
        protocol.drops[0].is_dropped(replace(dataset, detections=rounded.take(rows)))
        for rows in (np.arange(len(rounded)), np.arange(len(rounded))[::-1])
    )
    yield Blame("tied scores", "detections", detections.position[forwards != backwards[::-1]])


def limit_blames(protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    """O5's limit only guards the authority's memory, and no real detector reaches it."""
    is_past = ~is_within_cap(protocol.places(dataset), protocol.cap)
    yield Blame("detections past the limit", "detections", dataset.detections.position[is_past])


def score_blames(protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    """Scores are compared only within a class."""
    ranked = dataset.detections
    same_class = ranked.category[1:] == ranked.category[:-1]
    is_tied = ranked.score[1:] == ranked.score[:-1]
    single = in_float32(ranked.score)
    is_nearly_tied = (single[1:] == single[:-1]) & ~is_tied
    later = ranked.position[1:]
    yield Blame("tied scores", "detections", later[same_class & is_tied])
    yield Blame(
        "scores that are equal in float32", "detections", later[same_class & is_nearly_tied]
    )


def overlap_blames(protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    lowest = max(min(protocol.thresholds) - MARGIN - 2 * MOST_SLACK, 1e-30)
    wider = replace(protocol, lowest_overlap=lambda _: lowest)
    pairs = candidate_pairs(wider, dataset, protocol.places(dataset))
    pairs = pairs.take(order_by([pairs.detection, pairs.overlap]))
    position = dataset.detections.position[pairs.detection]
    is_scaled = not is_in_whole_pixels(protocol)
    blur = slack(protocol, dataset.detections, is_scaled)[pairs.detection]
    blur += slack(protocol, dataset.objects, is_scaled)[pairs.object]
    margin = np.maximum(blur, MARGIN)

    distance = np.abs(pairs.overlap[:, None] - protocol.thresholds)
    is_near = distance < margin[:, None]
    if is_near.any() and not is_scaled:
        is_sure = is_exact_pair(protocol, dataset, pairs)[:, None] & is_exact_threshold(protocol)
        is_near &= ~(is_sure & (distance == 0))
    yield Blame("an overlap at or near a threshold", "detections", position[is_near.any(axis=1)])

    is_reusable = protocol.reusable(dataset) & protocol.ignored(dataset, protocol.metrics[0].size)
    is_reusable = is_reusable[pairs.object]
    is_tied = (
        (pairs.detection[1:] == pairs.detection[:-1])
        & (np.diff(pairs.overlap) < np.maximum(blur[1:] + blur[:-1], MARGIN))
        & (pairs.overlap[1:] + margin[1:] >= min(protocol.thresholds))
        & ~(is_reusable[1:] & is_reusable[:-1])  # either of two crowds will do
    )
    yield Blame("tied overlaps", "detections", position[1:][is_tied])


def is_exact_threshold(protocol: Protocol) -> Flags:
    """0.5, and a chosen threshold such as 0.25. COCO's own 0.75 is often built by adding steps."""
    thresholds = np.array(protocol.thresholds)
    is_dyadic: Flags = thresholds * 1024 % 1 == 0
    is_exact: Flags = is_dyadic if is_dyadic.all() else thresholds == 0.5
    return is_exact


def is_exact_pair(protocol: Protocol, dataset: Dataset, pairs: Pairs) -> Flags:
    """Whether float32 holds every step up to the division without rounding."""
    first = dataset.detections.box[pairs.detection]
    second = dataset.objects.box[pairs.object]
    areas = [sides(protocol, boxes).prod(axis=1) for boxes in (first, second)]
    has_exact_areas = fits_float32(np.array([*areas, areas[0] + areas[1]])).all(axis=0)
    has_exact_corners = (corner_errors(first) + corner_errors(second) == 0).all(axis=1)
    is_exact: Flags = has_exact_areas & has_exact_corners
    return is_exact


def rounding_blames(protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    sizes = protocol.settings.size_ranges or ()
    bounds = np.array(sorted({bound for _, *ends in sizes for bound in ends if bound}))
    parts: dict[str, Objects | Detections]
    parts = {"annotations": dataset.objects, "detections": dataset.detections}
    for part, rows in parts.items():
        is_blurred = slack(protocol, rows, not is_in_whole_pixels(protocol)) > MOST_SLACK
        yield Blame("coordinates that float32 blurs", part, rows.position[is_blurred])
        blur = slack(protocol, rows, is_scaled=False)  # sizes are in pixels
        is_rounded = (blur > 0) | ~fits_float32(rows.area)
        error = (blur + 2 * FLOAT32_ERROR) * is_rounded
        is_near = np.abs(rows.area[:, None] - bounds) < error[:, None] * bounds
        yield Blame("an area near a size bound", part, rows.position[is_near.any(axis=1)])


def recall_blames(protocol: Protocol, dataset: Dataset) -> Iterator[Blame]:
    """Unless 5 divides the count of objects, recall meets the grid only at exact quarters."""
    if protocol.settings.interpolation not in RECALL_POINTS:
        return
    for size in dict.fromkeys(metric.size for metric in protocol.metrics):
        counted = ~protocol.ignored(dataset, size)
        classes, positions = dataset.objects.category[counted], dataset.objects.position[counted]
        _, first, counts = np.unique(classes, return_index=True, return_counts=True)
        at_risk = (counts % 5 == 0) | (counts > MOST_OBJECTS)
        yield Blame("recall on an inexact grid point", "annotations", positions[first[at_risk]])
