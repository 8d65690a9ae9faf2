"""refmap and pycocotools are held to the worked answers, never the answers to them."""

from copy import deepcopy
from fractions import Fraction

import by_definition
import pytest

import refmap
from refmap.engine import matching
from refmap.protocols import PROTOCOLS
from refmap_conformance.cases.case import reference_answer
from refmap_conformance.suite.borrowed import lender_of
from refmap_conformance.suite.hashes import SUITES
from refmap_conformance.suite.worked import borrowed_cases, own_cases, worked_cases, written_cases

CASES = [case for suite in SUITES for case in own_cases(*suite)]
VALID = [case for case in CASES if case.expected]


def each(cases):
    return pytest.mark.parametrize(
        "case", cases, ids=lambda case: f"{case.question['protocol']}:{case.name}"
    )


def close_to(expected):
    return pytest.approx(expected, abs=1e-12)


def example(name, protocol="voc2010"):
    return next(
        case
        for case in CASES
        if case.name == f"examples/{name}" and case.question["protocol"] == protocol
    )


def evaluate(case_input, **changes):
    return refmap.evaluate(
        case_input["ground_truth"],
        case_input["detections"],
        case_input["protocol"],
        **{
            "as_given": True,
            "iou_type": case_input["iou_type"],
            **case_input["settings"],
            **changes,
        },
    )


def test_every_file_is_a_case_of_some_protocol():
    assert {case.name for case in CASES} == written_cases().keys()


@each(VALID)
def test_refmap_gives_the_worked_answer(case):
    answer = reference_answer(case.question)
    assert answer.metrics == close_to(case.expected.metrics)
    assert answer.classes == close_to(case.expected.classes)
    for literal in True, False:
        assert evaluate(case.question, literal=literal).metrics == close_to(case.expected.metrics)


@pytest.mark.parametrize("suite", [each for each in SUITES if lender_of(*each)], ids="-".join)
def test_a_borrowed_answer_holds_under_its_new_protocol(suite):
    cases = borrowed_cases(*suite)
    assert len(cases) >= 10
    for case in cases:
        answer = reference_answer(case.question)
        assert answer.metrics == close_to(case.expected.metrics), case.name
        assert answer.classes == close_to(case.expected.classes), case.name


@each(
    [c for c in CASES if (c.question["protocol"], c.question["iou_type"]) in by_definition.DEFINED]
)
def test_the_definition_alone_gives_the_worked_answer_or_refuses(case):
    if not case.expected:
        with pytest.raises(ValueError):
            by_definition.evaluate(case.question)
        return
    metrics = by_definition.evaluate(case.question)
    assert metrics.pop("classes") == close_to(case.expected.classes)
    assert metrics == close_to(case.expected.metrics)


def test_the_matchers_give_the_worked_answers_with_no_pair_spared_them(monkeypatch):
    def all_contested(pairs, object_count):
        none = pairs.where(pairs.object < 0)
        return matching.PairsByRivalry(lone=none, queued=none, contested=pairs)

    monkeypatch.setattr(matching, "by_rivalry", all_contested)
    for case in VALID:
        assert reference_answer(case.question).metrics == close_to(case.expected.metrics), case.name


@each([case for case in CASES if not case.expected])
def test_refmap_refuses_invalid_input(case):
    assert case.tier == "robustness"
    with pytest.raises(refmap.InputError):
        evaluate(case.question)
    with pytest.raises(refmap.InputError):
        reference_answer(case.question)


@each(
    [
        case
        for iou_type in ("bbox", "segm", "keypoints")
        for case in own_cases("coco", iou_type)
        if case.tier != "robustness"
    ]
)
def test_pycocotools_gives_the_worked_answer(case, authority):
    evaluation = authority(deepcopy(case.question))
    # A case lists its metrics in the order of pycocotools' own summary.
    metrics = dict(zip(case.expected.metrics, evaluation.stats, strict=True))
    all_sizes_largest_cap = evaluation.eval["precision"][:, :, :, 0, -1]
    by_class = all_sizes_largest_cap.mean(axis=(0, 1))
    classes = dict(zip(evaluation.params.catIds, by_class, strict=True))
    for given, expected in (metrics, case.expected.metrics), (classes, case.expected.classes):
        assert {key: None if x == -1 else x for key, x in given.items()} == close_to(expected)


@pytest.mark.parametrize(
    ("name", "protocol", "published"),
    [
        ("twenty-four-detections", "voc2010", "356/1449"),
        ("twenty-four-detections", "voc2007", "62/231"),
        ("twenty-four-detections-swapped", "voc2010", "1619/7245"),
        ("nine-objects-boxes", "voc2010", "8/9"),
        ("nine-objects-masks", "voc2010", "7/9"),
    ],
)
def test_the_examples_hold_their_known_figures(name, protocol, published):
    assert example(name, protocol).exact["AP"] == published


def test_the_24_detections_lose_their_last_hit_without_the_extra_pixel():
    result = evaluate(example("twenty-four-detections").question, coordinates="continuous")
    assert result.metrics["AP"] == close_to(71 / 315)


@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [
        ("11-point", (6 + 5 * Fraction(2, 3)) / 11),
        ("101-point", (51 + 50 * Fraction(2, 3)) / 101),
        ("all-point", (1 + Fraction(2, 3)) / 2),
        ("trapezoid", ((1 + 1) + (Fraction(1, 2) + Fraction(2, 3))) / 2 / 2),
    ],
)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_declared_interpolations_on_hit_false_hit(protocol, interpolation, expected):
    cases = worked_cases(protocol, PROTOCOLS[protocol].own_iou_type)
    case = next(each for each in cases if each.name == "integration/hit-false-hit")
    result = evaluate(case.question, interpolation=interpolation)
    assert result.metrics["AP"] == close_to(float(expected))


def test_boxes_scaled_to_one_are_refused_under_the_extra_pixel():
    case_input = deepcopy(example("nine-objects-boxes").question)
    for row in [*case_input["ground_truth"]["annotations"], *case_input["detections"]]:
        row["bbox"] = [value / 640 for value in row["bbox"]]
    with pytest.raises(refmap.InputError):
        evaluate(case_input, as_given=False)
    assert evaluate(case_input, coordinates="continuous").metrics["AP"] == close_to(8 / 9)
