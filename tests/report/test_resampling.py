"""Each resample's AP is the definition's, on the data set with its images really repeated."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refmap
from refmap.engine.curves import INTERPOLATIONS
from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS
from refmap.report import intervals, resampling
from refmap.report.intervals import drawn_weights, matched, resampled
from refmap_conformance.cases.case import box_count
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.cases.labels import NOT_EXHAUSTIVE
from refmap_conformance.strategies import questions

SCORED = [
    (name, each) for name in PROTOCOLS for each in IOU_TYPES if each in PROTOCOLS[name].defaults
]
A, B, FAR = [10, 10, 20, 20], [50, 10, 20, 20], [200, 200, 20, 20]


def evaluated(case, **options):
    chosen = case["settings"] | {"iou_type": case["iou_type"]} | options
    return refmap.evaluate(case["ground_truth"], case["detections"], case["protocol"], **chosen)


def really_repeated(case, weights):
    """As the specification says: an image's copies have consecutive ids, and runs stay whole."""
    truth, detections = case["ground_truth"], case["detections"]
    ids = sorted(image["id"] for image in truth["images"])
    copies = {id: range(100 * at, 100 * at + weights[at]) for at, id in enumerate(ids)}
    if PROTOCOLS[case["protocol"]].follows("C4"):
        runs = [[row] for row in detections]  # the image ids order the ties
    else:
        kept = set(evaluated(case).explain.focus.dataset.detections.position.tolist())
        ranking = [row for at, row in enumerate(detections) if at in kept]
        ranking.sort(key=lambda row: (row["category_id"], -row["score"]))
        key = lambda row: (row["category_id"], row["score"], row["image_id"])  # noqa: E731
        runs = [list(run) for _, run in groupby(ranking, key)]
        runs += [[row] for at, row in enumerate(detections) if at not in kept]  # they have no rank
    return case | {
        "ground_truth": truth
        | {
            "images": [
                image | {"id": id, "file_name": f"{id}.jpg"}
                for image in truth["images"]
                for id in copies[image["id"]]
            ],
            "annotations": [
                row | {"image_id": id}
                for row in truth["annotations"]
                for id in copies[row["image_id"]]
            ],
        },
        "detections": [
            row | {"image_id": id}
            for run in runs
            for id in copies[run[0]["image_id"]]
            for row in run
        ],
    }


def assert_as_the_definition(case, count, seed):
    [samples] = resampled([matched(evaluated(case))], count, seed)
    draws = np.concatenate(list(drawn_weights(len(case["ground_truth"]["images"]), count, seed)))
    for index, weights in enumerate(draws):
        metrics = evaluated(really_repeated(case, weights), literal=True).metrics
        for name in metrics.keys() & intervals.WITH_INTERVALS:
            value = samples[name][index] if name in samples else np.nan
            assert (None if np.isnan(value) else value) == pytest.approx(metrics[name], abs=1e-12)


@pytest.mark.parametrize(("protocol", "iou_type"), SCORED)
@settings(max_examples=6)
@given(
    data=st.data(),
    interpolation=st.sampled_from([None, *INTERPOLATIONS]),
    score_count=st.sampled_from([None, 1, 3]),
    limit=st.sampled_from([None, 2, 5]),
    seed=st.integers(0, 99),
)
def test_any_input(protocol, iou_type, data, interpolation, score_count, limit, seed):
    case = data.draw(
        questions(protocol, iou_type, strict=True).filter(lambda c: box_count(c) < 150)
    )
    if score_count:  # many ties
        rows = enumerate(case["detections"])
        case |= {"detections": [row | {"score": at % score_count / 4} for at, row in rows]}
    chosen = {"interpolation": interpolation, "coordinates": "continuous"}
    chosen |= {"max_detections": [limit]} if limit else {}
    assert_as_the_definition(case | {"settings": case["settings"] | chosen}, 3, seed)


def scene(protocol, objects, detections, **options):
    return make_input(
        protocol,
        "bbox",
        [
            {"image_id": image, "category_id": category, "bbox": box}
            for image, category, box in objects
        ],
        [
            {"image_id": image, "category_id": category, "bbox": box, "score": score}
            for image, category, box, score in detections
        ],
        **options,
    )


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
@pytest.mark.parametrize("protocol", ["coco", "voc2010", "openimages"])
def test_ties_within_an_image_a_rare_class_and_small_batches(monkeypatch, protocol, interpolation):
    monkeypatch.setattr(resampling, "CELLS_AT_ONCE", 40)
    monkeypatch.setattr(intervals, "RESAMPLES_AT_ONCE", 5)
    objects = [(1, 1, A), (1, 1, B), (2, 1, A), (3, 2, A)]
    detections = [(1, 1, A, 0.5), (1, 1, FAR, 0.5), (2, 1, FAR, 0.5), (1, 1, B, 0.5)]
    detections += [(2, 1, [10, 10, 20, 13], 0.4), (2, 1, FAR, 0.4), (3, 2, A, 0.1), (4, 2, A, 0.9)]
    assert_as_the_definition(
        scene(protocol, objects, detections, interpolation=interpolation), 12, 0
    )


@pytest.mark.parametrize("limit", [1, 3, 4, 6, 8])
@pytest.mark.parametrize("protocol", ["lvis", "lvis-fixed"])
def test_each_resample_has_its_own_detections_within_the_limit(protocol, limit):
    """Image 4 is not verified, and image 2 is not exhaustive. Their detections take places too."""
    objects = [(1, 1, A), (1, 1, B), (2, 1, A), (3, 1, A), (3, 1, B)]
    detections = [(4, 1, A, 0.9), (2, 1, FAR, 0.8), (3, 1, A, 0.5), (1, 1, A, 0.5)]
    detections += [(1, 1, FAR, 0.5), (1, 1, B, 0.5), (2, 1, A, 0.4), (3, 1, B, 0.3)]
    labels = {NOT_EXHAUSTIVE: [(2, 1)]}
    case = scene(protocol, objects, detections, labels=labels, max_detections=[limit])
    assert_as_the_definition(case, 8, limit)


def test_a_resample_with_no_object_stays_out_of_the_interval():
    case = scene("voc2010", [(1, 1, A)], [(1, 1, A, 0.9)], images=[1, 2])
    [samples] = resampled([matched(evaluated(case))], 40, 0)
    assert np.isnan(samples["AP"]).any()
    assert intervals.intervals_of(samples) == {"AP": (1, 1)}


def test_the_interval_is_between_two_percentiles():
    assert intervals.interval_of(np.arange(1001.0)[::-1]) == (25, 975)


def test_a_resample_draws_as_many_images_as_there_are_and_the_seed_fixes_them(monkeypatch):
    random = np.random.RandomState(7)
    expected = [np.bincount(random.randint(9, size=9), minlength=9).tolist() for _ in range(50)]
    for at_once in 100, 7:
        monkeypatch.setattr(intervals, "RESAMPLES_AT_ONCE", at_once)
        assert np.concatenate(list(drawn_weights(9, 50, seed=7))).tolist() == expected


def test_models_that_name_different_images_are_still_paired():
    objects, found = [(2, 1, A), (3, 1, A)], [(2, 1, A, 0.9), (3, 1, FAR, 0.95)]
    without, with_another = (
        matched(evaluated(scene("coco", objects, found, images=ids))) for ids in ([2, 3], [1, 2, 3])
    )
    first, second = resampled([without, with_another], 40, 0)
    assert len(set(first["AP"][~np.isnan(first["AP"])])) > 1
    np.testing.assert_array_equal(first["AP"], second["AP"])


def test_a_metric_that_weights_cannot_give_is_refused():
    model = matched(evaluated(scene("voc2010", [(1, 1, A)], [(1, 1, A, 0.9)])))
    with pytest.raises(refmap.InputError, match="cannot be resampled"):
        resampled([replace(model, metrics={"AP": 0.9})], 40, 0)
