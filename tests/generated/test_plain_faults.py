"""No accidental fault passes the required cases, and no correct evaluator fails them."""

import pytest
from plain_evaluator import Float32, Plain
from plain_faults import FAULTS

from refmap_conformance.cases.case import box_count
from refmap_conformance.suite.conventions import conventions_in

WELL_OVER_THE_TOLERANCE = 1e-5
IGNORING = {"crowd", "difficult", "area"}

# The large cases are built alike for every protocol, so COCO alone runs the faults that need them.
RUNS = [
    pytest.param(protocol, faulty, boxes, id=f"{protocol}-{name}")
    for name, (faulty, protocols, boxes) in FAULTS.items()
    for protocol in (protocols[:1] if boxes >= 150 else protocols[:2])
]


def error(evaluator, case):
    actual, expected = evaluator(case.question), case.expected.metrics["AP"]
    return float(actual != expected) if None in (actual, expected) else abs(actual - expected)


def is_quick(case):
    """The plain evaluator measures every pair of an image and class: a million, in this one."""
    return case.name != "generated/1031-hits-in-an-image"


def required(cases):
    return [case for case in cases if case.tier == "required"]


@pytest.mark.parametrize(("protocol", "faulty", "boxes"), RUNS)
def test_the_fault_moves_ap_in_a_case_with_nothing_ignored(suite, protocol, faulty, boxes):
    evaluator = faulty()
    assert any(
        error(evaluator, case) > WELL_OVER_THE_TOLERANCE
        for case in required(suite(protocol))
        if box_count(case.question) >= boxes
        and is_quick(case)
        and case.features.isdisjoint(IGNORING)
    )


@pytest.mark.parametrize(
    ("protocol", "correct", "tolerance"),
    [
        ("coco", Plain, 1e-12),
        ("coco", Float32, 1e-7),
        ("voc2007", Float32, 1e-7),
    ],
)
def test_a_correct_evaluator_passes(suite, protocol, correct, tolerance):
    cases = [case for case in required(suite(protocol)) if is_quick(case)]
    assert not [case.name for case in cases if error(correct(), case) > tolerance]


def test_the_convention_cases_do_tell_correct_evaluators_apart(suite):
    cases = [case for case in suite("coco") if case.tier == "convention"]
    moved = [case.question for case in cases if error(Float32(), case) > 1e-6]
    assert {each for case_input in moved for each in conventions_in(case_input)} >= {
        "tied scores",
        "tied overlaps",
        "an overlap at or near a threshold",
        "recall on an inexact grid point",
    }
