"""The numbers here were printed by each framework's or package's own code, on crowded_scene()."""

import contextlib
import io
import json

import pytest
from click.testing import CliRunner
from crowded_scene import crowded_scene
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import refmap
from refmap.settings import Settings
from refmap_conformance import identify
from refmap_conformance.cli import main
from refmap_conformance.deviations import answer_under, deviated
from refmap_conformance.identification import hypotheses, running
from refmap_conformance.identification.names import metrics_named
from refmap_conformance.identification.trials import Trials
from refmap_conformance.progress import quietly

SCENE = crowded_scene()
FRAMEWORKS = [
    ("Ultralytics up to 8.4.36", "coco", "AP=0.454475 AP50=0.676568"),  # 8.3.96 and 8.4.36
    ("YOLOv5 from 6.2", "coco", "AP=0.454475 AP50=0.676568"),  # 6.2 and 7.0
    ("Ultralytics 8.4.37 to 8.4.175", "coco", "AP=0.317505 AP50=0.513673"),  # both ends
    ("Ultralytics from 8.4.176", "coco", "AP=0.356951 AP50=0.611774"),
    ("YOLOv5 6.0 or 6.1", "coco", "AP=0.423473 AP50=0.676568"),
    ("YOLOv5 4.0 or 5.0", "coco", "AP=0.296640 AP50=0.520086"),
    ("mmdetection's VOCMetric", "voc2007", "AP50=0.524827"),  # 3.3.0
    ("mmdetection's eval_map", "voc2010", "AP=0.516606"),
    ("TensorFlow's PascalDetectionEvaluator", "voc2010", "AP=0.516606"),
]
PACKAGES = [
    ("pycocotools", "coco", "AP=0.358603 AP50=0.610668 AR100=0.437500"),
    ("supervision", "coco", "AP=0.358603 AP50=0.610668"),
    ("torchmetrics", "coco", "AP=0.358603 AP50=0.610668 AR100=0.437500"),
    ("pytorch-ignite", "coco", "AP=0.358603 AP50=0.610668 AR100=0.437500"),
    ("ultralytics", "coco", "AP=0.356951 AP50=0.611774"),
    ("tidecv", "coco", "AP=23.906856 AP50=40.711168"),
    ("globox", "coco", "AP=0.358603 AP50=0.610668 AR100=0.437500"),
    ("globox-csv", "coco", "AP=0.358603 AR100=0.358603"),
    ("mean-average-precision", "voc2010", "AP=0.344404"),
    ("mean-average-precision", "coco", "AP=0.243746"),
    ("mean-average-precision", "voc2007", "AP=0.349885"),
    ("object-detection-metrics", "voc2010", "AP=0.516606"),
    ("object-detection-metrics", "voc2007", "AP=0.524827"),
    ("mmeval", "voc2010", "AP=0.516606"),
    ("mmeval", "coco", "AP=0.358603 AP50=0.610668"),
    ("mmeval", "voc2007", "AP=0.524827"),
    ("mmeval-legacy", "voc2010", "AP=0.516606"),
    ("list-of-dicts", "voc2010", "AP=0.638636"),
    ("per-image", "voc2010", "AP=0.627778"),
    ("trapezoid", "voc2010", "AP=0.339846"),
]


@pytest.fixture
def quickly(monkeypatch):
    """The search ends at the likeliest fit, as it does on large data."""
    monkeypatch.setattr(running, "MOST_FOR_EVERY_WAY", 0)


@pytest.mark.parametrize(("title", "protocol", "numbers"), FRAMEWORKS + PACKAGES)
def test_an_evaluator_is_found_from_its_own_output(title, protocol, numbers):
    found = identify(*SCENE, numbers.split(), protocol)
    assert any(title in f"{way.evaluator} {way.title}" for way in found.fits), str(found)


def test_a_framework_comes_before_the_mistakes_that_fit_too(quickly):
    found = identify(*SCENE, {"metrics/mAP50(B)": "0.677", "metrics/mAP50-95(B)": "0.454"})
    assert (found.fits[0].evaluator, found.is_exhaustive) == ("ultralytics", False)
    assert sum(step.points for step in found.steps) == pytest.approx(67.6568 - 61.0668, abs=1e-3)


def test_a_frameworks_own_cut_off_is_found():
    [best, *_] = identify(*SCENE, ["AP=0.429229", "AP50=0.633285"], "coco").fits  # conf=0.25
    assert best.evaluator == "ultralytics"
    assert "hidden-score-threshold=0.25" in best.deviations


def cocoeval(ground_truth, detections, **parameters):
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = json.loads(json.dumps({"info": {}, **ground_truth}))
        truth.createIndex()
        run = COCOeval(truth, truth.loadRes([dict(each) for each in detections]), "bbox")
        vars(run.params).update(parameters)
        run.evaluate(), run.accumulate(), run.summarize()
    return run


def test_a_live_cocoeval_is_checked_with_all_its_numbers(quickly):
    run = cocoeval(*SCENE)
    found = identify(run.cocoGt, run.cocoDt, run.stats)
    assert found.fits[0].kind == "official"
    assert list(found.fits[0].values)[-3:] == ["AR100", "ARs", "ARm"]  # no object is large


@pytest.mark.parametrize(("least", "kind"), [(0.25, "usual-choice"), (0.637, "tuned")])
def test_any_cut_off_is_found_at_its_roundest(least, kind):
    truth, detections = SCENE
    kept = [each for each in detections if each["score"] >= least]
    stats = cocoeval(truth, kept).stats
    [best, *_] = identify(*SCENE, {"AP": stats[0], "AP50": stats[1]}, "coco").fits
    name, _, value = best.deviations[0].partition("=")
    assert (name, best.kind) == ("hidden-score-threshold", kind)
    assert len(value) <= len(str(least))
    assert (
        cocoeval(truth, [e for e in detections if e["score"] >= float(value)]).stats[0] == stats[0]
    )


def test_a_cap_and_class_agnostic_scoring_are_found():
    capped = cocoeval(*SCENE, maxDets=[1, 2, 3]).stats
    found = identify(*SCENE, {"AP50": capped[1], "AP75": capped[2]}, "coco")
    assert "max_detections=3" in found.fits[0].description

    truth, detections = SCENE
    moved = [each | {"category_id": 1} for each in detections]
    found = identify(truth, moved, cocoeval(truth, moved, useCats=0).stats[:3], "coco")
    assert found.fits[0].description.endswith("class-agnostic")


@pytest.mark.parametrize(
    ("metric", "names"),
    [
        ("AP", "AP|mAP50-95|metrics/mAP50-95(B)|mAP@.5:.95|AP@[0.50:0.05:0.95]|mAP_0.5:0.95"),
        ("AP50", "ap50|mAP@0.5|map_50|coco/bbox_mAP_50|DetectionBoxes_Precision/mAP@.50IOU|AP .5"),
        ("AP75", "mAP75|AP@.75"),
        ("APs", "mAP_s|map_small|DetectionBoxes_Precision/mAP (small)|AP-small"),
        ("APm", "AP (M)|bbox/APm"),
        ("AR100", "mar_100|AR@100"),
        ("ARl", "mar_large|DetectionBoxes_Recall/AR@100 (large)"),
    ],
)
def test_the_frameworks_names_for_a_metric_are_known(metric, names):
    assert {metrics_named(name, "bbox") for name in names.split("|")} == {(metric,)}


def test_the_real_yolo_run_is_named_with_its_gap(shared):
    cars = shared / "data/real/yolo/cars"
    words = [cars / "labels/test", cars / "predictions.json", "--class-offset", 1]
    words += ["--image-sizes", cars / "image_sizes.json"]
    words += ["--reported", "AP=0.488", "--reported", "AP50=0.658"]
    lines = CliRunner().invoke(main, ["identify", *map(str, words)]).stdout.splitlines()
    assert lines[1].split() == ["AP", "0.4319", "0.488", "+5.61", "points"]
    assert lines[4].startswith("Likeliest: Ultralytics up to 8.4.36")
    assert len(lines) < 25


@pytest.mark.parametrize("protocol", ["coco", "voc2010"])
def test_sharing_a_matching_changes_no_value(protocol):
    dataset, settings = refmap.evaluate(*SCENE).inputs.dataset, [Settings(protocol)]
    every = [*hypotheses.packages(settings), *hypotheses.single_mistakes(settings)]
    for each, values in Trials(dataset, [], quietly).values_of(every).items():
        alone = answer_under(deviated(each.settings, each.whole_model), dataset).metrics
        assert values == {metric: alone[metric] for metric in values}, each.describe("AP")


def test_an_unstable_sort_may_put_tied_scores_in_any_order(shared, quickly):
    """Ultralytics 8.4.190 printed these. The file's scores have three decimals."""
    folder = shared / "data/real/coco_val2014_100"
    files = "instances_val2014_100.json", "instances_val2014_fakebbox100_results.json"
    numbers = ["AP=0.500961", "AP50=0.695046"]
    [best, *_] = identify(*(folder / each for each in files), numbers, "coco").fits
    assert (best.title, best.needs_tie_order) == ("Ultralytics from 8.4.176", True)
