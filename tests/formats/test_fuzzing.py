"""Damaged input gives a result or a one-line InputError, and nothing else."""

import copy
import random
import re
import warnings

import numpy as np
import pytest
import saved_formats as formats

import refmap
from refmap.formats import ReadOptions

ROUNDS = 120
TOKENS = [
    *b"NaN -inf 1e999 1e200 -1 0 2 0.5 null true [] {} [[ , ; \" ' # : < > &x; - . 1,5 1_0".split(),
    *(b"", b" ", b"\n", b"\r", b"\t", b"\0", b"\xff", b"\x1c", b"9" * 30, b"9" * 5000),
    *(b'"\\ud800"', "٣²é\u2028".encode(), b"difficult", b"1 2 3 4 5 6 7", b"<object/>"),
]
VALUES = [
    *(None, True, -1, 0, 0.5, 2**63, 10**400, 10**5000, 1e200, float("nan"), float("inf"), 1j),
    *("", "x", "7", "1,2", b"7", [], [[]], [1], [1, 2, 3], [[1, 2], [3]], [None] * 4, {}, {1: 2}),
    *(object(), {1}, np.array(3), np.array([1, 2]), np.zeros((0, 4)), np.zeros((2, 2, 2))),
    *(np.array(["a"]), np.array([None]), np.array([1j] * 4), np.float32("nan"), np.uint8(200)),
]


@pytest.fixture
def example(example):
    truth, results = example
    truth["images"] = truth["images"][:2]
    truth["annotations"] = [each for each in truth["annotations"] if each["image_id"] <= 2][::3]
    return truth, [each for each in results if each["image_id"] <= 2][::4]


def outcome(inputs, options, rng):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
            result = refmap.evaluate(*inputs, rng.choice(["coco", "voc2010"]), **options)
    except refmap.InputError as error:
        assert len(str(error)) < 1000
        return "refused"
    assert all(value is None or 0 <= value <= 1 for value in result.metrics.values())
    return "scored"


def damaged_bytes(content, rng):
    if rng.random() < 0.1:
        return content[: rng.randrange(len(content))]
    parts = re.findall(rb'"[^"]*"|[\w.]+|.', content, re.DOTALL)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(parts))
        parts[at] = rng.choice([b"", parts[at]]) + rng.choice([*TOKENS, *rng.choices(parts, k=10)])
    return b"".join(parts)


def damaged_value(value, rng):
    if rng.random() < 0.15 or not isinstance(value, dict | list | np.ndarray) or not len(value):
        return rng.choice(VALUES)
    value = value.tolist() if isinstance(value, np.ndarray) else copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = damaged_value(value[key], rng)
    return value


def name_of(writer):
    return writer.__name__


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (formats.coco_json, formats.coco_json),
        (formats.voc_xml, formats.voc_results),
        (formats.text, formats.text),
        (formats.yolo, formats.yolo),
        (formats.yolo, formats.ultralytics),
        (formats.csv, formats.tsv),
        (formats.csv_with_listed_boxes, formats.csv_with_decimal_commas),
    ],
    ids=name_of,
)
def test_files(first, second, example, tmp_path):
    rng = random.Random(0)
    inputs, options = formats.saved(tmp_path, *example, first, second)
    files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    outcomes = set()
    for _ in range(ROUNDS):
        path = rng.choice(files)
        content = path.read_bytes()
        path.write_bytes(damaged_bytes(content, rng))
        outcomes.add(outcome(inputs, options, rng))
        path.write_bytes(content)
    assert outcomes == {"scored", "refused"}


@pytest.mark.parametrize(
    "writer",
    [formats.coco_memory, formats.dicts, formats.row_lists, formats.row_array, formats.per_image],
    ids=name_of,
)
def test_memory(writer, example, tmp_path):
    rng = random.Random(0)
    inputs, options = formats.saved(tmp_path, *example, writer, writer)
    outcomes = set()
    for _ in range(3 * ROUNDS):
        damaged, side = list(inputs), rng.randrange(2)
        damaged[side] = damaged_value(damaged[side], rng)
        outcomes.add(outcome(damaged, options, rng))
    assert outcomes == {"scored", "refused"}


@pytest.mark.parametrize("name", sorted(ReadOptions.__optional_keys__))
def test_options(name, example):
    rng = random.Random(0)
    assert "refused" in {outcome(example, {name: value}, rng) for value in VALUES}
