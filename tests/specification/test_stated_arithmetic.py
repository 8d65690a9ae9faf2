"""The doubles and the mask coding that the specification spells out are the authority's."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pycocotools import mask as coding
from pycocotools.cocoeval import Params

from refmap.definition import coco, keypoints, masks

HEIGHT, WIDTH = 12, 16


def test_c3_thresholds():
    listed = [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.8999999999999999, 0.95]
    assert list(coco.IOU_THRESHOLDS) == listed == Params("bbox").iouThrs.tolist()


def test_c11_levels():
    levels = Params("bbox").recThrs.tolist()
    assert levels == list(coco.RECALL_LEVELS)
    assert all(level >= i / 100 for i, level in enumerate(levels))
    above = [i for i, level in enumerate(levels) if level > i / 100]
    assert above == [35, 41, 47, 57, 69, 70, 82, 83, 94, 95]


def test_k1_sigmas():
    assert list(keypoints.SIGMAS) == Params("keypoints").kpt_oks_sigmas.tolist()


coordinate = st.integers(-50, 200).map(lambda tenths: tenths / 10)


@pytest.mark.filterwarnings("ignore:__array__")  # from pycocotools' decode
@settings(derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(st.lists(st.tuples(coordinate, coordinate), min_size=3, max_size=6))
def test_m2_polygons_and_strings(vertices):
    polygon = [value for vertex in vertices for value in vertex]
    (encoded,) = coding.frPyObjects([polygon], HEIGHT, WIDTH)
    inside = np.flatnonzero(coding.decode(encoded).ravel(order="F")).tolist()
    for segmentation in [polygon], encoded | {"counts": encoded["counts"].decode()}:
        pixels = masks.pixels_of(masks.Mask(segmentation, HEIGHT, WIDTH))
        assert pixels == sum(2**index for index in inside)
