"""The ways in which "conforms" might be given unearned, or withheld unfairly."""

import math

import numpy as np
import pytest
from toys import always, except_on, has_crowd, has_ties, only_ap, reverses_ties, right, shifted

import refmap_conformance
from refmap import InputError
from refmap_conformance.cases.case import Case, reference_answer
from refmap_conformance.cases.edits import ids_of, referring
from refmap_conformance.cases.features import features_of
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.suite import selection
from refmap_conformance.suite.generated import labels, scores
from refmap_conformance.suite.generated.recipe import case_from
from refmap_conformance.suite.selection import under_variant
from refmap_conformance.suite.worked import worked_cases

pytestmark = pytest.mark.usefixtures("few_cases")
CROWDS = ["ignoring/crowd-match-is-not-false", "ignoring/crowd-missed"]


def certify(evaluator, **options):
    return refmap_conformance.certify(evaluator, diagnose=False, **options)


def failing(certificate):
    return [failure.case for failure in certificate.failures]


def lacking(key):
    return lambda answer: {name: value for name, value in answer.items() if name != key}


def has_negative_score(case):
    return any(row["score"] < 0 for row in case["detections"])


def has_own_thresholds(case):
    return len(case["settings"]["iou_thresholds"]) == 10


@pytest.mark.parametrize("protocol", ["coco", "voc2007", "voc2010"])
def test_a_right_evaluator_conforms(protocol):
    certificate = certify(right, protocol=protocol, strict=True)
    assert certificate.verdict == "conforms"
    assert {result.outcome for result in certificate.cases} == {"passed"}
    assert "S3" in certificate.rules_covered


@pytest.mark.parametrize(
    ("reply", "actual"),
    [
        ({}, "missing"),
        (None, "garbage"),
        ({"AP": None}, None),
        ({"AP": math.nan}, "NaN"),
        ({"AP": math.inf}, "Infinity"),
        (lacking("AP"), "missing"),
        (lacking("AR10"), "missing"),
        (lacking("classes"), "missing"),
        (lambda answer: answer | {"classes": answer["classes"] | {77: 0.5}}, 0.5),
        (ValueError("no"), "raised"),
    ],
)
def test_dodging_the_hard_cases_deviates(reply, actual):
    certificate = certify(except_on(has_crowd, reply))
    assert certificate.verdict == "deviates"
    assert failing(certificate) == CROWDS
    assert [failure.actual for failure in certificate.failures] == [actual, actual]


@pytest.mark.parametrize("mark", [0, -1, math.nan])
def test_a_number_where_none_is_defined_deviates(mark):
    def evaluate(case):
        value = right(case)["AP"]
        return {"AP": mark if value is None else value}

    assert failing(certify(evaluate)) == ["undefined/no-objects"]


def test_an_undefined_metric_may_be_left_out():
    def evaluate(case):
        return {name: value for name, value in right(case).items() if value is not None}

    assert certify(evaluate).verdict == "conforms"


def test_metrics_never_returned_are_untested():
    certificate = certify(only_ap)
    assert certificate.verdict == "conforms"
    assert certificate.metrics == ["AP"]
    assert {"AP50", "AR100", "classes"} <= set(certificate.untested.metrics)


def test_ap_is_part_of_the_protocol():
    evaluate = except_on(always, lacking("AP"))
    assert certify(evaluate).verdict == "partial"
    scoped = certify(evaluate, without=["ap"])
    assert scoped.verdict == "conforms"
    assert "without AP" in scoped.headline


def test_declining_part_of_the_protocol_is_partial_until_scoped_out():
    evaluate = except_on(has_crowd, NotImplementedError())
    certificate = certify(evaluate)
    assert certificate.verdict == "partial"
    assert not certificate.is_acceptable
    assert [(gap.tag, gap.cases) for gap in certificate.untested.declined] == [("crowd", CROWDS)]
    scoped = certify(evaluate, without="crowd")
    assert (scoped.verdict, scoped.untested.left_out) == ("conforms", 2)
    assert "without crowd" in scoped.headline


@pytest.mark.parametrize("without", [(), ("AP",)])
@pytest.mark.parametrize(
    "evaluate",
    [
        except_on(always, {}),
        except_on(always, {"AP": None}),
        except_on(always, NotImplementedError()),
        except_on(has_own_thresholds, NotImplementedError()),
    ],
)
def test_answering_nothing_of_the_protocol_never_conforms(evaluate, without):
    assert certify(evaluate, without=without).verdict != "conforms"


def test_other_settings_may_be_declined_but_not_crashed_on():
    def has_other_thresholds(case):
        return not has_own_thresholds(case)

    certificate = certify(except_on(has_other_thresholds, NotImplementedError()))
    assert certificate.verdict == "conforms"
    assert [gap.tag for gap in certificate.untested.optional] == ["custom-thresholds"]
    crashed = certify(except_on(has_other_thresholds, IndexError()))
    assert failing(crashed) == ["thresholds/given-lower"]


def test_recall_at_caps_that_were_not_given_shows_that_the_caps_went_unread():
    def evaluate(case):
        case["settings"]["max_detections"] = [1, 10, 100]
        return right(case)

    [failure] = certify(evaluate).failures
    assert (failure.case, failure.metric, failure.actual) == ("cap/given-caps", "AR2", "missing")


def test_unusual_input_may_be_refused_but_not_got_wrong():
    certificate = certify(except_on(has_negative_score, ValueError("negative")))
    assert certificate.verdict == "conforms"
    assert [gap.cases for gap in certificate.untested.refused] == [["ranking/negative-scores"]]
    for reply in (shifted(0.1), None, lambda answer: exit()):
        assert failing(certify(except_on(has_negative_score, reply))) == ["ranking/negative-scores"]


def test_a_crash_is_no_refusal_if_the_same_unusual_input_was_answered_elsewhere(suite_of):
    suite_of("scores-of-both-signs", "scores-all-negative")
    evaluate = except_on(lambda case: case["detections"][0]["score"] < -10, IndexError())
    assert failing(certify(evaluate)) == ["generated/scores-all-negative"]


@pytest.mark.parametrize("edge", ["left", "right"])
def test_a_crash_on_a_box_that_leaves_its_image_fails(few_cases, edge):
    few_cases[:] = ["matching/repeat-is-false", f"geometry/detection-past-the-{edge}-edge"]

    def leaves(case):
        return "outside-image" in features_of(case)

    assert failing(certify(except_on(leaves, IndexError()))) == few_cases[1:]
    assert certify(except_on(leaves, NotImplementedError())).verdict == "partial"
    assert certify(except_on(leaves, IndexError()), without="outside-image").verdict == "conforms"


@pytest.fixture
def suite_of(monkeypatch):
    """Makes the suite one worked case and these generated ones."""

    def choose(*names):
        recipes = [each for topic in (scores, labels) for each in topic.RECIPES]
        cases = [case_from(each, "coco", "bbox", 0) for each in recipes if each.name in names]
        monkeypatch.setattr(selection, "suite_cases", lambda *_: [worked_cases("coco")[0], *cases])

    return choose


def with_class_ids(held):
    """An evaluator that tells classes apart by what `held` makes of their ids."""

    def evaluate(case):
        ids = ids_of(case, "categories")
        first = dict(zip(held(ids), ids, strict=True))
        merged = referring(
            case, "category_id", dict(zip(ids, map(first.get, held(ids)), strict=True))
        )
        return {"AP": right(merged)["AP"]}

    return evaluate


@pytest.mark.parametrize(
    ("held", "failures"),
    [
        (list, []),
        (lambda ids: np.array(ids).astype(np.float32), ["past-float32"]),
        (lambda ids: np.array(ids).astype(np.int32), ["past-32-bits"]),
        (lambda ids: [list(range(max(ids) + 1))[each] for each in ids], []),  # a table by id
        (lambda ids: [max(each, 0) for each in ids], []),  # below 0 is padding
    ],
)
def test_large_class_ids_count_only_if_negative_ones_work(suite_of, held, failures):
    suite_of("class-ids-below-zero", "class-ids-past-float32", "class-ids-past-32-bits")
    certificate = certify(with_class_ids(held))
    assert failing(certificate) == [f"generated/class-ids-{name}" for name in failures]
    assert certificate.verdict == ("deviates" if failures else "conforms")


@pytest.mark.parametrize(
    ("error", "verdict"), [(OverflowError(), "deviates"), (MemoryError(), "conforms")]
)
def test_a_large_image_id_may_be_refused_but_not_overflow(suite_of, error, verdict):
    suite_of("image-ids-past-32-bits")
    evaluate = except_on(lambda case: "large-ids" in features_of(case), error)
    assert certify(evaluate).verdict == verdict


def test_conventions_are_listed_and_count_only_when_strict():
    ties = ["ranking/tie-false-listed-first", "ranking/tie-hit-listed-first"]
    lenient = certify(reverses_ties)
    assert (lenient.verdict, lenient.failures) == ("conforms", [])
    assert [each.case for each in lenient.conventions] == ties
    strict = certify(reverses_ties, strict=True)
    assert (strict.verdict, failing(strict), strict.conventions) == ("deviates", ties, [])


@pytest.mark.parametrize("reply", [TypeError("dicts have no order"), {"AP": math.nan}, {}])
def test_no_convention_excuses_giving_no_number(reply):
    assert certify(except_on(has_ties, reply)).verdict == "deviates"


@pytest.mark.parametrize("reply", [{"AP": 0.3}, None, lambda answer: exit()])
def test_robustness_never_changes_the_verdict(reply):
    certificate = certify(except_on(lambda case: not case["detections"], reply), strict=True)
    assert certificate.verdict == "conforms"
    assert [each.case for each in certificate.robustness] == ["robustness/no-detections"]


def test_a_number_for_invalid_input_is_shown():
    def has_nan(case):
        return any(math.isnan(row["score"]) for row in case["detections"])

    [shown] = certify(except_on(has_nan, {"AP": 0.5})).robustness
    assert (shown.case, shown.expected, shown.actual) == ("robustness/nan-score", "a refusal", 0.5)


def test_the_tolerance_decides_and_is_stated():
    assert certify(except_on(always, shifted(5e-7))).verdict == "conforms"
    evaluate = except_on(always, shifted(2e-6))
    assert certify(evaluate).verdict == "deviates"
    widened = certify(evaluate, tolerance=1e-5)
    assert widened.verdict == "conforms"
    assert widened.largest_error == pytest.approx(2e-6)
    assert "tolerance 1e-05" in widened.headline


@pytest.mark.parametrize("tolerance", [math.nan, math.inf, 1, -1e-9])
def test_a_tolerance_that_decides_nothing_is_refused(tolerance):
    with pytest.raises(InputError, match="tolerance"):
        certify(right, tolerance=tolerance)


@pytest.mark.parametrize("timeout", [math.nan, 0, -1])
def test_a_timeout_that_no_evaluator_could_meet_is_refused(timeout):
    with pytest.raises(InputError, match="timeout"):
        certify("pycocotools", timeout=timeout)


@pytest.mark.parametrize(("resolution", "verdict"), [(5e-5, "conforms"), (0.5, "partial")])
def test_few_digits_widen_the_tolerance_but_not_without_limit(monkeypatch, resolution, verdict):
    monkeypatch.setattr("refmap_conformance.adapters.InProcess.resolution", resolution)
    certificate = certify(except_on(always, shifted(4e-5)))
    assert certificate.verdict == verdict
    assert "tolerance" in certificate.headline


def test_leaving_out_every_required_case_is_refused(few_cases):
    few_cases[:] = [*CROWDS, "robustness/nan-score"]
    with pytest.raises(InputError, match="no required case"):
        certify(right, without=["crowd"])


def test_a_misspelt_tag_gets_a_hint():
    with pytest.raises(InputError, match="did you mean crowd"):
        certify(right, without=["difficult,crowds"])


def test_a_declared_variant_is_named_and_graded_by_its_own_answers(few_cases):
    def evaluate(case):
        case["settings"]["interpolation"] = "11-point"
        return right(case)

    def unvaried(case):
        del case["settings"]["interpolation"]
        return right(case)

    assert certify(evaluate, protocol="voc2010").verdict == "deviates"
    variant = {"protocol": "voc2010", "interpolation": "11-point"}
    assert certify(unvaried, **variant).verdict == "deviates"
    certificate = certify(evaluate, **variant)
    assert certificate.verdict == "conforms"
    assert "voc2010 bbox with interpolation=11-point" in certificate.headline


def test_a_case_that_a_variant_exposes_to_conventions_moves_tier():
    # Recall of 3/10 is exact under all-point AP, and lands on an inexact point of the 11.
    objects = [{"image_id": 1, "category_id": 1, "bbox": [50 * n, 0, 20, 20]} for n in range(10)]
    detections = [row | {"score": 0.9 - n / 10} for n, row in enumerate(objects[:3])]
    case_input = make_input("voc2010", "bbox", objects, detections)
    case = Case("three-of-ten", "required", case_input, reference_answer(case_input))
    assert under_variant(case, {"coordinates": "continuous"}).tier == "required"
    assert under_variant(case, {"interpolation": "11-point"}).tier == "convention"
