"""Hashes, memory and output streams."""

import hashlib
import json
import os
import subprocess
import sys
import tracemalloc

import pytest
from saved_formats import write

import refmap
from refmap.engine import matching
from refmap.formats import files

ROW = {"image_id": 1, "category_id": 1, "bbox": [10, 10, 50, 50]}


def command(*arguments, **settings):
    line = [sys.executable, "-c", "from refmap_conformance.cli import main; main()", *arguments]
    return subprocess.run(line, stderr=subprocess.PIPE, **settings)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_hash_is_never_of_other_bytes(is_large, tmp_path, monkeypatch):
    if is_large:
        monkeypatch.setattr(files, "LARGEST_READ_WHOLE", 0)
    path = write(tmp_path / "dt.json", json.dumps([ROW | {"score": 1}]))
    scored = hashlib.sha256(path.read_bytes()).hexdigest()
    inputs = refmap.evaluate({"annotations": [ROW]}, path).inputs
    assert inputs.hashes() == {"ground_truth": None, "detections": scored}
    write(path, "[]")
    assert inputs.hashes()["detections"] == (None if is_large else scored)


def test_the_hash_of_a_folder_is_of_its_files_hashes(tmp_path):
    rows = {"a.txt": "0 .5 .5 .2 .2", "night/b.txt": ""}
    for name, text in rows.items():
        write(tmp_path / "labels" / name, text)
    lines = "".join(f"{hashlib.sha256(rows[n].encode()).hexdigest()}  {n}\n" for n in rows)
    hashes = refmap.evaluate(tmp_path / "labels", []).inputs.hashes()
    assert hashes["ground_truth"] == hashlib.sha256(lines.encode()).hexdigest()


def test_a_pile_of_identical_boxes_takes_little_memory():
    count = 2000  # all their pairs would take 96 MB
    tracemalloc.start()
    result = refmap.evaluate(
        {"annotations": [ROW] * count}, [ROW | {"score": 1}] * count, "voc2010"
    )
    assert {each.best_object for each in result.explain.ranked().rows} == {0}
    assert (
        result.explain.per_image().mean_ap == result.explain.ties().metrics[0].highest == 1 / count
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.metrics["AP"] == 1 / count  # V4, V5: each tries the first object, and one gets it
    assert peak < 30e6


@pytest.mark.parametrize("protocol", ["voc2007", "voc2010"])
def test_keeping_only_the_best_pairs_changes_no_number(protocol, example, monkeypatch):
    truth, results = example
    truth["annotations"] += [each | {"difficult": 1} for each in truth["annotations"][::3]]
    arguments = {"protocol": protocol, "iou_thresholds": [0.1, 0.5, 0.8]}
    expected = refmap.evaluate(truth, results, literal=True, **arguments).classes
    monkeypatch.setattr(matching, "MOST_PAIRS_OF_A_DETECTION", 0)
    monkeypatch.setattr("refmap.engine.pairs.PAIRS_IN_A_CHUNK", 2)
    for name, metrics in refmap.evaluate(truth, results, **arguments).classes.items():
        assert metrics == pytest.approx(expected[name], abs=1e-12)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")  # noqa: PTH110
def test_a_full_output_is_one_line_and_exit_2():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        outcome = command("--help", stdout=full)
    assert outcome.returncode == 2
    assert outcome.stderr.startswith(b"refmap: cannot write") and outcome.stderr.count(b"\n") == 1


def test_a_name_that_the_output_cannot_encode_and_the_standard_input(tmp_path):
    rows = "image,class,score,xmin,ymin,xmax,ymax\na,猫,1,1,1,5,5"
    outcome = command(
        "evaluate",
        write(tmp_path / "gt.csv", rows),
        "-",
        input=rows.encode(),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert (outcome.returncode, outcome.stderr) == (0, b"")
    assert rb"\u732b" in outcome.stdout and b"AP     1.000000" in outcome.stdout


def test_a_polygon_in_an_image_one_pixel_high():
    def truth(mask):
        images = [{"id": 1, "width": 3, "height": 1}]
        return {"images": images, "annotations": [ROW | {"segmentation": mask}]}

    found = [ROW | {"score": 1, "segmentation": [[1, 0, 0]]}]
    square = [[0, 0, 1, 0, 1, 1, 0, 1]]
    assert refmap.evaluate(truth(square), found, iou_type="segm").metrics["AP"] == 1
