"""One data set, written in every format, gives the same numbers."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_formats import PAIRS, saved

import refmap

NAMES = ["cat", "traffic light", "crème_brûlée"]
# Sides that are powers of two keep normalised boxes exact.
IMAGES = [
    {"id": 3, "file_name": "a.rf.1.jpg", "width": 512, "height": 256},
    {"id": 7, "file_name": "b_2.png", "width": 256, "height": 512},
    {"id": 20, "file_name": "été.jpg", "width": 256, "height": 256},
]
corners, sides = st.sampled_from([0, 4, 8.5, 100]), st.sampled_from([16, 24.25, 32, 40, 128])
rows = st.fixed_dictionaries(
    {
        "image_id": st.sampled_from([image["id"] for image in IMAGES]),
        "category_id": st.sampled_from([1, 2, 3]),
        "bbox": st.tuples(corners, corners, sides, sides).map(list),
    }
)


@st.composite
def data_sets(draw):
    objects = draw(st.lists(rows, min_size=1, max_size=8))
    found = draw(st.lists(rows | st.sampled_from(objects), max_size=12))
    scores = draw(st.permutations(range(1, len(found) + 1)))
    truth = {
        "images": IMAGES,
        "categories": [{"id": at + 1, "name": name} for at, name in enumerate(NAMES)],
        "annotations": objects,
    }
    return truth, [row | {"score": score / 16} for row, score in zip(found, scores, strict=True)]


def pair_name(writer):
    return writer.__name__


@pytest.mark.parametrize(("first", "second"), PAIRS, ids=pair_name)
@settings(max_examples=6)
@given(data_sets(), st.sampled_from(["coco", "voc2007", "voc2010"]))
def test_same_numbers(first, second, data_set, protocol):
    expected = refmap.evaluate(*data_set, protocol)
    with tempfile.TemporaryDirectory() as folder:
        inputs, options = saved(Path(folder), *data_set, first, second)
        result = refmap.evaluate(*inputs, protocol, **options)
    assert result.metrics == expected.metrics
    assert result.signature == expected.signature


@pytest.mark.parametrize(("first", "second"), PAIRS, ids=pair_name)
def test_the_example_has_the_same_numbers_and_no_warning(first, second, example, tmp_path):
    truth, results = example
    truth["annotations"] = [each for each in truth["annotations"] if not each["iscrowd"]]
    inputs, options = saved(tmp_path, truth, results, first, second)
    result = refmap.evaluate(*inputs, "voc2010", **options)
    assert result.metrics == refmap.evaluate(truth, results, "voc2010").metrics
    assert result.warnings == []
