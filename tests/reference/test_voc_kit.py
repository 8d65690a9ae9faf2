"""The definition and the engine against every answer recorded from the PASCAL VOC kits."""

import json
from importlib.resources import files

import pytest

import refmap

RECORDED = files("refmap_fixtures") / "recorded" / "voc_devkit.jsonl"
LINES = [json.loads(line) for line in RECORDED.read_text().splitlines()]
YEARS = ("voc2007", "voc2010")


def is_inverted(line):
    rows = line["ground_truth"]["annotations"] + line["detections"]
    return any(min(row["bbox"][2:]) < 0 for row in rows)


def evaluated(line, year, literal=False):
    return refmap.evaluate(
        line["ground_truth"],
        line["detections"],
        year,
        as_given=True,
        iou_thresholds=line["iou"],
        literal=literal,
    )


def compared(line, year, literal=False):
    """For each class: whether an object counts, the kit's AP, and refmap's."""
    truth, result = line["ground_truth"], evaluated(line, year, literal)
    counted = {row["category_id"] for row in truth["annotations"] if not row["difficult"]}
    for category in truth["categories"]:
        kit = line[year][str(category["id"])]
        yield category["id"] in counted, kit, result.classes[category["name"]]["AP"]


def test_all_the_recorded_lines_are_here():
    assert len(LINES) == 259


@pytest.mark.parametrize("literal", [True, False])
@pytest.mark.parametrize("year", YEARS)
@pytest.mark.parametrize(
    "line", [*filter(lambda e: not is_inverted(e), LINES)], ids=lambda e: e["name"]
)
def test_each_class_has_the_kits_ap_or_a_stated_departure(line, year, literal):
    defined = []
    for has_counted_object, kit, ours in compared(line, year, literal):
        if not has_counted_object:  # the kit gives 0 or NaN, by accident
            assert kit in (0, "NaN")
            assert ours is None
            continue
        if kit == "NaN":  # every detection was ignored: 0 / 0 in 2007, and 0 in 2010
            assert year == "voc2007"
            kit = 0
        assert ours == pytest.approx(kit, abs=1e-12, rel=0)
        defined.append(kit)
    mean = pytest.approx(sum(defined) / len(defined), abs=1e-12, rel=0) if defined else None
    assert evaluated(line, year, literal).metrics["AP"] == mean


@pytest.mark.parametrize("year", YEARS)
@pytest.mark.parametrize("line", [*filter(is_inverted, LINES)], ids=lambda e: e["name"])
def test_inverted_boxes_which_the_kit_scores_are_refused(line, year):
    assert all(value != "NaN" for value in line[year].values())
    with pytest.raises(refmap.InputError, match="negative"):
        evaluated(line, year)


def test_the_other_grid_is_not_the_one_used():
    differing = [line for line in LINES if "voc2007_two_ended" in line]
    assert differing
    for line in differing:
        two_ended = compared(line | {"voc2007": line["voc2007_two_ended"]}, "voc2007")
        assert any(
            counts and kit != "NaN" and abs(kit - ours) > 1e-6 for counts, kit, ours in two_ended
        )
