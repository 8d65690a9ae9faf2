import json

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import refmap
from refmap_conformance.cases.features import features_of
from refmap_conformance.strategies import boxes, cases, questions
from refmap_conformance.suite.conventions import conventions_in

TARGETS = [("coco", "bbox"), ("voc2007", "bbox"), ("voc2010", "segm"), ("coco", "keypoints")]


@given(boxes(largest=9))
def test_boxes_are_whole_and_in_range(box):
    assert len(box) == 4 and all(type(each) is int and 1 <= each <= 9 for each in box)


@pytest.mark.parametrize("target", TARGETS, ids="-".join)
@settings(max_examples=25)
@given(data=st.data(), strict=st.booleans())
def test_a_case_is_plain_json_with_the_references_answer(target, data, strict):
    case = data.draw(cases(*target, strict=strict))
    case_input = case.question
    assert json.loads(json.dumps(case_input, allow_nan=False)) == case_input
    assert case.tier in ("required", "convention")[: 1 + strict]
    inputs = case_input["ground_truth"], case_input["detections"], target[0]
    result = refmap.evaluate(*inputs, as_given=True, iou_type=target[1], **case_input["settings"])
    assert result.metrics == case.expected.metrics


@settings(max_examples=40)
@given(questions(without=["crowd", "fractional-coordinates", "several-classes", "zero-ids"]))
def test_tags_can_be_left_out(case_input):
    tags = {"crowd", "fractional-coordinates", "several-classes", "zero-ids"}
    assert features_of(case_input).isdisjoint(tags)


def test_the_search_reaches_each_feature_and_convention():
    unseen = {
        *("crowd", "area", "fractional-coordinates", "negative-coordinates", "empty-boxes"),
        *("scores-outside-unit", "zero-score", "zero-ids", "large-ids", "sparse-classes"),
        *("over-100-detections", "custom-thresholds", "custom-caps", "image-without-objects"),
        *("tied scores", "tied overlaps", "an overlap at or near a threshold"),
    }

    def is_last(case_input):
        unseen.difference_update(features_of(case_input), conventions_in(case_input))
        return not unseen

    search = settings(max_examples=3000, phases=[Phase.generate], database=None)
    find(questions(strict=True), is_last, settings=search)
    assert not unseen


def test_a_misspelt_argument_is_refused_at_once():
    with pytest.raises(refmap.InputError, match="did you mean crowd"):
        questions(without=["crowds"])
    with pytest.raises(refmap.InputError, match="protocol"):
        cases("voc")
