"""The worked cases catch every known mistake, and raise no false alarm on a convention."""

from functools import cache
from random import Random

import pytest

from refmap_conformance.cases.case import box_count, dataset_of, settings_of
from refmap_conformance.cases.rules import RULES
from refmap_conformance.deviations import (
    CATALOGUE,
    adding,
    answer_under,
    applicable,
    deviated,
    kinds,
    model_of,
)
from refmap_conformance.grading.differences import differences
from refmap_conformance.suite import suite_cases
from refmap_conformance.suite.scope import DEFAULT_TOLERANCE
from refmap_conformance.suite.worked import worked_cases

PROTOCOLS = ("coco", "voc2007", "voc2010")
TARGETS = [(name, kind) for name in PROTOCOLS for kind in ("bbox", "segm")] + [
    ("coco", "keypoints")
]
KINDS = {
    *("geometry", "thresholds", "matching", "ranking", "ignore-rules", "cap", "integration"),
    *("averaging", "undefined", "reporting", "pycocotools-quirks"),
}


def prepared(cases):
    valid = sorted((case for case in cases if case.expected), key=lambda c: box_count(c.question))
    return [(case, settings_of(case.question), dataset_of(case.question)) for case in valid]


@cache
def worked(protocol, iou_type):
    return prepared(worked_cases(protocol, iou_type))


@cache
def required(protocol):
    return prepared(case for case in suite_cases(protocol, "bbox", 0) if case.tier == "required")


def failures(model, cases):
    for case, settings, dataset in cases:
        answer = answer_under(deviated(settings, model), dataset)
        if differences(case, answer, DEFAULT_TOLERANCE):
            yield case.name


def test_names_are_distinct():
    assert len(CATALOGUE) == sum(len(kind.deviations) for kind in kinds.KINDS)


def test_a_fix_speaks_only_of_the_protocol_in_use():
    for deviation in CATALOGUE.values():
        for protocol in deviation.protocols & {*PROTOCOLS}:
            other = "voc" if protocol == "coco" else "coco"
            assert other not in deviation.fix_under(protocol).lower().replace("pycocotools", "")
    assert "free" in CATALOGUE["pairs-by-iou"].fix_under("coco")
    assert "is false" in CATALOGUE["pairs-by-iou"].fix_under("voc2007")


def test_every_entry_is_described():
    assert {deviation.kind for deviation in CATALOGUE.values()} == KINDS
    for deviation in CATALOGUE.values():
        assert deviation.mistake.endswith(".")
        assert all(deviation.fix_under(protocol).endswith(".") for protocol in PROTOCOLS)
        assert ("{}" in deviation.mistake) == bool(deviation.parameter)
        assert set(deviation.rules.split()) <= RULES.keys()
        assert all(deviation.rules_under(protocol) for protocol in deviation.protocols)
        assert {deviation.includes, *deviation.hides.split()} <= {"", *CATALOGUE}


@pytest.mark.parametrize(
    ("protocol", "iou_type", "name"),
    [
        (protocol, iou_type, deviation.name)
        for protocol, iou_type in TARGETS
        for deviation in applicable(protocol, iou_type)
        if iou_type == "bbox" or "bbox" not in deviation.iou_types
    ],
)
def test_a_worked_case_of_its_tier_catches_it(protocol, iou_type, name):
    deviation = CATALOGUE[name]
    tiers = {deviation.tier, "required"} if deviation.may_be_required else {deviation.tier}
    cases = [each for each in worked(protocol, iou_type) if each[0].tier in tiers]
    assert next(failures(frozenset(deviation.instances()[:1]), cases), None)


def conventions(protocol):
    lesser = [each for each in applicable(protocol) if each.tier != "required"]
    return [each.instances()[0] for each in lesser if not each.may_be_required]


@pytest.mark.parametrize(
    ("protocol", "iou_type", "label", "is_required"),
    [
        ("coco", "bbox", "strict-threshold", False),
        ("coco", "segm", "strict-threshold", True),
        ("voc2010", "bbox", "strict-threshold", True),
        ("coco", "bbox", "epsilon-in-union=1e-16", False),
        ("coco", "bbox", "epsilon-in-union=1e-7", True),
        ("coco", "segm", "detection-size-from-mask", False),
    ],
)
def test_where_a_convention_is_required(protocol, iou_type, label, is_required):
    cases = [each for each in worked(protocol, iou_type) if each[0].tier == "required"]
    cases = required(protocol) if iou_type == "bbox" else cases
    assert any(failures(model_of(label), cases)) == is_required


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_convention_or_quirk_alone_fails_a_required_case(protocol):
    for instance in conventions(protocol):
        assert not list(failures(frozenset({instance}), required(protocol))), instance.label


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_nor_do_they_together(protocol):
    chance = Random(0)
    for _ in range(8):
        model = frozenset()
        for instance in chance.sample(conventions(protocol), len(conventions(protocol))):
            model = adding(model, instance)
        assert not list(failures(model, required(protocol))), [each.label for each in model]
