from dataclasses import replace
from itertools import permutations, product
from math import factorial, prod

import numpy as np
import pytest
from explain_data import PROTOCOLS, box, crowded_results, scored, worked_result
from hypothesis import assume, given, settings

from refmap.engine.evaluation import run
from refmap.explain.ties import tie_range


def tied_groups(result):
    detections, groups = result.inputs.dataset.detections, {}
    for position, category, score in zip(
        detections.position, detections.category, detections.score, strict=True
    ):
        groups.setdefault((-score, category), []).append(position)
    return [groups[key] for key in sorted(groups)]


def every_order(result):
    for order in product(*map(permutations, tied_groups(result))):
        rank = np.argsort(sum(order, ()))
        ranking = (lambda dataset, rank=rank: rank[dataset.detections.position],)
        yield run(replace(result.run.protocol, ranking=ranking), result.inputs.dataset)


def bounds_and_values(result):
    """For each defined metric and class: the claimed ends, and the value under every order."""
    found, runs = tie_range(result.run.protocol, result.inputs.dataset), list(every_order(result))
    ends = [[*end.metrics.values(), *end.classes] for end in (found.lowest, found.highest)]
    orders = [[*each.metrics.values(), *each.by_curve["AP"]] for each in runs]
    for lowest, highest, *values in zip(*ends, *orders, strict=True):
        if values[0] is None:
            assert lowest is None and highest is None
        else:
            yield lowest, highest, values


@settings(max_examples=250)
@given(crowded_results(most_detections=8))
def test_no_order_leaves_the_range(result):
    assume(prod(factorial(len(group)) for group in tied_groups(result)) <= 48)
    for lowest, highest, values in bounds_and_values(result):
        assert lowest - 1e-12 <= min(values) and max(values) <= highest + 1e-12


def tied(*boxes):
    return [{**each, "score": 0.5} for each in boxes]


ORDINARY = {
    "across images": ([box(0), box(0, image=2)], tied(box(0), box(0, 28, 2), box(300, image=3))),
    "in one image": ([box(0), box(100)], tied(box(0), box(100, 28), box(300))),
    "duplicates": ([box(0)], tied(box(0), box(0), box(0))),
    "duplicates of two objects": ([box(0), box(100)], tied(box(0), box(0), box(100), box(100))),
    "a close and a loose box": ([box(0)], tied(box(0), box(0, 25))),
    "a crowd": ([box(0), box(100, 200, iscrowd=1)], tied(box(0), box(120), box(160), box(400))),
    "perfect": ([box(0), box(8), box(16)], tied(box(0), box(8), box(16))),
}


@pytest.mark.parametrize("caps", [None, [1, 2]])
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", ORDINARY)
def test_both_ends_are_reached_in_ordinary_cases(name, protocol, caps):
    result = scored(*ORDINARY[name], protocol, max_detections=caps)
    for lowest, highest, values in bounds_and_values(result):
        assert (lowest, highest) == pytest.approx((min(values), max(values)), abs=1e-12)


def test_an_order_can_change_how_many_objects_are_found():
    # The first detection prefers the left object but would settle for the right one.
    result = scored([box(0), box(16)], tied(box(6), box(0)), iou_thresholds=0.5)
    spans = {span.name: span for span in result.explain.ties().metrics}
    assert (spans["AR100"].lowest, spans["AR100"].value, spans["AR100"].highest) == (0.5, 0.5, 1)


def test_a_tie_that_straddles_the_cap_of_100():
    misses = [box(300, score=0.9)] * 99
    span = scored([box(0)], misses + tied(box(300), box(0))).explain.ties().metrics[0]
    assert (span.lowest, span.value, span.highest) == pytest.approx((0, 0, 1 / 100))


def test_the_24_detections_span_their_two_published_values():
    report = worked_result("examples/twenty-four-detections", "voc2010").explain.ties()
    for span in report.metrics[0], report.classes[0]:
        assert (span.lowest, span.highest) == pytest.approx((1619 / 7245, 356 / 1449), abs=1e-15)
    assert report.tied_count == 6


@pytest.mark.parametrize("detections", [[], [box(300, score=0.9), box(0, score=0.8)]])
def test_without_ties_the_range_is_the_number(detections):
    result = scored([box(0)], detections)
    found = tie_range(result.run.protocol, result.inputs.dataset)
    assert found.lowest.metrics == found.highest.metrics == result.metrics
    assert found.tied_count == 0
