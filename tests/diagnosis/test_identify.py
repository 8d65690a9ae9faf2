"""The expected numbers are the published ones of the 24-detection example."""

import json

import pytest
from click.testing import CliRunner

from refmap.protocols import PROTOCOLS
from refmap.settings import Settings
from refmap_conformance.cases.case import dataset_of
from refmap_conformance.cli import main
from refmap_conformance.deviations import answer_under, deviated
from refmap_conformance.identification.hypotheses import hypotheses
from refmap_conformance.identification.trials import METRICS, Trials
from refmap_conformance.progress import quietly
from refmap_conformance.suite.generated import generated_cases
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
    assert result["conclusion"] == "consistent"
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
    assert "digits are too few" in identify("0.2").stdout
    assert identify("0.987654").stdout.startswith("Nothing fits")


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


@pytest.mark.parametrize(
    ("iou_type", "name"),
    [
        ("bbox", "coarse-scores"),
        ("bbox", "ignored-1"),
        ("bbox", "realistic"),
        ("segm", "ignored-1"),
        ("keypoints", "keypoints-unlabelled"),
    ],
)
def test_sharing_stages_changes_no_hypothesis_value(iou_type, name):
    cases = generated_cases("coco", iou_type, 0)
    dataset = dataset_of(next(each for each in cases if each.name == f"generated/{name}").question)
    protocols = ["coco"] if iou_type == "keypoints" else PROTOCOLS
    every = list(hypotheses([Settings(protocol, iou_type) for protocol in protocols]))
    shared = Trials(dataset, METRICS, quietly).values_of(every)
    assert list(shared) == every
    for each, values in shared.items():
        alone = answer_under(deviated(each.settings, each.model), dataset).metrics
        assert "AP" in values
        expected = {metric: alone[metric] for metric in values}
        assert values == pytest.approx(expected, rel=0, abs=0, nan_ok=True), each.describe("AP")
