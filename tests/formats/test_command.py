import hashlib
import json

import pytest
from click.testing import CliRunner
from saved_formats import write

import refmap
from refmap.cli import COMMANDS, Commands
from refmap.commands.evaluate import command


def run(*arguments):
    return CliRunner().invoke(Commands(COMMANDS), ["evaluate", *map(str, arguments)])


def test_json_has_the_result_with_counts_and_hashes(examples, example):
    paths = examples / "ground_truth.json", examples / "detections.json"
    document = json.loads(run(*paths, "--json", "--iou", "0.5", "--max-detections", "300").stdout)
    result = refmap.evaluate(*example, iou_thresholds=0.5, max_detections=300)
    for field in ("metrics", "classes", "warnings", "signature", "undefined"):
        assert document[field] == getattr(result, field)
    assert document["metrics"]["AP75"] is None
    assert document["inputs"]["counts"]["detections"] == len(example[1])
    hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    assert list(document["inputs"]["sha256"].values()) == hashes


def test_the_table_gives_reasons_and_keeps_text_as_text(tmp_path):
    rows = "image,class,score,x,y,w,h,difficult\na,\x1b[2Jcat,1,0,0,9,9,1"
    path = write(tmp_path / "both.csv", rows)
    output = run(path, path).stdout
    assert "\\x1b[2Jcat" in output and "\x1b" not in output
    assert "n/a  no counted object has an area from 1024 to 9216" in output
    assert "warning: COCO has no difficult" in output
    assert output.endswith("| coco | bbox\n")


def test_json_bears_a_name_that_is_not_unicode(tmp_path):
    record = '[{"image_id": 1, "category_id": "\\ud800", "bbox": [0, 0, 9, 9]}]'
    outcome = run(write(tmp_path / "gt.json", record), write(tmp_path / "dt.json", "[]"), "--json")
    assert list(json.loads(outcome.stdout)["classes"]) == ["\ud800"]


def test_a_missing_file_is_one_line_and_exit_2(examples, tmp_path):
    outcome = run(examples / "ground_truth.json", tmp_path / "absent.json", "--json")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert outcome.stderr.count("\n") == 1 and "absent.json" in outcome.stderr


def test_every_reading_option_is_on_the_command_line():
    assert refmap.formats.ReadOptions.__optional_keys__ <= {each.name for each in command.params}


def test_the_examples_forms_agree(examples, example):
    def ap(*inputs, **options):
        return refmap.evaluate(*inputs, "voc2010", **options).metrics["AP"]

    assert ap(example[0], examples / "detections.csv") == ap(*example)
    assert ap(examples / "voc/Annotations", examples / "voc/detections", dt_layout="xyxy") == ap(
        *example
    )
    yolo = examples / "yolo/labels", examples / "yolo/predictions"
    example[0]["annotations"] = [each for each in example[0]["annotations"] if not each["iscrowd"]]
    assert ap(*yolo, dt_layout="yolo", image_sizes="640x480") == pytest.approx(ap(*example))
