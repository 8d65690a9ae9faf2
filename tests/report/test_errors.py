"""The kinds of error and the confusion matrix, on scenes worked from the specification."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refmap
from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS
from refmap.report.writers import WRITERS
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.cases.labels import NEGATIVE, NOT_EXHAUSTIVE
from refmap_conformance.strategies import questions

CAT, DOG = 1, 2


def box(slot, height=20):
    """Slots are far apart. In one slot, a height of h has an IoU of h / 20 with a whole box."""
    return [100 * slot, 0, 20, height]


def model_of(objects, detections, protocol="coco", labels=None, **options):
    """Detections are listed best first."""
    annotations = [
        {"image_id": 1, "category_id": category, "bbox": bbox, "iscrowd": len(crowd)}
        for category, bbox, *crowd in objects
    ]
    results = [
        {"image_id": 1, "category_id": category, "bbox": bbox, "score": (20 - rank) / 20}
        for rank, (category, bbox) in enumerate(detections)
    ]
    iou_type = PROTOCOLS[protocol].own_iou_type
    case = make_input(protocol, iou_type, annotations, results, classes=[CAT, DOG], labels=labels)
    for category, name in zip(case["ground_truth"]["categories"], ("cat", "dog"), strict=True):
        category["name"] = name
    return report_on(case, interpolation="all-point", **options).models[0]


def report_on(case, **options):
    chosen = case["settings"] | {key: case[key] for key in ("protocol", "iou_type")} | options
    files = case["ground_truth"], case["detections"]
    return refmap.make_report(*files, bootstrap=0, as_given=True, **chosen)


def errors_in(model):
    return {
        kind: (e.count, pytest.approx(e.cost)) for kind, e in model.errors.kinds.items() if e.count
    }


OBJECTS = [(CAT, box(0)), (CAT, box(1)), (CAT, box(2)), (CAT, box(3)), (DOG, box(4)), (DOG, box(5))]
DETECTIONS = [
    (CAT, box(0)),  # true positive
    (CAT, box(0, 19)),  # duplicate
    (CAT, box(9)),  # background
    (CAT, box(1, 6)),  # localisation
    (CAT, box(4)),  # classification
    (CAT, box(5, 6)),  # both
    (CAT, box(2)),  # true positive
]


def test_each_kind_and_its_cost():
    model = model_of(OBJECTS, DETECTIONS)
    cat = (1 + 2 / 7) / 4
    assert model.errors.ap == pytest.approx(cat / 2)
    one_fewer = ((1 + 2 / 6) / 4 - cat) / 2
    assert errors_in(model) == {
        "classification": (1, one_fewer + (1 / 2) / 2),
        "localisation": (1, ((1 + 2 / 4 + 3 / 7) / 4 - cat) / 2),
        "both": (1, one_fewer),
        "duplicate": (1, one_fewer),
        "background": (1, one_fewer),
        "missed": (2, ((1 + 2 / 7) / 3 - cat) / 2),
    }


def test_pairs_that_are_thinned_as_they_come_give_the_same_report(monkeypatch):
    objects = [*OBJECTS, (CAT, box(0, 15)), (DOG, box(4, 18)), (DOG, box(5, 19))]
    detections = [*DETECTIONS, (CAT, box(4)), (CAT, box(0, 3))]
    whole = model_of(objects, detections, at_confidence=0)
    assert cells_in(whole)["dog", "cat"] == 2
    monkeypatch.setattr("refmap.engine.pairs.PAIRS_IN_A_CHUNK", 1)
    monkeypatch.setattr("refmap.report.errors.CHUNKS_AT_ONCE", 2)
    assert model_of(objects, detections, at_confidence=0) == whole


def test_only_the_first_error_that_wants_an_object_can_find_it():
    model = model_of([(CAT, box(0))], [(CAT, box(0, 6)), (CAT, box(0, 8)), (DOG, box(0))])
    assert errors_in(model) == {"localisation": (2, 1), "classification": (1, 0)}


def test_an_error_near_an_object_that_is_found_is_only_removed():
    model = model_of([(CAT, box(0))], [(CAT, box(0, 6)), (CAT, box(0))])
    assert errors_in(model) == {"localisation": (1, 1 / 2)}


@pytest.mark.parametrize(
    ("detection", "kind"),
    [
        ((CAT, box(0, 10)), "duplicate"),
        ((CAT, box(0, 2)), "localisation"),
        ((CAT, box(0, 1.9)), "background"),
        ((DOG, box(0, 10)), "classification"),
        ((DOG, box(0, 2.1)), "both"),
        ((DOG, box(0, 2)), "background"),
    ],
)
def test_an_iou_on_a_limit(detection, kind):
    assert errors_in(model_of([(CAT, box(0))], [(CAT, box(0)), detection])) == {kind: (1, 0)}


def test_what_is_ignored_is_no_error_and_excuses_none():
    objects = [(CAT, box(0)), (CAT, box(1), "crowd")]
    model = model_of(objects, [(CAT, box(1)), (DOG, box(1)), (CAT, box(0))])
    assert errors_in(model) == {"background": (1, 0)}


def test_under_dota_an_iou_of_one_half_is_too_low():
    model = model_of([(CAT, box(0))], [(CAT, box(0, 10)), (DOG, box(0, 10))], "dota")
    assert errors_in(model) == {"localisation": (1, 1), "both": (1, 0)}


@pytest.mark.parametrize("protocol", ["lvis", "lvis-fixed"])
def test_under_lvis_only_a_verified_and_exhaustive_class_has_errors(protocol):
    def errors(labels):
        return errors_in(
            model_of([(CAT, box(0))], [(CAT, box(9)), (DOG, box(0))], protocol, labels)
        )

    assert errors({NEGATIVE: [(1, DOG)]}) == {"background": (1, 0), "classification": (1, 1 / 2)}
    assert errors({}) == {"background": (1, 0), "missed": (1, None)}
    assert errors({NOT_EXHAUSTIVE: [(1, CAT)]}) == {"missed": (1, None)}


def test_an_open_images_group_is_one_object_to_find():
    objects = [(CAT, box(0), "group"), (CAT, box(1), "group")]
    detections = [(CAT, box(0, 1)), (CAT, box(0, 3)), (DOG, box(1, 1)), (DOG, box(1, 3))]
    model = model_of(objects, detections, "openimages", at_confidence=0)
    assert errors_in(model) == {"classification": (2, 1 / 2)}
    assert cells_in(model) == {("cat", "cat"): 1, ("cat", "dog"): 1, (None, "dog"): 1}


def test_without_classes_tied_scores_keep_the_protocols_order():
    """They are listed class by class, so the true positive comes first."""
    rows = [{"image_id": 1, "category_id": DOG, "bbox": box(9), "score": 0.5}]
    rows += [{"image_id": 1, "category_id": CAT, "bbox": box(0), "score": 0.5}]
    report = report_on(make_input("coco", "bbox", rows[1:], rows), class_agnostic=True)
    assert report.models[0].errors.ap == 1


@pytest.mark.parametrize(
    ("protocol", "iou_type"),
    [(name, each) for name in PROTOCOLS for each in IOU_TYPES if each in PROTOCOLS[name].defaults],
)
@settings(max_examples=4)
@given(data=st.data())
def test_every_object_and_false_positive_is_accounted_for(protocol, iou_type, data):
    case = data.draw(questions(protocol, iou_type, strict=True))
    options = {"iou_type": iou_type, "iou_thresholds": 0.5, "coordinates": "continuous"}
    report = report_on(case, at_confidence=-1e308, **options)
    [model] = report.models
    files, chosen = (case["ground_truth"], case["detections"]), case["settings"] | options
    total = refmap.evaluate(*files, protocol, as_given=True, **chosen).explain.at_confidence(-1e308)
    assert model.errors.ap == pytest.approx(model.metrics["AP"], abs=1e-12)
    kinds = model.errors.kinds
    assert sum(kinds[kind].count for kind in kinds if kind != "missed") == total.false
    cells = cells_in(model)
    assert sum(n for (row, column), n in cells.items() if row == column) == total.true
    assert sum(n for (_, column), n in cells.items() if column) == total.true + total.false
    assert sum(n for (row, _), n in cells.items() if row) == total.true + total.missed
    assert all(protocol in report.text(format).replace("-{}", "-") for format in WRITERS)


def test_with_every_object_missed_nothing_is_left_to_score():
    assert model_of(OBJECTS, []).errors.kinds["missed"].cost is None


def cells_in(model):
    return {(cell.object_class, cell.detected_class): cell.count for cell in model.confusion.cells}


def test_the_confusion_matrix_at_a_confidence():
    model = model_of(OBJECTS, DETECTIONS, at_confidence=0.8)  # the first five
    assert model.confusion.confidence == 0.8
    assert cells_in(model) == {
        ("cat", "cat"): 1,
        ("cat", None): 3,
        ("dog", "cat"): 1,
        ("dog", None): 1,
        (None, "cat"): 3,
    }


def test_an_object_is_in_one_cell_and_its_true_positive_comes_first():
    objects = [(CAT, box(0)), (CAT, box(1))]
    detections = [(DOG, box(0)), (DOG, box(1)), (DOG, box(1)), (CAT, box(0))]
    cells = cells_in(model_of(objects, detections, at_confidence=0))
    assert cells == {("cat", "cat"): 1, ("cat", "dog"): 1, (None, "dog"): 2}


def test_by_default_it_is_taken_at_the_peak_of_the_f1_curve():
    model = model_of(OBJECTS, DETECTIONS)
    assert model.confusion.confidence == 0.7  # F1 is 4/13 with all seven, and 2/7 with one
    assert max(zip(model.curves.f1, model.curves.confidence, strict=True)) == (4 / 13, 0.7)
    assert model.curves.f1[-1] == 2 / 7
    assert model.curves.precision == pytest.approx([1 / 2] * 26 + [1 / 7] * 25 + [0] * 50)
