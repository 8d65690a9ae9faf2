import copy
import json
import pickle
from pathlib import Path
from xml.etree import ElementTree

import pytest

from refmap_conformance.adapters.standalone.views import CaseViews
from refmap_conformance.cases.inputs import make_input


def row(image, category, box, **more):
    return {"image_id": image, "category_id": category, "bbox": box, **more}


CASE_INPUT = make_input(
    "voc2010",
    "bbox",
    [row(10, 7, [1, 2, 3, 4], difficult=1), row(2, 3, [0, 0, 10.0, 0.125], area=9)],
    [row(10, 7, [5, 5, 2, 2], score=0.25), row(2, 7, [0, 0, 1, 1], score=1e-9)],
    images=[10, 5, 2],
    classes=[7, 3],
)


@pytest.fixture
def case(tmp_path):
    return CaseViews(copy.deepcopy(CASE_INPUT), str(tmp_path))


def texts(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


def test_it_is_a_dict_of_json_values(case):
    assert json.loads(json.dumps(case)) == case == CASE_INPUT
    assert pickle.loads(pickle.dumps(case)) == CASE_INPUT
    twin = copy.deepcopy(case)
    twin["detections"].clear()
    assert (len(case.detection_rows()), len(twin.detection_rows())) == (2, 0)


def test_images_go_by_id_and_labels_from_zero(case):
    first, empty, last = case.images()
    assert (first.id, empty.id, last.id, case.class_ids) == (2, 5, 10, [3, 7])
    assert (first.objects.labels, first.objects.areas) == ([0], [9])
    assert empty.objects.boxes == empty.detections.scores == []
    assert (last.objects.boxes, last.objects.difficult) == ([[1, 2, 4, 6]], [True])
    assert (last.detections.labels, last.detections.scores) == ([1], [0.25])


def test_rows_keep_the_order_of_the_case(case):
    assert case.object_rows() == [[10, 1, 1, 2, 4, 6, 1, 0], [2, 0, 0, 0, 10, 0.125, 0, 0]]
    assert case.detection_rows("cxcywh")[0] == [10, 1, 6, 6, 2, 2, 0.25]


def test_coco_files_last_until_they_are_removed(case, tmp_path):
    written = [json.loads(Path(path).read_text()) for path in case.coco_files()]
    assert written == [CASE_INPUT["ground_truth"], CASE_INPUT["detections"]]
    case.remove_files()
    assert not list(tmp_path.iterdir())


def test_voc_folders_round_nothing(case):
    annotations, results, image_set = case.voc_folders()
    box = ElementTree.parse(f"{annotations}/000002.xml").find("object/bndbox")
    assert [side.text for side in box] == ["0", "0", "10", "0.125"]
    assert texts(results) == {
        "class3.txt": "",
        "class7.txt": "000010 0.25 5 5 7 7\n000002 1e-09 0 0 1 1\n",
    }
    assert Path(image_set).read_text().split() == ["000002", "000005", "000010"]


def test_text_folders(case):
    objects, detections = case.text_folders("xywh")
    assert texts(objects) == {
        "000002.txt": "class3 0 0 10 0.125\n",
        "000005.txt": "",
        "000010.txt": "class7 1 2 3 4 difficult\n",
    }
    assert texts(detections)["000010.txt"] == "class7 0.25 5 5 2 2\n"


@pytest.mark.parametrize("name", ["traffic light", "../up", "<b>", "CLASS3"])
def test_a_name_unfit_for_a_file_is_replaced(case, name):
    case["ground_truth"]["categories"][0]["name"] = name
    assert case.class_names == ["class3", "class7"]


def test_a_view_declines_what_it_cannot_hold(case, case_input):
    with pytest.raises(NotImplementedError, match="crowd"):
        CaseViews(case_input(iscrowd=1), ".").text_folders()
    case["detections"][0]["image_id"] = 99
    with pytest.raises(NotImplementedError, match="image_id"):
        case.images()
