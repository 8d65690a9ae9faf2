"""`detection_area="mask"` gives what pycocotools gives once the boxes are removed."""

from copy import deepcopy

import pytest

import refmap
from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.known.pycocotools import evaluate
from refmap_conformance.suite.generated.draft import Draft
from refmap_conformance.suite.generated.random_source import RandomSource
from refmap_conformance.suite.generated.realistic import MIXED, styled, with_loose_boxes


@pytest.mark.parametrize("literal", [False, True])
def test_it_is_pycocotools_without_the_boxes(literal):
    case = styled(MIXED, with_loose_boxes)(Draft("coco", "segm", RandomSource(0)))
    bare = deepcopy(case)
    for row in bare["detections"]:
        del row["bbox"]
    by_box, by_mask = InProcess(evaluate).ask([case, bare])
    assert by_box.metrics["APs"] != pytest.approx(by_mask.metrics["APs"], abs=1e-4)

    for area, expected in ("box", by_box), ("mask", by_mask):
        inputs = case["ground_truth"], case["detections"]
        result = refmap.evaluate(*inputs, iou_type="segm", detection_area=area, literal=literal)
        assert result.metrics == pytest.approx(expected.metrics, abs=1e-12)
        assert ("detection_area=mask" in result.signature) == (area == "mask")


@pytest.mark.parametrize("settings", [{}, {"protocol": "voc2010", "iou_type": "segm"}])
def test_it_is_refused_where_no_mask_is_sized(settings):
    with pytest.raises(refmap.InputError, match="detection_area needs"):
        refmap.evaluate([], [], detection_area="mask", **settings)


def test_the_box_is_refused_where_the_protocol_counts_pixels():
    with pytest.raises(refmap.InputError, match="sizes a mask by its pixels"):
        refmap.evaluate([], [], "lvis-fixed", iou_type="segm", detection_area="box")
