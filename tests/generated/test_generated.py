from collections import Counter
from itertools import islice

import pytest

import refmap
from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.known.pycocotools import evaluate
from refmap_conformance.cases.case import Answer, box_count, reference_answer
from refmap_conformance.cases.rules import RULES
from refmap_conformance.grading.differences import differences
from refmap_conformance.suite.conventions import tier_of
from refmap_conformance.suite.generated import generated_cases, random_case

TARGETS = [("coco", "bbox"), ("coco", "segm"), ("coco", "keypoints"), ("voc2007", "bbox")]


@pytest.mark.parametrize("target", TARGETS, ids="-".join)
def test_each_case_is_named_described_valid_and_in_its_tier(suite, target):
    cases = suite(*target)
    assert len({case.name for case in cases}) == len(cases)
    for case in cases:
        assert case.name.startswith("generated/") and case.title and case.catches
        assert case.rules and RULES.keys() >= set(case.rules)
        case_input = case.question
        if box_count(case_input) < 2000:
            assert tier_of(case_input) == case.tier, case.name
            assert case.tier != "required" or "tied-scores" not in case.features, case.name
        # With no `as_given`: an adapter around refmap.evaluate must conform as it stands.
        inputs = case_input["ground_truth"], case_input["detections"], case_input["protocol"]
        result = refmap.evaluate(*inputs, iou_type=case_input["iou_type"], **case_input["settings"])
        assert result.metrics == pytest.approx(case.expected.metrics, abs=1e-12), case.name


@pytest.mark.parametrize("iou_type", ["segm", "keypoints"])
def test_pycocotools_gives_every_answer(suite, iou_type):
    """For boxes, its certificate shows this."""
    cases = suite("coco", iou_type)
    replies = InProcess(evaluate).ask(case.question for case in cases)
    for case, reply in zip(cases, replies, strict=True):
        assert isinstance(reply, Answer), case.name
        assert not differences(case, reply, 1e-12, must_return=case.expected.metrics), case.name


def test_most_cases_are_plain(suite):
    unusual = {"crowd", "area", "fractional-coordinates", "outside-image", "scores-outside-unit"}
    cases = suite("coco")
    assert sum(case.features.isdisjoint(unusual) for case in cases) > 0.6 * len(cases)
    large = [case for case in cases if box_count(case.question) > 1000]
    assert large and all(case.features.isdisjoint(unusual) for case in large)


def test_another_seed_gives_other_inputs(suite):
    pairs = zip(islice(generated_cases("coco", "bbox", 1), 60), suite("coco"), strict=False)
    assert all(one.name == other.name and one.question != other.question for one, other in pairs)


def test_the_state_cases_differ_only_in_what_their_titles_say(suite):
    cases = [case for case in suite("coco") if case.name.startswith("generated/state-")]
    assert cases[0].question == cases[1].question == cases[-1].question
    assert len({box_count(case.question) for case in cases}) == 1
    assert len({case.expected.metrics["AP"] for case in cases}) == len(cases) - 2


@pytest.mark.parametrize("protocol", ["coco", "voc2007", "voc2010"])
@pytest.mark.parametrize("tier", ["required", "convention"])
def test_random_cases_are_small_varied_and_in_their_tier(protocol, tier):
    cases = [random_case(protocol, "bbox", seed, tier) for seed in range(60)]
    for case in cases:
        assert 2 <= box_count(case.question) <= 25
        assert tier_of(case.question) == case.tier == tier
        assert case.expected == reference_answer(case.question)
    assert len({case.expected.metrics["AP"] for case in cases}) > 25
    features = Counter(feature for case in cases for feature in case.features)
    assert features["crowd" if protocol == "coco" else "difficult"]
    assert features["fractional-coordinates"] and features["several-classes"]
    assert random_case(protocol, "bbox", 7, tier).question == cases[7].question
