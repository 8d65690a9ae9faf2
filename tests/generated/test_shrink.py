import copy
from functools import partial

import pytest
from plain_evaluator import Plain
from plain_faults import FAULTS

from refmap_conformance.cases.case import box_count
from refmap_conformance.cases.edits import ids_of
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.shrinking.needs import needs
from refmap_conformance.shrinking.search import shrink
from refmap_conformance.suite.conventions import conventions_in, tier_of
from refmap_conformance.suite.generated import random_case

AMPLE = 600


class CountsCrowds(Plain):
    def is_ignored(self, row):
        return False


def differs(faulty, case_input):
    right, wrong = Plain()(case_input), faulty()(case_input)
    return right != wrong and (None in (right, wrong) or abs(right - wrong) > 1e-6)


def named(suite, name):
    return next(case for case in suite("coco") if case.name == f"generated/{name}").question


def test_a_realistic_input_shrinks_to_what_the_fault_needs(suite):
    start = named(suite, "realistic")
    before, asked = copy.deepcopy(start), []

    def still_fails(case_input):
        asked.append(case_input)
        return differs(CountsCrowds, case_input)

    shrunk, is_smallest = shrink(start, still_fails, AMPLE)
    assert is_smallest and start == before
    assert box_count(shrunk) == 2 and differs(CountsCrowds, shrunk)
    assert needs(shrunk) == ["only with a crowd region"]
    assert ids_of(shrunk, "images") == ids_of(shrunk, "categories") == [1]
    assert {tier_of(case_input) for case_input in asked} == {"required"}
    assert len(asked) < 200


@pytest.mark.parametrize(
    ("fault", "case", "expected"),
    [
        (
            "first 100 detections of a class",
            "131-in-an-image",
            "only with more than 100 detections",
        ),
        ("score 0 read as none", "scores-from-zero-to-one", "only with a score of exactly 0"),
        ("image ids in 32 bits", "image-ids-past-32-bits", "only with an id of 2^31 or more"),
        ("boxes at negative x dropped", "negative-coordinates", "only with a coordinate below 0"),
        ("first 20 classes", "23-classes", "only with more than 10 classes"),
    ],
)
def test_needs_names_what_is_left(suite, fault, case, expected):
    shrunk = shrink(named(suite, case), partial(differs, FAULTS[fault][0]), AMPLE).question
    assert expected in needs(shrunk)


def test_fractions_go_unless_the_fault_needs_them(suite):
    def is_partly_found(case_input):
        return 0.1 < (Plain()(case_input) or 0) < 0.9

    for case in ("normalised-boxes", "tiny-boxes", "decimal-detections"):
        shrunk = shrink(named(suite, case), is_partly_found, AMPLE).question
        assert "only with a coordinate that is not a whole number" not in needs(shrunk)
    rounds = FAULTS["coordinates to 2 decimals"][0]
    shrunk = shrink(named(suite, "normalised-boxes"), partial(differs, rounds), AMPLE).question
    assert "only with a coordinate that is not a whole number" in needs(shrunk)


def test_a_fault_that_needs_nothing_keeps_one_detection():
    shrunk = shrink(
        random_case("coco", "segm", 3).question, lambda case_input: True, AMPLE
    ).question
    assert (box_count(shrunk), len(shrunk["detections"]), needs(shrunk)) == (1, 1, [])


def test_a_convention_goes_unless_the_fault_needs_it(suite):
    start = named(suite, "coarse-scores")
    without = shrink(start, lambda case_input: len(case_input["detections"]) > 2, AMPLE).question
    assert not conventions_in(without)
    needed = shrink(
        start, lambda case_input: "tied scores" in conventions_in(case_input), AMPLE
    ).question
    assert (box_count(needed), needs(needed)) == (2, ["only with equal scores"])


def test_with_no_time_nothing_is_asked():
    start = random_case("coco", "bbox", 0).question
    shrunk, is_smallest = shrink(start, lambda case_input: pytest.fail("asked"), 0)
    assert shrunk is start and not is_smallest


def test_an_input_with_no_boxes_is_left_as_it_is():
    start = make_input("coco", "bbox", [], [])
    assert shrink(start, lambda case_input: True, AMPLE) == (start, False)
