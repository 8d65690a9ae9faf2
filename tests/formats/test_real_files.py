"""Public data sets, read as they were saved, against their recorded answers."""

import json

import pytest

import refmap

FOLDERS = {  # and how many of each one's entries score COCO or VOC boxes
    "cartucho": 2,
    "coco_keypoints": 2,
    "coco_val2014_100": 1,
    "export_roboflow": 1,
    "faster_coco_eval": 2,
    "keras_cv": 1,
    "padilla_example": 4,
    "padilla_review": 30,
    "voc_xml_bccd": 2,
    "voc_xml_pascal": 3,
    "yolo": 4,
}


def what_the_user_says(folder, entry):
    """The options that follow from the entry's description of its files."""
    described, options = entry["format"], {}
    if "left top right bottom" in described:
        options["dt_layout"] = "xyxy"
    if "left top width height" in described:
        options["dt_layout"] = "xywh"
    if "score cx cy w h" in described:
        options |= {"dt_layout": "normalised-cxcywh", "confidence": "first"}
    if "save_txt" in described:
        options["dt_layout"] = "yolo"
    if "one text file per image" in described:
        options["gt_layout"] = options["dt_layout"]
    if "index into" in described:
        options["class_names"] = folder / described.split()[-1]
    if entry["ground_truth"].startswith("cars"):
        options["image_sizes"] = folder / "cars/image_sizes.json"
    return options


@pytest.mark.parametrize("name", FOLDERS)
def test_every_box_entry(shared, name):
    folder = shared / "data/real" / name
    entries = json.loads((folder / "expected.json").read_text())
    entries = [entry for entry in entries if entry["iou_type"] == "bbox"]
    assert len(entries) == FOLDERS[name]
    for entry in entries:
        result = refmap.evaluate(
            folder / entry["ground_truth"],
            folder / entry["detections"] if entry["detections"] else [],
            entry["protocol"],
            iou_thresholds=entry.get("iou"),
            **what_the_user_says(folder, entry),
        )
        assert result.warnings == [], entry
        counts = result.inputs.counts()
        assert {key: counts[key] for key in entry["counts"]} == entry["counts"]
        if entry["detections"]:
            assert result.metrics == pytest.approx(entry["metrics"], abs=1e-12), entry
        for class_name, expected in entry.get("per_class_AP", {}).items():
            assert result.classes[class_name]["AP"] == pytest.approx(expected, abs=1e-12)


def test_lvis_ground_truth_finds_itself(shared):
    path = shared / "data/real/lvis_val_100/lvis_val_100.json"
    itself = [each | {"score": 1} for each in json.loads(path.read_text())["annotations"]]
    result = refmap.evaluate(path, itself, "coco", max_detections=300)
    assert (result.metrics["AP"], result.warnings) == (1.0, [])
