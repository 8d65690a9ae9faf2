"""A protocol that is registered from outside is scored, explained and certified as itself."""

from dataclasses import replace

import pytest

import refmap
from refmap.protocols import PROTOCOLS, coco, register, voc
from refmap.protocols.record import for_each
from refmap_conformance import certify

# VOC2010, except that a detection whose best object is taken may take another, as in COCO.
TOY = replace(
    voc.VOC2010,
    name="toy",
    family="Toy",
    rules=voc.VOC2010.rules - {"V4"} | {"C6"},
    defaults=for_each(replace(voc.VOC2010.defaults["bbox"], protocol="toy"), "bbox"),
    build=lambda settings: replace(voc.protocol(settings), match=coco.match_best_free_object),
    definition=None,
)
# Both detections overlap the first object most (1 and 0.9), and the second by 0.67 and 0.73.
OBJECTS = [{"boxes": [[0, 0, 9, 9], [2, 0, 11, 9]], "labels": [1, 1]}]
DETECTIONS = [{"boxes": [[0, 0, 9, 9], [1, 0, 9, 9]], "labels": [1, 1], "scores": [0.9, 0.8]}]


@pytest.fixture(autouse=True)
def registered():
    register(TOY)
    yield
    del PROTOCOLS["toy"]


def scoring_by(protocol):
    def evaluate(case):
        data = case["ground_truth"], case["detections"]
        return refmap.evaluate(*data, protocol, as_given=True, **case["settings"]).metrics

    return evaluate


def test_it_is_scored_and_explained_by_its_own_rules():
    result = refmap.evaluate(OBJECTS, DETECTIONS, "toy")
    assert result.metrics == {"AP": 1}
    assert refmap.evaluate(OBJECTS, DETECTIONS, "voc2010").metrics == {"AP": 0.5}
    assert [row.matched_object for row in result.explain.ranked().rows] == [0, 1]
    with pytest.raises(refmap.InputError, match="Toy does not score segm"):
        refmap.evaluate(OBJECTS, DETECTIONS, "toy", iou_type="segm")


def test_it_is_certified_by_its_own_rules():
    small = {"without": ["over-10000-boxes"]}
    assert certify(scoring_by("toy"), "toy", **small).verdict == "conforms"
    certificate = certify(scoring_by("voc2010"), "toy", **small)
    assert certificate.verdict == "deviates"
    assert [cause.kind for cause in certificate.diagnosis.causes] == ["matching"]
