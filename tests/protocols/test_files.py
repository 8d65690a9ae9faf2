"""The files of LVIS, DOTA and Open Images, and each way of giving an oriented box."""

import json
import math
from importlib.resources import files

import pytest
from click.testing import CliRunner

import refmap
from refmap_conformance.cli import main

EXAMPLE = files("refmap_fixtures") / "example"
# 80 by 40 about (120, 140), turned clockwise by atan(3/4); its mirror image has an IoU under 0.5.
CORNERS = [100, 100, 164, 148, 140, 180, 76, 132]
ANGLE = math.atan2(3, 4)
TEXT = " ".join(map(str, CORNERS))
FRACTIONS = " ".join(str(each / 200) for each in CORNERS)
FOUND = {"image_id": "P1", "category_id": "ship", "score": 0.9}


def written(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text if isinstance(text, str) else json.dumps(text))
    return folder


def ap(*arguments, **options):
    return refmap.evaluate(*arguments, **options).metrics["AP"]


@pytest.fixture
def labels(tmp_path):
    return written(tmp_path, {"labelTxt/P1.txt": f"gsd:0.1\n{TEXT} ship 0\n"}) / "labelTxt"


@pytest.mark.parametrize(
    ("shape", "angles", "expected"),
    [
        ({"poly": CORNERS}, None, 1),
        ({"rbox": [120, 140, 80, 40, ANGLE]}, None, 1),
        ({"rbox": [120, 140, 80, 40, -ANGLE]}, None, 0),
        ({"rbox": [120, 140, 80, 40, -ANGLE]}, "radians-anticlockwise", 1),
        ({"bbox": [120, 140, 80, 40, math.degrees(ANGLE)]}, "degrees-clockwise", 1),
        ({"bbox": [120, 140, 80, 40, math.degrees(ANGLE)]}, "degrees-anticlockwise", 0),
        ({"bbox": [76, 100, 88, 80], "segmentation": [CORNERS]}, None, 1),
    ],
)
def test_each_form_of_an_oriented_box(labels, shape, angles, expected):
    assert ap(labels, [FOUND | shape], "dota", angles=angles) == expected


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"bbox": [120, 140, 80, 40, ANGLE]}, "nothing says how its angle is measured"),
        ({"rbox": [120, 140, 80, 40, 37]}, "look like degrees"),
        ({"rbox": [120, 140, -80, 40, 0]}, "negative"),
        ({"poly": [0, 0, 9, 9, 9, 0, 0, 9]}, "record 1: two of its sides cross"),
        ({"poly": [*CORNERS[:7], math.nan]}, "record 1"),
        ({"bbox": [76, 100, 88, 80]}, "no oriented box"),
    ],
)
def test_an_oriented_box_without_one_meaning_is_refused(labels, shape, message):
    with pytest.raises(refmap.InputError, match=message):
        ap(labels, [FOUND | shape], "dota")


def test_yolos_rotated_rows_need_the_iou_type(tmp_path):
    written(tmp_path, {"labels/a.txt": f"0 {FRACTIONS}\n", "found/a.txt": f"0 {FRACTIONS} 0.9\n"})
    sides = tmp_path / "labels", tmp_path / "found"
    assert ap(*sides, iou_type="obb") == ap(*sides, "voc2010", iou_type="obb") == 1
    with pytest.raises(refmap.InputError, match="--iou-type"):
        ap(*sides, dt_layout="yolo")


def test_ultralytics_json_against_its_labels(tmp_path):
    found = {"image_id": "a", "file_name": "a.jpg", "category_id": 1, "score": 0.9}
    found |= {"rbox": [120, 140, 80, 40, ANGLE], "poly": CORNERS}
    written(tmp_path, {"labels/a.txt": f"0 {FRACTIONS}\n", "predictions.json": [found]})
    sides = tmp_path / "labels", tmp_path / "predictions.json"
    assert ap(*sides, iou_type="obb", image_sizes="200x200", class_offset=1) == 1


def test_dotas_labels_as_they_are_really_saved(tmp_path):
    texts = {
        "labelTxt/P1.txt": f"\ufeffimagesource:GoogleEarth\r\n{TEXT}\tship\r\n{TEXT}  car 2\r\n",
        "labelTxt/P2.txt": "",
        "results/Task1_ship.txt": f"P2 0.95 {TEXT}\n\nP1 0.9 {TEXT}\n",
        "results/Task1_car.txt": "",
    }
    result = refmap.evaluate(written(tmp_path, texts) / "labelTxt", tmp_path / "results", "dota")
    assert result.classes == {"ship": {"AP": 0.5}, "car": {"AP": None}}


def test_a_result_on_a_tile_is_refused(labels, tmp_path):
    written(tmp_path, {"results/Task1_ship.txt": f"P1__1__0___824 0.9 {TEXT}\n"})
    with pytest.raises(refmap.InputError, match="P1__1__0___824"):
        ap(labels, tmp_path / "results", "dota")


OPEN_IMAGES = EXAMPLE / "openimages"
RUNS = {
    "lvis": [EXAMPLE / "lvis/ground_truth.json", EXAMPLE / "lvis/detections.json"],
    "dota": [EXAMPLE / "dota/labelTxt", EXAMPLE / "dota/results"],
    "openimages": [
        *(OPEN_IMAGES / "boxes.csv", OPEN_IMAGES / "predictions.csv"),
        *("--image-labels", OPEN_IMAGES / "labels.csv"),
        *("--hierarchy", OPEN_IMAGES / "hierarchy.json"),
    ],
}


def command(name, protocol, *more):
    return CliRunner().invoke(main, [name, *map(str, RUNS[protocol]), *map(str, more)])


@pytest.mark.parametrize("protocol", RUNS)
def test_their_ground_truth_needs_a_protocol_named(protocol):
    done = command("evaluate", protocol)
    assert (done.exit_code, protocol in done.output) == (2, True), done.output


def test_open_images_needs_its_labels():
    with pytest.raises(refmap.InputError, match="--image-labels"):
        ap(*RUNS["openimages"][:2], "openimages")


def test_the_challenges_submission_gives_the_same_number(tmp_path):
    strings = {}
    for row in (OPEN_IMAGES / "predictions.csv").read_text().split()[1:]:
        image, label, score, left, right, top, bottom = row.split(",")
        strings.setdefault(image, []).extend([label, score, left, top, right, bottom])
    rows = ["ImageID,PredictionString", *(f"{k},{' '.join(v)}" for k, v in strings.items())]
    written(tmp_path, {"submission.csv": "\n".join(rows)})
    more = {"image_labels": OPEN_IMAGES / "labels.csv", "hierarchy": OPEN_IMAGES / "hierarchy.json"}
    values = [
        ap(RUNS["openimages"][0], found, "openimages", **more)
        for found in (tmp_path / "submission.csv", OPEN_IMAGES / "predictions.csv")
    ]
    assert values == pytest.approx([(5 / 6 + 1 / 2 + 1) / 3] * 2)  # dog, animal, apple


@pytest.mark.parametrize(
    ("protocol", "view", "words"),
    [
        ("lvis", "--class dog", "1 detection of a class that is not verified"),
        ("lvis", "--class apple", "ignored: not exhaustive"),
        ("dota", "--class ship", "ignored: difficult"),
        ("dota", "--image P0002", "false: low overlap"),
        ("openimages", "--class /m/apple", "ignored: group"),
    ],
)
def test_explain_gives_the_protocols_own_reason(protocol, view, words):
    done = command("explain", protocol, "--protocol", protocol, *view.split())
    assert words in " ".join(done.output.split()), done.output


@pytest.mark.parametrize(
    ("protocol", "reported", "named"),
    [
        ("lvis", "AP=0.5000", "coco"),  # each class has a false detection ahead of its hit
        ("dota", "AP=0.9242", "official"),  # (1 + 28/33) / 2
        ("openimages", "AP=0.7778", "official"),
    ],
)
def test_identify(protocol, reported, named):
    more = ["--iou-type", "obb"] * (protocol == "dota")
    done = command("identify", protocol, "--reported", reported, *more)
    [likeliest] = [line for line in done.output.splitlines() if line.startswith("Likeliest")]
    assert named in likeliest, done.output
