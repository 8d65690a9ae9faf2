"""The mistakes that only LVIS, DOTA, Open Images and oriented boxes allow are caught and named."""

from functools import cache

import pytest

from refmap_conformance import certify
from refmap_conformance.cases.case import box_count, dataset_of, settings_of
from refmap_conformance.deviations import answer_under, applicable, deviated, model_of
from refmap_conformance.grading.differences import differences
from refmap_conformance.suite.scope import DEFAULT_TOLERANCE
from refmap_conformance.suite.worked import own_cases, worked_cases

SUITES = [("lvis", "bbox"), ("lvis-fixed", "bbox"), ("dota", "obb"), ("openimages", "bbox")]
SHARED = {*applicable("coco"), *applicable("voc2010")}
OWN = [
    (*suite, each)
    for suite in [*SUITES, ("coco", "obb")]
    for each in applicable(*suite)
    if each not in SHARED and (suite[0] != "coco" or not each.applies_to("dota", "obb"))
]


@cache
def prepared(protocol, iou_type, source):
    cases = sorted(source(protocol, iou_type), key=lambda case: box_count(case.question))
    return [(each, dataset_of(each.question)) for each in cases if each.expected]


def failures(deviation, cases, tiers):
    model = frozenset(deviation.instances()[:1])
    for case, dataset in cases:
        if case.tier in tiers:
            answer = answer_under(deviated(settings_of(case.question), model), dataset)
            if differences(case, answer, DEFAULT_TOLERANCE):
                yield case.name


@pytest.mark.parametrize(
    ("protocol", "iou_type", "deviation"), OWN, ids=lambda each: getattr(each, "name", each)
)
def test_a_worked_case_of_its_tier_catches_it(protocol, iou_type, deviation):
    tiers = {deviation.tier, "required"} if deviation.may_be_required else {deviation.tier}
    own = prepared(protocol, iou_type, own_cases)
    assert any(failures(deviation, own, tiers)) or any(
        failures(deviation, prepared(protocol, iou_type, worked_cases), tiers)
    )
    if "required" not in tiers:
        assert not list(failures(deviation, own, {"required"}))


def test_diagnosis_names_two_mistakes_of_open_images():
    model = model_of("unverified-detections-scored", "groups-ignored")

    def evaluate(case):
        return answer_under(deviated(settings_of(case), model), dataset_of(case)).metrics

    certificate = certify(evaluate, "openimages", without=["over-10000-boxes"])
    named = {cause.name for cause in certificate.diagnosis.causes}
    assert named == {each.deviation.name for each in model}
