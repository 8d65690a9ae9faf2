"""Data that are decoded by type, in pieces, give what they give when read record by record."""

import json
import re
from unittest import mock

import numpy as np
import pytest
from saved_formats import write

import refmap
from refmap.formats.options import sides
from refmap.formats.readers.usual_json import (
    in_memory,
    pieces,
    read_usual_data_set,
    read_usual_results,
)
from refmap.geometry import iou_type_named

NESTED = [{"note": "}, {" * 9}, {"parts": [{"a": 1}, {"a": 2}] * 3}]


@pytest.fixture(autouse=True, params=[7, 100, 1000, 10**6])
def block(request, monkeypatch):
    monkeypatch.setattr(pieces, "BLOCK", request.param)
    monkeypatch.setattr(in_memory, "RECORDS_IN_A_PIECE", request.param)


def outcome(truth, results):
    try:
        result = refmap.evaluate(truth, results)
    except refmap.InputError as error:
        return re.sub(r"^(\S+json|the ground truth|the detections)", "", str(error))
    dataset = result.inputs.dataset
    warnings = [warning.partition(", ")[2] for warning in result.warnings]
    parts = dataset.images, dataset.classes, dataset.objects, dataset.detections
    return [*map(vars, parts), warnings]


def assert_same_from_files(truth, results, folder):
    files = [
        write(folder / f"{at}.json", json.dumps(each)) for at, each in enumerate((truth, results))
    ]
    typed = outcome(*files), outcome(truth, results)
    with mock.patch.object(in_memory, "converted", return_value=None):
        np.testing.assert_equal(typed, (outcome(truth, results),) * 2)


@pytest.mark.parametrize(
    "written", [json.dumps, lambda data: "\ufeff " + json.dumps(data, indent=2)]
)
def test_usual_files_take_this_way(written, example, tmp_path):
    truth, results = example
    for data, rows, read in [
        (truth, truth["annotations"], read_usual_data_set),
        (results, results, read_usual_results),
    ]:
        with write(tmp_path / "file.json", written(data)).open("rb") as stream:
            table = read(stream, sides({}, iou_type_named("bbox"))[data is results], "file")
        assert table.box.tolist() == [row["bbox"] for row in rows]


def test_plain_values_take_this_way(example):
    truth, results = example
    both = sides({}, iou_type_named("bbox"))
    assert len(in_memory.read_plain_data_set(truth, both[0], "").box) == len(truth["annotations"])
    assert len(in_memory.read_plain_results(results, both[1], "").box) == len(results)


@pytest.mark.parametrize("rows", [slice(None), slice(20, 21)], ids=["all", "one"])
@pytest.mark.parametrize(
    "change",
    [
        {},
        *NESTED,
        *({"iscrowd": each} for each in (1, True, 2, None, "1")),
        *({"difficult": each} for each in (1, 0.5)),
        *({key: np.nan} for key in ("area", "score", "id")),
        *({"bbox": each} for each in ([np.nan, 2, 3, 4], [1, 2, np.inf, 4])),
        *({"ignore": each} for each in (0, 1)),
        *({"area": each} for each in (0, -1, None, "7")),
        *({"id": each} for each in (0, 2**53 + 1, 2**70, "a", 1.5, None)),
        *({"image_id": each} for each in (0.5, "1", 999, 2**53 + 1)),
        *({"category_id": each} for each in (0.5, "1", 999, -(2**53) - 1)),
        *({"bbox": each} for each in ([1, 2, 3], [1, 2, 3, -4], [1, 2, 3, 4, 5], None)),
    ],
    ids=str,
)
@pytest.mark.parametrize("side", ["objects", "detections"])
def test_any_record(side, change, rows, example, tmp_path):
    truth, results = example
    for record in (truth["annotations"] if side == "objects" else results)[rows]:
        record |= change
    assert_same_from_files(truth, results, tmp_path)


@pytest.mark.parametrize(
    "arranged",
    [
        lambda truth: dict(reversed(truth.items())),
        lambda truth: {"annotations": truth["annotations"]},
        lambda truth: truth | {"annotations": []},
        lambda truth: truth | {"removed": truth["annotations"][::-1]},
        lambda truth: {"removed": truth["annotations"][::-1]} | truth,
        lambda truth: {"info": {"annotations": truth["annotations"][::-1]}} | truth,
        lambda truth: truth | {"annotations": [], "kept": truth["annotations"]},
        lambda truth: (
            truth | {"annotations": [truth["annotations"][0] | {"parts": truth["annotations"]}]}
        ),
        lambda truth: truth | {"images": truth["annotations"]},
    ],
)
def test_only_the_data_sets_own_list_is_read(arranged, example, tmp_path):
    assert_same_from_files(arranged(example[0]), example[1], tmp_path)


def test_ids_that_a_float_would_round_stay_apart(tmp_path):
    ids = 2**53, 2**53 + 1
    rows = [{"image_id": each, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 1} for each in ids]
    truth = write(tmp_path / "gt.json", json.dumps({"annotations": rows[:1] * 9}))
    found = write(tmp_path / "dt.json", json.dumps(rows[1:] * 9))
    assert refmap.evaluate(truth, found).metrics["AP"] == 0


def test_results_without_a_box_are_refused_when_boxes_are_scored(example, tmp_path):
    path = write(tmp_path / "dt.json", '[{"image_id": "1", "category_id": 1, "score": 0.5}]')
    with pytest.raises(refmap.InputError, match="record 1: bbox is missing"):
        refmap.evaluate(example[0], path)
