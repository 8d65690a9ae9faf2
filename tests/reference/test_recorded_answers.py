"""The definition and the engine against the answers recorded from LVIS, DOTA and Open Images."""

import csv
import io
import json
from importlib.resources import files

import pytest

import refmap
from refmap.definition import open_images
from refmap.definition.records import Box, Detection, ImageLabels, Object

RECORDED = {
    name: list(map(json.loads, (files("refmap_fixtures") / f"recorded/{name}.jsonl").open()))
    for name in ("lvis", "dota", "open_images")
}
both = pytest.mark.parametrize("literal", [False, True], ids=["engine", "definition"])


def each_of(name):
    return pytest.mark.parametrize("line", RECORDED[name], ids=lambda line: line["name"])


def written(line, folder):
    for name, text in line["files"].items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def defined(classes):
    return {name: value for name, value in classes.items() if value is not None}


def assert_as_recorded(metrics, classes, expected):
    assert metrics == pytest.approx(expected["metrics"], abs=1e-12)
    by_class = defined({name: values["AP"] for name, values in classes.items()})
    assert by_class == pytest.approx(defined(expected["classes"]), abs=1e-12)


def test_all_the_recorded_lines_are_here():
    assert [len(lines) for lines in RECORDED.values()] == [90, 90, 90]


@both
@each_of("lvis")
def test_lvis_and_its_fixed_ap(line, literal, tmp_path):
    paths = written(line, tmp_path) / "gt.json", tmp_path / "dt.json"
    for protocol, limit, expected in (
        ("lvis", None, line["expected"]),
        ("lvis-fixed", None, line["variants"]["fixed_10000"]),
        ("lvis-fixed", 3, line["variants"]["fixed_3"]),
    ):
        result = refmap.evaluate(
            *paths, protocol, iou_type=line["iou_type"], max_detections=limit, literal=literal
        )
        assert list(result.metrics) == list(expected["metrics"])
        assert_as_recorded(result.metrics, result.classes, expected)


@both
@each_of("dota")
def test_dota_at_eleven_points_and_at_all(line, literal, tmp_path):
    paths = written(line, tmp_path) / "labelTxt", tmp_path / "results"
    for rule, expected in (None, line["expected"]), ("all-point", line["variants"]["all_point"]):
        result = refmap.evaluate(*paths, "dota", interpolation=rule, literal=literal)
        assert_as_recorded(result.metrics, result.classes, expected)


@both
@each_of("open_images")
def test_open_images(line, literal, tmp_path):
    result = refmap.evaluate(
        written(line, tmp_path) / "boxes.csv",
        tmp_path / "predictions.csv",
        "openimages",
        image_labels=tmp_path / "labels.csv",
        hierarchy=None if line["expanded"] else tmp_path / "hierarchy.json",
        literal=literal,
    )
    assert_as_recorded(result.metrics, result.classes, line["expected"])


@each_of("open_images")
def test_open_images_with_the_definitions_own_expansion(line):
    """refmap's readers expand the ground truth before `literal` sees it, so they take no part."""

    def rows(name):
        return list(csv.DictReader(io.StringIO(line["files"][name])))

    def fields(row):
        x1, y1, x2, y2 = (float(row[key]) for key in ("XMin", "YMin", "XMax", "YMax"))
        box = Box(x1, y1, max(x2 - x1, 0), max(y2 - y1, 0))
        return {"image": row["ImageID"], "category": row["LabelName"], "box": box}

    def labelled(confidence):
        chosen = [row for row in rows("labels.csv") if float(row["Confidence"]) == confidence]
        return {(row["ImageID"], row["LabelName"]) for row in chosen}

    objects = [Object(**fields(row), is_crowd=row["IsGroupOf"] == "1") for row in rows("boxes.csv")]
    found = [Detection(**fields(row), score=float(row["Score"])) for row in rows("predictions.csv")]
    labels = ImageLabels(positive=labelled(1), negative=labelled(0))
    if not line["expanded"]:
        hierarchy = json.loads(line["files"]["hierarchy.json"])
        objects, labels = open_images.expanded(objects, labels, hierarchy)
    assert_as_recorded(*open_images.evaluate(objects, found, labels), line["expected"])
