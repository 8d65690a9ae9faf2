"""The definition and the engine against pycocotools: every metric, and the engine's curves."""

import contextlib
import copy
import io

import by_definition
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import refmap
from refmap.engine.curves import HUNDRED_AND_ONE_POINTS, sampled_precision, trace
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.strategies import questions
from refmap_conformance.suite.generated.random_source import RandomSource

SIZES = ("all", "s", "m", "l")  # in pycocotools' order
THRESHOLDS = st.none() | st.lists(
    st.sampled_from([1e-9, 0.01, 0.1, 0.25, 1 / 3, 0.49, 0.5, 0.6, 0.75, 0.9, 1.0])
    | st.floats(0.001, 1),
    min_size=1,
    max_size=4,
    unique_by=lambda threshold: round(threshold, 6),
)
CAPS = st.none() | st.sets(st.sampled_from([1, 2, 3, 7, 100, 101, 300]), min_size=1).map(sorted)


@st.composite
def hard_inputs(draw):
    """Boxes on a coarse lattice, so that overlaps tie and land on thresholds and size bounds."""
    ids = st.lists(st.integers(0, 300), min_size=1, max_size=3, unique=True)
    images, classes = draw(ids), draw(ids)
    unit = draw(st.sampled_from([1, 0.1, 8, 16, 24, 32, 6.4]))
    origin = draw(st.sampled_from([0, 0, -3 * unit, 1000.3]))
    levels = draw(st.sampled_from([1, 3, 1000]))
    random = RandomSource(draw(st.integers(0, 2**32)))

    def row():
        corner = [origin + unit * random.whole(0, 2) for _ in "xy"]
        sides = [unit * random.pick((0, 1, 2, 2, 3, 3, 4, 4, 4, 5, 6)) for _ in "wh"]
        return {
            "image_id": random.pick(images[:2]),
            "category_id": random.pick(classes),
            "bbox": corner + sides,
        }

    objects = [row() for _ in range(draw(st.sampled_from([0, 1, 2, 5, 10, 20, 30])))]
    for each, number in zip(objects, random.shuffled(range(1, 99)), strict=False):
        each |= {"id": number, "iscrowd": int(random.chance(0.15))}
        if random.chance(0.3):
            each["area"] = random.pick((0, 1023.5, 1024, 1025, 9216, 9216.5))
    count = draw(st.sampled_from([1, 3, 8, 20, 40, 110, 230]))
    detections = [row() | {"score": random.whole(0, levels) / levels} for _ in range(count)]
    return make_input(
        "coco",
        "bbox",
        objects,
        detections,
        images=images,
        classes=classes,
        iou_thresholds=draw(THRESHOLDS),
        max_detections=draw(CAPS),
    )


def accumulated(case_input):
    case_input = copy.deepcopy(case_input)
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = case_input["ground_truth"]
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(case_input["detections"]), "bbox")
        evaluation.params.iouThrs = np.array(case_input["settings"]["iou_thresholds"])
        evaluation.params.maxDets = case_input["settings"]["max_detections"]
        evaluation.evaluate()
        evaluation.accumulate()
        if len(evaluation.params.maxDets) == 3 and evaluation.params.maxDets[-1] == 100:
            evaluation.summarize()
    return evaluation


def mean(values):
    defined = values[values > -1]
    return pytest.approx(defined.mean(), abs=1e-12, rel=0) if defined.size else None


def metrics_from(evaluation, classes=slice(None)):
    """Read from its arrays, since its own summary is only for three caps that end in 100."""
    precision = evaluation.eval["precision"][:, :, classes, :, -1]
    recall = evaluation.eval["recall"][:, classes]
    thresholds, caps = evaluation.params.iouThrs, evaluation.params.maxDets
    return {
        "AP": mean(precision[..., 0]),
        "AP50": mean(precision[abs(thresholds - 0.5) <= 1e-9][..., 0]),
        "AP75": mean(precision[abs(thresholds - 0.75) <= 1e-9][..., 0]),
        **{f"AP{SIZES[size]}": mean(precision[..., size]) for size in (1, 2, 3)},
        **{f"AR{cap}": mean(recall[..., 0, at]) for at, cap in enumerate(caps)},
        **{f"AR{SIZES[size]}": mean(recall[..., size, -1]) for size in (1, 2, 3)},
    }


def assert_parity(case_input):
    theirs = accumulated(case_input)
    ours = refmap.evaluate(
        case_input["ground_truth"],
        case_input["detections"],
        as_given=True,
        **case_input["settings"],
    )

    assert ours.metrics == metrics_from(theirs)
    assert by_definition.result_of(case_input).metrics == metrics_from(theirs)
    if len(theirs.stats):
        assert list(ours.metrics.values()) == [mean(each) for each in theirs.stats[:, None]]
    classes = ours.inputs.dataset.classes
    assert len(ours.run.classified) == len(SIZES)
    for index, (category, name) in enumerate(zip(classes.ids, classes.names, strict=True)):
        column = list(theirs.params.catIds).index(category)
        assert ours.classes[name] == metrics_from(theirs, column)
        for size, classified in ours.run.classified.items():
            expected = theirs.eval["precision"][:, :, column, SIZES.index(size.name), -1]
            ranked = classified.ranked(index)
            if ranked.object_count:
                actual = sampled_precision(trace(ranked), HUNDRED_AND_ONE_POINTS)
                np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12)
            else:
                assert (expected == -1).all()


@settings(max_examples=200)
@given(hard_inputs())
def test_ties_crowds_size_bounds_and_caps(case_input):
    assert_parity(case_input)


@settings(max_examples=50)
@given(questions("coco", strict=True))
def test_the_inputs_that_fuzzing_asks(case_input):
    assert_parity(case_input)
