import json
import math
from dataclasses import fields, replace
from pathlib import Path

import pytest

from refmap import InputError
from refmap_conformance.cases.case import Case
from refmap_conformance.cases.saved import load_case, save_case
from refmap_conformance.suite.generated import random_case
from refmap_conformance.suite.worked import worked_cases

VERSION_1 = Path(__file__).with_name("saved_version_1.json")
WORKED = {case.name: case for case in worked_cases("coco")}


@pytest.mark.parametrize(
    "case",
    [
        WORKED["undefined/no-objects"],
        random_case("voc2007", "bbox", 1),
        random_case("coco", "segm", 1),
        random_case("coco", "keypoints", 1),
    ],
)
def test_a_case_comes_back_whole(case, tmp_path):
    save_case(case, tmp_path / "case.json")
    loaded = load_case(tmp_path / "case.json")
    for field in fields(Case):
        assert getattr(loaded, field.name) == getattr(case, field.name)


def test_nan_stays_nan(tmp_path):
    save_case(WORKED["robustness/nan-score"], tmp_path / "case.json")
    loaded = load_case(tmp_path / "case.json")
    assert loaded.expected is None
    assert any(math.isnan(row["score"]) for row in loaded.question["detections"])


def test_a_file_of_version_1_is_still_read():
    case = load_case(VERSION_1)
    assert (case.tier, case.expected.metrics, case.expected.classes) == (
        "required",
        {"AP": 0.5},
        {1: 0.5},
    )
    assert len(case.question["detections"]) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "upgrade refmap"),
        ('"format_version": 1,', "", "no format_version"),
        ('"required"', '"needed"', "tier"),
        ('"score": 0.9', '"score": "high"', r"detections\[0\].score"),
        ('"score": 0.9', '"score": NaN', "score"),
        ('"width": 640, ', "", "width"),
        ('"ground_truth": {', '"trial": {"trace": "notes.txt"}, "ground_truth": {', "`trial`"),
        ('"iou_type": "bbox"', '"iou_type": "BBOX"', "'BBOX'"),
        ("[0.5]", "[50]", "IoU threshold 50"),
        ('"ground_truth": {', '"ground_truth": ', "line"),
    ],
)
def test_a_damaged_file_is_refused_with_its_name_and_the_cause(old, new, message, tmp_path):
    text = VERSION_1.read_text()
    assert old in text
    (tmp_path / "edited.json").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=f"edited.json .*{message}"):
        load_case(tmp_path / "edited.json")


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe\x00", b"[" * 100_000], ids=len)
def test_another_kind_of_file_is_refused(content, tmp_path):
    (tmp_path / "other.json").write_bytes(content)
    with pytest.raises(InputError, match="not a usable saved case"):
        load_case(tmp_path / "other.json")


def test_invalid_input_must_still_be_a_whole_case(tmp_path):
    case = random_case("lvis", "bbox", 1)
    del case.question["ground_truth"]["images"][0]["neg_category_ids"]
    save_case(replace(case, expected=None), tmp_path / "case.json")
    with pytest.raises(InputError, match="neg_category_ids"):
        load_case(tmp_path / "case.json")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_case(tmp_path / "missing.json")


def test_each_row_has_a_line_of_its_own(tmp_path):
    case = random_case("coco", "bbox", 2)
    save_case(case, tmp_path / "case.json")
    lines = {line.strip(" ,") for line in (tmp_path / "case.json").read_text().splitlines()}
    assert lines >= set(map(json.dumps, case.question["detections"]))
