"""The lvis package is the authority. It is asked through its known adapter."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refmap_conformance.adapters.known import lvis
from refmap_conformance.adapters.standalone.views import CaseViews
from refmap_conformance.cases.case import box_count, reference_answer
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.cases.labels import NEGATIVE, NOT_EXHAUSTIVE, with_frequencies
from refmap_conformance.strategies import questions
from refmap_conformance.suite.worked import own_cases

IDS = st.integers(1, 3)
# A coarse lattice, so that overlaps tie, and land on thresholds and on the bounds of the sizes.
BOXES = st.tuples(*[st.sampled_from([0, 16])] * 2, *[st.sampled_from([0, 32, 48, 64, 96])] * 2)
ROW = {"image_id": IDS, "category_id": IDS, "bbox": BOXES.map(list)}
FLAGS = {"ignore": st.just(1), "iscrowd": st.just(1), "area": st.sampled_from([0, 1024, 9216])}


@st.composite
def hard_inputs(draw):
    """Labels may contradict the objects, and the limit is low enough to be reached."""
    scored = ROW | {"score": st.sampled_from([0.2, 0.5, 0.9])}
    case_input = make_input(
        "lvis",
        "bbox",
        draw(st.lists(st.fixed_dictionaries(ROW, optional=FLAGS), min_size=2, max_size=12)),
        draw(st.lists(st.fixed_dictionaries(scored), min_size=4, max_size=25)),
        images=[1, 2, 3],
        classes=[1, 2, 3],
        labels={key: draw(st.sets(st.tuples(IDS, IDS))) for key in (NEGATIVE, NOT_EXHAUSTIVE)},
        max_detections=[draw(st.sampled_from([2, 5, 300]))],
    )
    return with_frequencies(case_input, draw(st.dictionaries(IDS, st.sampled_from("rcf"))))


def assert_authority_gives(answer, case_input, scratch):
    reply = lvis.evaluate(CaseViews(copy.deepcopy(case_input), str(scratch)))
    assert reply.pop("classes") == pytest.approx(answer.classes, abs=1e-12)
    assert reply == pytest.approx(answer.metrics, abs=1e-12)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("lvis")


@settings(max_examples=100)
@given(hard_inputs() | questions("lvis", strict=True) | questions("lvis", "segm", strict=True))
def test_hypothesis_finds_no_disagreement(scratch, case_input):
    assert_authority_gives(reference_answer(case_input), case_input, scratch)


@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
def test_it_gives_the_worked_answers(iou_type, scratch):
    cases = [each for each in own_cases("lvis", iou_type) if each.tier != "robustness"]
    assert len(cases) > 5
    for case in cases:
        if box_count(case.question) < 1000:
            assert_authority_gives(case.expected, case.question, scratch)
