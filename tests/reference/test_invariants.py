"""What must hold of the definition and the engine on any input, and what only seems to."""

import by_definition
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from refmap_conformance.cases.case import box_count, reference_answer
from refmap_conformance.cases.edits import (
    keeping,
    part_of,
    with_boxes,
    with_ids,
    with_parts,
    with_scores,
    with_settings,
)
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.strategies import questions
from refmap_conformance.suite.conventions import conventions_in
from refmap_conformance.suite.generated.invariants import INVARIANTS
from refmap_conformance.suite.generated.random_source import RandomSource

PROTOCOLS = ("coco", "voc2007", "voc2010")
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
NEEDS_NO_TIES = {"relabelled-images", "permutation"}


def answer_to(case_input):
    """The engine's. Unless the input is long, the definition must give the same."""
    answer = reference_answer(case_input)
    if box_count(case_input) <= 100:
        metrics = by_definition.evaluate(case_input)
        assert answer.classes == pytest.approx(metrics.pop("classes"), abs=1e-12)
        assert answer.metrics == pytest.approx(metrics, abs=1e-12)
    return answer


def assert_invariant(invariant, case_input, answer, seed):
    changed = invariant.change(case_input, RandomSource(seed))
    expected, actual = invariant.carried(answer, case_input, changed), answer_to(changed)
    assert actual.metrics == pytest.approx(expected.metrics, abs=1e-12), invariant.name
    assert actual.classes == expected.classes, invariant.name


@each_protocol
@settings(max_examples=40)
@given(data=st.data(), seed=st.integers(0, 99), has_ties=st.booleans())
def test_each_invariant_holds_under_its_condition(protocol, data, seed, has_ties):
    case_input = data.draw(questions(protocol, strict=has_ties))
    answer, is_free = answer_to(case_input), not conventions_in(case_input)
    rows = part_of(case_input, "annotations") + case_input["detections"]
    is_dyadic = all(value * 64 % 1 == 0 for row in rows for value in row["bbox"])
    for invariant in INVARIANTS:
        if invariant.name in NEEDS_NO_TIES and not is_free:
            continue
        if invariant.name != "translation" or is_dyadic:
            assert_invariant(invariant, case_input, answer, seed)


@pytest.mark.parametrize("iou_type", ["segm", "keypoints"])
@settings(max_examples=10)
@given(data=st.data())
def test_the_invariants_hold_of_masks_and_keypoints(iou_type, data):
    case_input = data.draw(questions("coco", iou_type))
    for invariant in INVARIANTS:
        if not invariant.needs_boxes:
            assert_invariant(invariant, case_input, answer_to(case_input), 0)


@each_protocol
@settings(max_examples=40)
@given(data=st.data())
def test_values_are_from_0_to_1_and_a_class_scores_the_same_alone(protocol, data):
    case_input = data.draw(questions(protocol, strict=True))
    answer = answer_to(case_input)
    values = [*answer.metrics.values(), *answer.classes.values()]
    assert all(value is None or 0 <= value <= 1 for value in values)
    category = data.draw(st.sampled_from(part_of(case_input, "categories")))
    alone = answer_to(keeping(case_input, "categories", [category]))
    assert alone.metrics["AP"] == answer.classes[category["id"]]


@each_protocol
@settings(max_examples=40)
@given(data=st.data())
def test_predicting_exactly_the_counted_objects_gives_exactly_1(protocol, data):
    case_input = data.draw(questions(protocol, strict=True))
    distinct = {
        (row["image_id"], row["category_id"], *row["bbox"]): row
        for row in part_of(case_input, "annotations")
        if min(row["bbox"][2:]) > 0
    }
    objects = list(distinct.values())[:100]
    counted = [row for row in objects if not (row["iscrowd"] or row.get("difficult"))]
    assume(counted)
    random = RandomSource(data.draw(st.integers(0, 99)))
    detections = [
        {key: row[key] for key in ("image_id", "category_id", "bbox")}
        | {"score": random.whole(0, 9)}
        for row in random.shuffled(counted)
    ]
    assert ap(with_parts(case_input, annotations=objects, detections=detections)) == 1


# Counter-examples. Each value is worked from the specification.

A, B, FAR = [10, 10, 20, 20], [50, 10, 20, 20], [200, 200, 20, 20]


def scene(protocol, objects, detections, **options):
    """A row is a box, or a box and its image. Detections are listed best first."""

    def row(given):
        box, image = given if len(given) == 2 else (given, 1)
        return {"image_id": image, "category_id": 1, "bbox": box}

    scored = [row(each) | {"score": 1 - at / 1000} for at, each in enumerate(detections)]
    return make_input(protocol, "bbox", [*map(row, objects)], scored, **options)


def ap(case_input):
    return answer_to(case_input).metrics["AP"]


def tied(case_input):
    return with_scores(case_input, lambda place, count: 0.5)


def reversed_part(case_input, part):
    return with_parts(case_input, **{part: part_of(case_input, part)[::-1]})


def test_a_map_that_only_never_falls_can_change_ap():
    case_input = reversed_part(scene("voc2010", [A], [A, FAR]), "detections")
    assert (ap(case_input), ap(tied(case_input))) == (1, 1 / 2)


def test_order_matters_when_scores_tie():
    case_input = tied(scene("voc2010", [A], [A, FAR]))
    assert (ap(case_input), ap(reversed_part(case_input, "detections"))) == (1, 1 / 2)


def test_order_matters_when_overlaps_tie():
    left, middle, right = ([x, 10, 19, 19] for x in (10, 14, 18))
    case_input = scene("voc2010", [left, right], [middle, right])
    assert (ap(case_input), ap(reversed_part(case_input, "annotations"))) == (1, 1 / 2)


def test_image_ids_matter_under_coco_when_scores_tie():
    case_input = tied(scene("coco", [A], [A, (FAR, 2)]))
    assert (ap(case_input), ap(with_ids(case_input, "images", [2, 1]))) == (1, 1 / 2)


def test_a_translation_that_rounds_can_lose_a_match():
    case_input = scene("coco", [[0, 0, 2, 1]], [[0, 0, 1, 1]], iou_thresholds=[0.5])
    assert (0.9 + 1) - 0.9 < 1
    moved = with_boxes(case_input, lambda box: [box[0] + 0.9, *box[1:]])
    assert (ap(case_input), ap(moved)) == (1, 0)


def test_scaling_changes_voc_through_the_extra_pixel():
    case_input = scene("voc2010", [[2, 2, 5, 9]], [[2, 2, 2, 9]])  # 3/6, and then 5/11
    assert (ap(case_input), ap(with_boxes(case_input, lambda box: [2 * n for n in box]))) == (1, 0)


def test_scaling_changes_cocos_sizes():
    case_input = scene("coco", [A], [A])
    doubled = with_boxes(case_input, lambda box: [2 * n for n in box])
    assert [answer_to(each).metrics["APs"] for each in (case_input, doubled)] == [1, None]


def test_a_false_positive_that_ties_for_last_can_lower_ap():
    assert ap(tied(scene("voc2010", [A], [FAR, A]))) == 1 / 2


def test_a_hit_that_ranks_last_need_not_raise_a_sampled_ap():
    """Recall goes from 1/21 to 2/21, and passes no point of the grid."""
    boxes = [[25 * at, 10, 20, 20] for at in range(21)]
    assert [ap(scene("voc2007", boxes, boxes[:found])) for found in (1, 2)] == [1 / 11, 1 / 11]


def test_a_detection_that_is_true_at_one_threshold_can_lower_the_mean():
    loose = [10, 10, 20, 11]
    before = scene("coco", [A], [A], iou_thresholds=[0.5, 0.75])
    after = scene("coco", [A], [loose, A], iou_thresholds=[0.5, 0.75])
    assert (ap(before), ap(after)) == (1, 3 / 4)


def test_a_higher_threshold_can_raise_ap():
    """At 0.5 the exact detection is a repeat. At 0.75 it is true, and the crowd takes the first."""
    loose, crowd = [10, 10, 12, 20], {"bbox": [10, 10, 9.5, 20], "iscrowd": 1}
    case_input = scene("coco", [A, B, FAR], [loose, A, B])
    first, second, third = part_of(case_input, "annotations")
    case_input = with_parts(case_input, annotations=[first, second, third | crowd])
    values = [ap(with_settings(case_input, iou_thresholds=[each])) for each in (0.5, 0.75)]
    assert values == pytest.approx([(51 + 50 * 2 / 3) / 101, 1])


def test_ap_is_not_the_mean_of_each_images_ap():
    case_input = scene("voc2010", [A, (A, 2)], [A, FAR, (A, 2)])
    alone = [ap(keeping(case_input, "images", [image])) for image in part_of(case_input, "images")]
    assert alone == [1, 1]
    assert ap(case_input) == pytest.approx(5 / 6)


def test_a_perfect_prediction_misses_one_of_two_identical_objects_under_voc():
    assert ap(scene("voc2010", [A, A], [A, A])) == 1 / 2


def test_a_perfect_prediction_misses_an_empty_box_under_coco():
    assert ap(scene("coco", [[5, 5, 0, 9]], [[5, 5, 0, 9]])) == 0


def test_a_perfect_prediction_of_101_objects_is_capped_under_coco():
    boxes = [[5 * at, 10, 4, 4] for at in range(101)]
    assert ap(scene("coco", boxes, boxes)) == pytest.approx(100 / 101)
