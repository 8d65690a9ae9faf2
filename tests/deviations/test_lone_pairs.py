"""Lone pairs never reach a matcher, which is sound only if every matcher would agree."""

import numpy as np
import pytest
from shape_scenes import scene

import refmap
from refmap.engine.matching import match_lone_pairs, match_pairs
from refmap.engine.pairs import Pairs
from refmap.protocols import build_protocol
from refmap.settings import Settings
from refmap_conformance.deviations import CATALOGUE

THRESHOLDS = (0.25, 0.5, 0.75, 1.0)
OVERLAPS = np.array(
    [near for each in (*THRESHOLDS, 1 - 1e-10) for near in np.nextafter(each, [0, each, 1])]
)


def as_set(matches):
    return set(zip(*(column.tolist() for column in vars(matches).values()), strict=True))


@pytest.mark.parametrize("name", ["coco", "voc2010"])
def test_each_matcher_takes_a_lone_pair_at_the_thresholds_that_it_reaches(name):
    rows = np.arange(len(OVERLAPS))
    records = [{"bbox": [0, 0, 9, 9], "iscrowd": row % 2} for row in rows]
    dataset = refmap.evaluate(*scene(records, records, size=None)).inputs.dataset
    reference = build_protocol(Settings(name, iou_thresholds=THRESHOLDS))
    mistaken = (
        instance.apply(reference)
        for deviation in CATALOGUE.values()
        if deviation.applies_to(name, "bbox") and not deviation.family
        for instance in deviation.instances()
    )
    pairs = Pairs(rows, rows[::-1], OVERLAPS)
    for protocol in (reference, *mistaken):
        by_the_rule = as_set(match_pairs(protocol, dataset, pairs, dataset.objects.is_crowd))
        assert as_set(match_lone_pairs(protocol, pairs)) == by_the_rule != set()
