import pytest
import state_faults
from click.testing import CliRunner

from refmap.errors import CannotRun
from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.connection import NOTHING_FITS, check_connection
from refmap_conformance.cli import main
from refmap_conformance.suite.scope import Scope

VOC = Scope("voc2010")


def mean_ap(objects, found, labels):
    """Right for the first cases, which have one object and one detection in an image's class."""
    values = []
    for label in labels:
        hits = [
            any(
                row[:2] == other[:2]
                and min(row[4] - row[2], other[4] - other[2]) > 0
                and state_faults.overlap(row[2:6], other[2:6]) >= 0.5
                for other in found
            )
            for row in objects
            if row[1] == label
        ]
        values += [sum(hits) / len(hits)] if hits else []
    return sum(values) / len(values) if values else None


def adapter_with(layouts=("xyxy", "xyxy"), added=(0, 0), first_label=0, scale=1, order="0123"):
    def evaluate(case):
        sides = case.object_rows(layouts[0]), case.detection_rows(layouts[1])
        for rows, amount in zip(sides, added, strict=True):
            for row in rows:
                row[1] += amount
        for row in sides[1]:
            row[2:6] = [row[2 + int(at)] for at in order]
        ap = mean_ap(*sides, range(first_label, first_label + len(case.class_ids)))
        return {"AP": ap and ap * scale}

    return InProcess(evaluate)


@pytest.mark.parametrize(
    ("mistake", "fit"),
    [
        ({"layouts": ("xywh", "xywh")}, "the boxes are given as xyxy, not as xywh"),
        ({"layouts": ("xyxy", "cxcywh")}, "the detections' boxes are given as xyxy, not as cxcywh"),
        ({"first_label": 1}, "labels count from 1, not from 0"),
        ({"added": (1, 1)}, "labels count from 0, not from 1"),
        ({"added": (1, 0)}, "the detections' labels are 1 higher"),
        ({"order": "1032"}, "the detections' boxes have x and y swapped"),
        ({"scale": 100}, "its AP is divided by 100"),
        (
            {"first_label": 1, "layouts": ("xywh", "xywh"), "scale": 100},
            "labels count from 1, not from 0 and the boxes are given as xyxy, not as xywh "
            "and its AP is divided by 100",
        ),
    ],
)
def test_what_fits_is_named_first(mistake, fit):
    said = check_connection(adapter_with(**mistake), VOC)
    assert "check the adapter" in said
    assert f"It fits if {fit}" in said


def test_nothing_is_said_of_a_sound_adapter_and_nothing_is_made_to_fit():
    assert check_connection(adapter_with(), VOC) is None
    assert check_connection(adapter_with(scale=0.5), VOC).endswith(NOTHING_FITS)


def test_an_error_in_the_adapters_own_lines_is_no_verdict(adapter):
    adapter("import json; json.dumps(case.images(), 1, 2)")
    result = CliRunner().invoke(main, ["certify", "adapter.py:evaluate"])
    assert result.exit_code == 2
    assert "check the adapter" in result.output
    assert 'adapter.py", line 5, in evaluate\n' in result.output


def test_nor_is_one_in_a_view_or_in_a_constructor():
    class Metric(state_faults.Sound):
        def __init__(self): ...

    for broken in (lambda case: case.images("corners"), Metric):
        with pytest.raises(CannotRun, match="check the adapter"):
            check_connection(InProcess(broken), VOC)


def test_an_error_in_the_evaluator_or_on_one_case_only_is_left_to_the_suite():
    def only_several_classes(case):
        return {"AP": 1 / (len(case.class_ids) - 1)}

    for evaluate in (lambda case: state_faults.area_under([], 0), only_several_classes):
        assert "raises ZeroDivisionError" in check_connection(InProcess(evaluate), VOC)
