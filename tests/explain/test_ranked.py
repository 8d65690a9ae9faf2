from fractions import Fraction
from math import fsum
from statistics import fmean

import pytest
from explain_data import box, crowded_results, ground_truth, scored, worked_result
from hypothesis import given

import refmap

PUBLISHED = """
    5 95 T   7 95 F   3 91 T   1 88 F   6 84 F   1 80 F   4 78 F   2 74 F
    2 71 F   1 70 T   3 67 F   5 62 T   2 54 T   7 48 T   4 45 F   6 45 F
    3 44 F   5 44 F   6 43 F   3 38 F   4 35 F   5 23 F   3 18 T   4 14 F
"""


def test_the_24_row_table_and_its_four_terms():
    result = worked_result("examples/twenty-four-detections", "voc2010")
    table, images = result.explain.ranked(), result.inputs.dataset.images
    ids = dict(zip(images.names, images.ids, strict=True))
    rows = [f"{ids[r.image]} {r.score * 100:.0f} {r.outcome[0].upper()}" for r in table.rows]
    assert " ".join(rows).split() == PUBLISHED.split()
    assert [(Fraction(term.count, term.divisor), term.exact_height) for term in table.terms] == [
        (Fraction(1, 15), 1),
        (Fraction(1, 15), Fraction(2, 3)),
        (Fraction(4, 15), Fraction(3, 7)),
        (Fraction(1, 15), Fraction(7, 23)),
    ]
    assert table.average_precision == pytest.approx(356 / 1449, abs=1e-15)
    row = table.rows[22]
    assert (row.rank, row.true_so_far, row.precision, row.recall) == (23, 7, 7 / 23, 7 / 15)


def test_the_eleven_point_terms_name_their_recall_points():
    terms = worked_result("examples/twenty-four-detections", "voc2007").explain.ranked().terms
    assert [(term.recall_from, term.recall_to, term.count) for term in terms] == [
        (0, 0, 1),
        (0.1, 0.1, 1),
        (0.2, 0.4, 3),
    ]
    assert fsum(term.value for term in terms) == pytest.approx(62 / 231, abs=1e-15)


@given(crowded_results(most_detections=12))
def test_the_terms_sum_to_the_reported_ap(result):
    protocol = result.run.protocol
    for metric in protocol.metrics:
        if metric.kind == "recall" or metric.threshold:
            continue
        views = [result.explain.at(iou, metric.size.name) for iou in protocol.thresholds]
        for name, values in result.classes.items():
            tables = [view.ranked(name) for view in views]
            if values[metric.name] is None:
                assert all(table.average_precision is None for table in tables)
            else:
                sums = [fsum(term.value for term in table.terms) for table in tables]
                assert fmean(sums) == pytest.approx(values[metric.name], abs=1e-12)


@given(crowded_results(most_detections=12))
def test_the_rows_bear_out_the_terms_and_their_own_reasons(result):
    for table in result.explain.all_ranked():
        taken = set()
        for row in table.rows:
            if row.reason == "repeat":
                assert row.best_iou >= table.iou and row.best_object in taken
            if row.reason in ("low overlap", "no object"):
                assert row.best_iou < table.iou and row.matched_object is None
            assert (row.outcome == "true") == (row.reason == "match")
            taken.add(row.matched_object)
        if table.interpolation != "trapezoid":
            for term in table.terms:
                reaching = [row for row in table.rows if row.rank and row.recall >= term.recall_to]
                assert term.height == max(row.precision for row in reaching)


def verdicts(table):
    return [(row.outcome, row.reason, row.best_object, row.best_iou) for row in table.rows]


def falling(*boxes):
    return [{**each, "score": 1 - index / 16} for index, each in enumerate(boxes)]


def test_each_reason_under_coco():
    objects = [box(0), box(100, 100, iscrowd=1), box(300, 10)]
    detections = falling(
        box(0), box(0, 30), box(0, 10, height=160), box(120), box(300, 10), box(500, 10), box(0)
    )
    detections.append(box(0, image=2, score=0.1))
    table = scored(objects, detections, max_detections=6).explain.at(size="medium").ranked("cat")
    assert verdicts(table) == [
        ("true", "match", 0, 1),
        ("false", "repeat", 0, 3 / 4),
        ("false", "low overlap", 0, 1 / 7),
        ("ignored", "crowd", 1, 1),
        ("ignored", "size", 2, 1),
        ("ignored", "size", None, 0),
        ("ignored", "cap", 0, 1),
        ("false", "no object", None, 0),
    ]
    assert [row.rank for row in table.rows] == [1, 2, 3, None, None, None, None, 4]


def test_a_difficult_object_under_voc():
    table = scored([box(0, difficult=1)], falling(box(0)), "voc2007").explain.ranked("cat")
    assert verdicts(table) == [("ignored", "difficult", 0, 1)]
    assert table.average_precision is None


def test_an_object_with_no_labelled_keypoints():
    person = box(0, keypoints=[0, 0, 0], num_keypoints=0, area=1600)
    found = falling(*[box(0, keypoints=[20, 20, 1])] * 2)
    result = scored([person], found, iou_type="keypoints", sigmas=[0.1])
    assert [row.reason for row in result.explain.ranked("cat").rows] == ["no keypoints", "repeat"]


@pytest.mark.parametrize(("protocol", "matched"), [("coco", 1), ("voc2010", None)])
def test_the_match_need_not_be_the_best_object(protocol, matched):
    row = scored([box(0), box(8)], falling(box(0), box(2)), protocol).explain.ranked(1).rows[1]
    assert (row.best_object, row.matched_object) == (0, matched)


@pytest.mark.parametrize(("protocol", "best"), [("coco", 1), ("voc2010", 0)])
def test_equal_overlaps_go_the_way_of_the_protocol(protocol, best):
    row = scored([box(0), box(0)], falling(box(0, 4)), protocol).explain.ranked(1).rows[0]
    assert row.best_object == best


def test_a_limit_shortens_the_rows_and_not_the_terms():
    explain = worked_result("examples/twenty-four-detections", "voc2010").explain
    short, whole = explain.ranked(limit=3), explain.ranked()
    assert (short.rows, short.terms, short.detection_count) == (whole.rows[:3], whole.terms, 24)


def test_records_are_frozen():
    with pytest.raises(AttributeError):
        scored([box(0)], falling(box(0))).explain.ranked("cat").rows[0].score = 0


def test_text_is_a_name_first_and_a_number_is_an_id_first():
    explain = refmap.evaluate(ground_truth([], classes=("2", "1", "Cat")), []).explain
    assert [explain.ranked(each).class_name for each in ("1", 1, "3", "cat")] == [
        *("1", "2", "Cat", "Cat")
    ]
    assert explain.image("B").image_id == 2


@pytest.mark.parametrize(
    ("look", "message"),
    [
        (lambda explain: explain.ranked("cot"), "'cot'.*'cat'"),
        (lambda explain: explain.ranked(), "2 classes: name one"),
        (lambda explain: explain.ranked("cat", limit=-1), "limit"),
        (lambda explain: explain.image(9), "no image"),
        (lambda explain: explain.at(iou=0.3), "no IoU threshold 0.3: use one of 0.5, 0.55"),
        (lambda explain: explain.at(size="huge"), "all, s, m, l"),
        (lambda explain: explain.at_confidence(float("nan")), "finite"),
    ],
)
def test_what_the_run_lacks_is_refused(look, message):
    with pytest.raises(refmap.InputError, match=message):
        look(scored([box(0)], []).explain)


def test_the_original_boxes_give_the_published_table(shared):
    folder = shared / "data/real/padilla_example"
    result = refmap.evaluate(
        folder / "groundtruths",
        folder / "detections",
        "voc2010",
        iou_thresholds=0.3,
        gt_layout="xywh",
        dt_layout="xywh",
    )
    rows = result.explain.ranked().rows
    cells = [f"{int(row.image)} {row.score * 100:.0f} {row.outcome[0].upper()}" for row in rows]
    assert " ".join(cells).split() == PUBLISHED.split()
