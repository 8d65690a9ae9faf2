"""What can be tested of the known adapters without their packages. The baselines test the rest."""

import ast
from pathlib import Path

import pytest
from subjects import PACKAGES

import refmap_conformance
from refmap.errors import CannotRun
from refmap_conformance.adapters import EvaluatorSpec, open_evaluator
from refmap_conformance.adapters.known.arrays import bitmaps, list_every_class
from refmap_conformance.adapters.known.coco_api import metric_names
from refmap_conformance.adapters.known.offers import VOC, changed_settings, offering
from refmap_conformance.adapters.standalone.views import CaseViews
from refmap_conformance.cases.features import CUSTOM_SETTINGS
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.suite.worked import worked_cases

SOURCE = Path(refmap_conformance.__file__).parent
HIT = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 8, 8]}


def case_with(protocol, **settings):
    case_input = make_input(protocol, "bbox", [HIT], [HIT | {"score": 1}])
    return CaseViews(case_input | {"settings": case_input["settings"] | settings})


@pytest.mark.parametrize("name", PACKAGES)
def test_it_has_a_file_that_python_3_8_can_read(name):
    source = (SOURCE / (PACKAGES[name].module.replace(".", "/") + ".py")).read_text()
    tree = ast.parse(source, feature_version=(3, 8))
    assert PACKAGES[name].adapter in [getattr(each, "name", None) for each in tree.body]


@pytest.mark.parametrize("name", ["pytorch-ignite", "globox-csv"])
def test_a_missing_package_gives_the_install_command(name, bare_python):
    command = f"{bare_python} -m pip install {PACKAGES[name].distribution}`"
    spec = EvaluatorSpec(name, python=bare_python)
    with pytest.raises(CannotRun, match=command), open_evaluator(spec) as evaluator:
        list(evaluator.ask([case_with("coco")]))


@pytest.mark.parametrize(
    ("protocol", "iou_type"), [("coco", "bbox"), ("coco", "keypoints"), ("voc2007", "bbox")]
)
def test_a_package_keeps_its_defaults_unless_the_case_has_other_settings(protocol, iou_type):
    for case in worked_cases(protocol, iou_type):
        is_custom = bool(CUSTOM_SETTINGS & case.features)
        assert bool(changed_settings(CaseViews(case.question))) == is_custom, case.name


@pytest.mark.parametrize(
    ("case", "lacking"),
    [
        (case_with("coco"), "coco"),
        (case_with("voc2010", iou_thresholds=[0.75]), "iou_thresholds"),
        (case_with("voc2010", coordinates="continuous"), "coordinates"),
    ],
)
def test_what_is_not_offered_is_declined(case, lacking):
    with pytest.raises(NotImplementedError, match=f"does not offer {lacking}"):
        offering(case, VOC, "bbox")


def test_fewer_caps_do_not_shift_the_names_of_the_stats():
    assert metric_names(case_with("coco", max_detections=[5]))[9:] == ["ARs", "ARm", "ARl"]


def test_an_unlisted_class_reaches_a_package_that_takes_no_list():
    case = case_with("coco")
    case["detections"] = [HIT | {"category_id": 7, "score": 1}]
    list_every_class(case)
    assert case.images()[0].detections.category_ids == [7]


@pytest.mark.parametrize(
    "shape", [[[1, 0, 3, 0, 3, 2, 1, 2]], {"size": [2, 4], "counts": [2, 4, 2]}]
)
def test_masks_become_bitmaps(shape):
    row = {"image_id": 1, "category_id": 1, "segmentation": shape, "area": 4}
    truth = {"images": [{"id": 1, "width": 4, "height": 2}], "categories": [{"id": 1}]}
    case_input = {"protocol": "coco", "ground_truth": truth | {"annotations": [row]}}
    [image] = CaseViews(case_input | {"detections": []}).images()
    assert bitmaps(image.objects, image).tolist() == [[[0, 1, 1, 0], [0, 1, 1, 0]]]
    assert bitmaps(image.detections, image).shape == (0, 2, 4)
