"""Inputs that trip other evaluators, each with its right outcome."""

import copy
import json
from pathlib import Path

import pytest

import refmap

LINES = Path(__file__).with_name("reported_inputs.jsonl").read_text().splitlines()
CASES = {case["name"]: case for case in map(json.loads, LINES)}
CAUSES = {
    "unknown image id": r"record 1: unknown image 'shelf_a'.*--images-by",
    "unknown category id": r"record 2: unknown class 2.*--class-offset",
    "all boxes within 0..1, where the extra pixel has no meaning": r"0\.\.1.*extra pixel",
    "non-finite box": r"record 1: the box \[nan, nan, nan, nan\] is not finite",
    "negative box size": r"annotation 1: .*negative size",
    "ignore field has no effect": "ignore key has no effect",
    "boxes look like corners": "look like corners",
}


def check(case, ground_truth, detections):
    right = case["right"]
    if right.get("warn") == "boxes look like corners":  # they also leave their images
        right = {"refuse": right["warn"]}
    if "refuse" in right:
        with pytest.raises(refmap.InputError, match=CAUSES[right["refuse"]]):
            refmap.evaluate(ground_truth, detections, case["protocol"], **case["settings"])
        return
    result = refmap.evaluate(ground_truth, detections, case["protocol"], **case["settings"])
    metrics = {name: result.metrics[name] for name in right["metrics"]}
    assert metrics == pytest.approx(right["metrics"], abs=1e-12)
    if "warn" in right:
        [warning] = result.warnings
        assert CAUSES[right["warn"]] in warning
    else:
        assert result.warnings == []


def detections_text(case):
    return case.get("detections_text") or json.dumps(case["detections"])


@pytest.mark.parametrize("name", CASES)
def test_from_files(name, tmp_path):
    case = CASES[name]
    (tmp_path / "gt.json").write_text(json.dumps(case["ground_truth"]))
    (tmp_path / "dt.json").write_text(detections_text(case))
    check(case, tmp_path / "gt.json", tmp_path / "dt.json")


@pytest.mark.parametrize("name", CASES)
def test_from_memory_which_is_left_unchanged(name):
    case = CASES[name]
    inputs = copy.deepcopy(case["ground_truth"]), json.loads(detections_text(case))
    before = json.dumps(inputs)
    check(case, *inputs)
    assert json.dumps(inputs) == before
