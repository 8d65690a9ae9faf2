import json

import pytest

import refmap
from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.known.pycocotools import evaluate as pycocotools
from refmap_conformance.cases.case import reference_answer
from refmap_conformance.cases.from_data import input_of
from refmap_conformance.certification.measuring import users_data
from refmap_conformance.suite.scope import Scope
from refmap_conformance.suite.worked import worked_cases

SUITES = [("coco", "bbox"), ("voc2007", "bbox"), ("coco", "segm"), ("coco", "keypoints")]


def input_from(truth, detections, protocol, iou_type="bbox", **settings):
    result = refmap.evaluate(
        truth, detections, protocol, as_given=True, iou_type=iou_type, **settings
    )
    case_input = input_of(result.inputs.dataset, protocol, iou_type, **settings)
    return json.loads(json.dumps(case_input))  # which only plain values survive


@pytest.mark.parametrize(("protocol", "iou_type"), SUITES)
def test_reading_and_writing_a_worked_case_keeps_its_answer(protocol, iou_type):
    for case in worked_cases(protocol, iou_type):
        if case.tier != "robustness":
            truth, detections = case.question["ground_truth"], case.question["detections"]
            settings = case.question["settings"]
            case_input = input_from(truth, detections, protocol, iou_type, **settings)
            metrics = reference_answer(case_input).metrics
            assert metrics == pytest.approx(case.expected.metrics, abs=1e-12), case.name


def test_names_become_numbers_in_the_order_that_breaks_ties():
    box = {"class_id": "cat", "bbox": [0, 0, 10, 10]}
    truth = [box | {"image_id": "b"}, box | {"image_id": "a", "bbox": [50, 50, 60, 60]}]
    found = [box | {"image_id": name, "confidence": 0.5} for name in "ba"]
    dataset = refmap.evaluate(truth, found, gt_layout="xyxy", dt_layout="xyxy").inputs.dataset
    case_input = input_of(dataset, "coco", "bbox")
    # The miss in image a is ranked first: precision 1/2 at the 51 points up to recall 1/2.
    [answer] = InProcess(pycocotools).ask([case_input])
    assert answer.metrics["AP"] == pytest.approx(51 / 2 / 101)
    assert all(image["width"] >= 60 for image in case_input["ground_truth"]["images"])


@pytest.mark.parametrize(
    ("iou_type", "truth", "detections"),
    [
        (
            "segm",
            "coco_val2014_100/instances_val2014_100.json",
            "coco_val2014_100/instances_val2014_fakesegm100_results.json",
        ),
        ("keypoints", "coco_keypoints/gt_dataset.json", "coco_keypoints/dt_dataset.json"),
    ],
)
def test_pycocotools_scores_the_input_as_refmap_the_files(shared, iou_type, truth, detections):
    files = [shared / "data/real" / name for name in (truth, detections)]
    [answer] = InProcess(pycocotools).ask([input_from(*files, "coco", iou_type)])
    assert answer.metrics == pytest.approx(refmap.evaluate(*files, iou_type=iou_type).metrics)


def test_the_sigmas_that_a_data_set_states_reach_the_evaluator(tmp_path):
    for name, text in {
        "data.yaml": "names: [cat]\nkpt_shape: [2, 3]\nkpt_oks_sigmas: [0.1, 0.2]",
        "labels/val/a.txt": "0 0.5 0.5 0.5 0.5 0.4 0.4 2 0.6 0.6 2",
        "found/a.txt": "0 0.5 0.5 0.5 0.5 0.5 0.4 0.9 0.6 0.6 0.9 0.9",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    files, scope = (tmp_path / "labels/val", tmp_path / "found"), Scope("coco", "keypoints")
    case_input, _ = users_data(*files, scope, None, dt_layout="yolo", image_sizes="100x100")
    assert case_input["settings"]["sigmas"] == [0.1, 0.2]
    # One point is 10 off in a box of 50²: OKS is (exp(−1/2) + 1) / 2, which passes 7 thresholds.
    assert reference_answer(case_input).metrics["AP"] == pytest.approx(0.7)
