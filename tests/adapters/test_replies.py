import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from refmap_conformance.adapters import Declined, Failed, InProcess, decode, encode, reply_of
from refmap_conformance.cases.case import Answer


class Tensor:
    """Behaves as a torch scalar does."""

    def __init__(self, value):
        self.value = value

    def item(self):
        return self.value

    def __float__(self):
        return float(self.value)


@pytest.fixture
def returning(case_input):
    return lambda value: next(InProcess(lambda case: value).ask([case_input()]))


@pytest.mark.parametrize(
    "half", [np.float32(0.5), np.array(0.5), Tensor(0.5), Fraction(1, 2), Decimal("0.5")]
)
def test_scalars_of_any_library_are_numbers(returning, half):
    reply = returning({"AP": half, "classes": {np.int64(3): half, Tensor(4): None}})
    assert reply == Answer({"AP": 0.5}, {3: 0.5, 4: None})


@pytest.mark.parametrize(
    "value", [True, np.True_, Tensor(True), "0.5", [0.5], np.array([0.5, 0.5]), {"x": 1}, 1j]
)
def test_other_values_are_not(returning, value):
    reply = returning({"AP": value})
    assert reply.cause == "garbage"
    assert "not a number" in reply.message


@pytest.mark.parametrize(
    "value", [None, 0.5, "AP", [0.5], object(), {"speed": 1}, {"AP": 1, "classes": {"cat": 1}}]
)
def test_garbage(returning, value):
    assert returning(value).cause == "garbage"


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("mAP", "AP"),
        ("map_50", "AP50"),
        ("AP@0.5", "AP50"),
        ("mAP50-95", "AP"),
        ("mAP@.75", "AP75"),
        ("AP_small", "APs"),
        ("APL", "APl"),
        ("mar_300", "AR300"),
        ("class", "classes"),
    ],
)
def test_a_misspelt_metric_gets_a_hint(key, meant):
    assert f"did you mean {meant!r}" in reply_of({"AR1": 1, key: 0.5}).message


def test_keys_that_were_not_meant_as_metrics_are_let_be():
    assert reply_of({"AP": 1, "mAP": 1, "seconds": 3, "precision": [1]}) == Answer({"AP": 1.0})


def test_nan_stays_nan_in_replies(returning):
    for reply in (returning({"AP": np.nan}), reply_of(decode(b'{"AP": "NaN"}'))):
        assert math.isnan(reply.metrics["AP"])
    assert reply_of({"AP": 10**400}).metrics == {"AP": math.inf}


@pytest.mark.parametrize("protocol", ["coco", "voc2010"])
def test_nan_stays_nan_in_inputs(case_input, protocol):
    sent = decode(encode(case_input(math.nan, protocol, box=(0, 0, math.inf, 1))))["detections"][0]
    assert math.isnan(sent["score"])
    assert sent["bbox"][2] == math.inf


def test_an_input_is_one_line_of_ascii(case_input):
    asked = case_input()
    asked["ground_truth"]["categories"][0]["name"] = "a\u2028\né"
    assert encode(asked).isascii()
    assert b"\n" not in encode(asked)
    assert decode(encode(asked)) == asked


def test_declining_and_refusing():
    assert reply_of({"declined": "no crowds"}) == Declined("no crowds")
    assert reply_of({"error": "bad box"}, "log") == Failed("raised", "bad box", "log")


def test_in_process_keeps_the_input_whole_and_survives_exit(case_input):
    def evaluate(case):
        case["detections"].clear()
        raise SystemExit(3)

    asked = case_input()
    assert list(InProcess(evaluate).ask([asked])) == [Failed("died", "called exit(3)")]
    assert asked == case_input()
