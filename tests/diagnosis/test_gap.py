import json

import mistaken
import pytest
from click.testing import CliRunner

import refmap
from refmap_conformance.adapters import InProcess
from refmap_conformance.cases.case import box_count
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.cli import main
from refmap_conformance.diagnosis.gap import measure_gap
from refmap_conformance.progress import quietly


def test_the_causes_effects_on_the_users_data_add_up_to_the_gap(root):
    files = [
        str(root / "fixtures/example" / name) for name in ("ground_truth.json", "detections.json")
    ]
    words = ["certify", "trapezoid", "--json", "--data", *files, "--max-gap", "0.1"]
    outcome = CliRunner().invoke(main, words)
    data = json.loads(outcome.stdout)["data"]
    assert outcome.exit_code == 1
    assert data["expected"] == pytest.approx(refmap.evaluate(*files, "voc2010").metrics["AP"])
    assert abs(data["gap"]) > 0.1
    assert sum(effect["points"] for effect in data["effects"]) == pytest.approx(data["gap"])
    assert (data["remaining"], data["remainder"]) == (pytest.approx(0, abs=1e-9), None)


def test_data_that_disagree_for_an_unknown_reason_are_shrunk():
    objects = [
        {"image_id": image, "category_id": 1, "bbox": [10 + image, 20, 77.125, 30]}
        for image in range(1, 200)
    ]
    detections = [row | {"score": row["image_id"] / 256} for row in objects]
    detections[120] |= {"bbox": [131, 20, 77.125, 31.375]}
    evaluator = InProcess(mistaken.halves_ap_on_one_size_of_box)
    case_input = make_input("voc2010", "bbox", objects, detections)
    gap = measure_gap(evaluator, case_input, None, 1e-6, quietly)
    assert (gap.gap, gap.effects, gap.remaining) == (-50, [], -50)
    assert box_count(gap.remainder.example.question) == 2
