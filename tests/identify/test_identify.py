"""The expected numbers are the published ones of the 24-detection example."""

import json

import pytest
from click.testing import CliRunner

from refmap_conformance.cli import main
from refmap_conformance.suite.worked import worked_cases


@pytest.fixture(scope="module")
def identify(tmp_path_factory):
    [case] = [
        case
        for case in worked_cases("voc2010")
        if case.name.startswith("examples/") and case.exact["AP"] == "356/1449"
    ]
    return identifier(case, tmp_path_factory.mktemp("data"))


def identifier(case, folder):
    paths = [folder / f"{part}.json" for part in ("ground_truth", "detections")]
    for path in paths:
        path.write_text(json.dumps(case.question[path.stem]))

    def run(reported, *more):
        return CliRunner().invoke(
            main, ["identify", *map(str, paths), "--reported", reported, *more]
        )

    return run


def found(outcome):
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


@pytest.mark.parametrize(
    ("reported", "way"),
    [
        ("0.245687", "voc2010 AP, iou_thresholds=0.3"),
        ("26.8398 %", "voc2007 AP, iou_thresholds=0.3"),
        ("22,5397", "voc2010 AP, iou_thresholds=0.3, coordinates=continuous"),
    ],
)
def test_a_protocol_and_its_settings_are_found(identify, reported, way):
    result = found(identify(reported, "--json"))
    assert way in [fit["description"] for fit in result["fits"]]


def test_a_number_that_was_cut_short_fits_and_says_so(identify):
    fit = found(identify("24.56%", "--json"))["fits"][0]
    assert (fit["value"], fit["is_cut"]) == (pytest.approx(356 / 1449), True)


def test_a_mistake_is_found_under_known_thresholds(identify):
    fits = found(identify("0.225397", "--iou", "0.3", "--protocol", "voc2010", "--json"))["fits"]
    assert ["extra-pixel-left-out"] in [fit["deviations"] for fit in fits]
    assert "object-detection-metrics" in [fit["evaluator"] for fit in fits]


def test_what_the_data_cannot_expose_is_measured_under_the_fits_own_settings(identify):
    result = found(identify("0.245687", "--json"))
    assert "ignored-objects-counted" in result["not_exposed"]  # nothing is difficult
    assert "extra-pixel-left-out" not in result["not_exposed"]  # it gives 71/315
    assert "consistent with" in identify("0.245687").stdout


def test_too_few_digits_and_no_fit_are_said_plainly(identify):
    assert "digits are too few" in " ".join(identify("0.2").stdout.split())
    outcome = identify("0.987654")
    assert (outcome.exit_code, "Nothing fits" in outcome.stdout) == (1, True)


def test_what_the_data_cannot_expose_is_behind_verbose(identify):
    assert "cannot expose" not in identify("0.245687").stdout
    assert "cannot expose" in identify("0.245687", "--verbose").stdout


def test_a_way_must_fit_every_number(identify):
    """One is the all-point AP and the other the 11-point AP, so no way gives both."""
    assert identify("AP30=0.245687").exit_code == 0
    assert identify("AP30=0.245687", "--reported", "AP=0.268398").exit_code == 1


@pytest.mark.parametrize(
    ("numbers", "words"),
    [
        (["AP=0.1", "mAP50-95=0.2"], "cannot all be different metrics"),
        (["0.1", "0.2", "0.3", "0.4"], "cannot all be different metrics"),
        (["F1=0.5"], "not the name of a metric"),
        (["AR=0.5"], "no metric AR here"),
        (["segm_mAP=0.5"], "--iou-type segm"),
    ],
)
def test_names_that_have_no_meaning_are_refused(identify, numbers, words):
    outcome = identify(numbers[0], *(word for each in numbers[1:] for word in ("--reported", each)))
    assert (outcome.exit_code, words in outcome.stderr) == (2, True)


@pytest.mark.parametrize("reported", ["", "high", "-0.5", "151", "nan", "0.5.1"])
def test_what_is_not_an_ap_is_refused(identify, reported):
    outcome = identify(reported)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "is not an AP" in outcome.stderr


def test_ap50_is_tried_when_its_threshold_is_the_only_one(tmp_path):
    [case] = [each for each in worked_cases("coco") if each.name == "examples/nine-objects-boxes"]
    options = ["--protocol", "coco", "--metric", "AP50", "--iou", "0.5", "--json"]
    outcome = identifier(case, tmp_path)(f"{case.expected.metrics['AP50']:.6f}", *options)
    assert found(outcome)["fits"][0]["description"] == "coco AP50, iou_thresholds=0.5"


def test_recall_at_a_threshold_is_not_taken_for_recall_at_50_detections(identify):
    assert "not the name of a metric" in identify("AR@0.5=0.3").stderr
