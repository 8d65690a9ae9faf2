"""A mask gives the clean number however it was saved, or a refusal that names it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from shape_scenes import (
    HEIGHT,
    SQUARE,
    WIDTH,
    compressed,
    overlaps_in,
    scene,
    square_pixels,
    uncompressed,
)

import refmap
from refmap.geometry.masks.coding import bitmap

PIXELS = square_pixels()
TEXT = compressed(PIXELS)["counts"]
POINTS = np.reshape(SQUARE, (-1, 2)).tolist()


def runs(counts, size=(HEIGHT, WIDTH)):
    return {"size": list(size), "counts": counts}


def evaluated(*masks, truth=SQUARE, size=(HEIGHT, WIDTH)):
    detections = [{"segmentation": mask} for mask in masks]
    return refmap.evaluate(*scene([{"segmentation": truth}], detections, size), iou_type="segm")


SAME_SQUARE = {
    "polygons": SQUARE,
    "a flat polygon": SQUARE[0],
    "points": POINTS,
    "polygons of points": [POINTS],
    "OpenCV contours": [np.array(POINTS)[:, None]],
    "tuples": (tuple(SQUARE[0]),),
    "numbers as text": [[str(each) for each in SQUARE[0]]],
    "a line and a point beside a polygon": [[0, 0, 7, 5], *SQUARE, [6, 5], []],
    "one polygon many times": SQUARE * 300,
    "text": runs(TEXT),
    "bytes": runs(TEXT.encode()),
    "text without a size": {"counts": TEXT},
    "a size in floats": runs(TEXT, (6.0, 8.0)),
    "counts": uncompressed(PIXELS),
    "counts in floats": runs(np.array(uncompressed(PIXELS)["counts"], dtype=float)),
    "booleans": PIXELS,
    "0 and 255": PIXELS.astype(np.uint8) * 255,
    "0.0 and 1.0, with a channel": PIXELS[None].astype(np.float32),
    "rows of booleans": PIXELS.tolist(),
    "rows of 0 and 1": PIXELS.astype(int).tolist(),
}


@pytest.mark.parametrize("mask", SAME_SQUARE.values(), ids=SAME_SQUARE)
def test_each_form_gives_the_same_mask(mask):
    result = evaluated(mask)
    detections = result.inputs.dataset.detections
    assert overlaps_in(result).tolist() == [[1.0]]
    assert bitmap(detections.shape[0]).tolist() == PIXELS.tolist()
    assert (detections.box.tolist(), detections.area.tolist()) == ([[1, 1, 4, 3]], [12])
    assert (result.metrics["AP"], result.warnings) == (1.0, [])


MALFORMED = [
    (None, "no mask"),
    ([], "no mask"),
    ("abc", "must be polygons, RLE"),
    (np.zeros((2, HEIGHT, WIDTH)), "must be polygons, RLE"),
    (runs([7, 3]), "do not add up"),
    (runs([7, 42]), "do not add up"),
    (runs([2**32 + 7, 41]), "do not add up"),
    (runs([2**63, 2**63, 48]), "do not add up"),
    (runs([50, -2]), "negative"),
    (runs([7.5, 40.5]), "whole numbers"),
    (runs([np.nan, 48]), "whole numbers"),
    (runs([]), "whole numbers"),
    (runs(None), "whole numbers"),
    (runs(""), "empty"),
    (runs(TEXT[:-2]), "do not add up"),
    (runs(TEXT + "`"), "cut short"),
    (runs("b1N"), "negative"),  # 50, −2
    (runs("oooooooooooo0"), "longer than any image"),
    (runs(str(TEXT.encode())), r"not str\(\)"),
    (runs(TEXT + "é"), "character"),
    (runs(TEXT + "\0"), "character"),
    (runs(TEXT, (WIDTH, HEIGHT)), "8 × 6, but its image's is 6 × 8: transpose"),
    (runs(TEXT, (12, 4)), "resize"),
    (runs(TEXT, (6, 8, 1)), "size must be"),
    (runs(TEXT, (-6, -8)), "size must be"),
    (PIXELS[1:], "resize"),
    (PIXELS * 0.9, "threshold"),
    (PIXELS * 2, "threshold"),
    ([[1, 1, 4, 3]], "a box is not one"),
    ([1, 1, 4, 3], "a box is not one"),
    ([[]], "at least 3 points"),
    ([[1, 1, 5, 1, 5, 4, 1]], "odd number"),
    ([*SQUARE, [1, 1, 5]], "odd number"),
    ([[1, 1, 5, 1, 5, "x"]], "not a list of numbers"),
    ([runs(TEXT)], "not a list of numbers"),
    ([[1, 1, 5, 1, 5, np.nan]], "NaN"),
    ([[1, 1, 5, 1, 5, 1e9]], "beyond 1,000,000"),
    ([[0, 0, 9e5, 1] * 1000], "outline"),
]


@pytest.mark.parametrize(("mask", "cause"), MALFORMED)
def test_a_malformed_mask_is_refused_by_its_record(mask, cause):
    with pytest.raises(refmap.InputError, match=cause) as refusal:
        evaluated(runs(TEXT), SQUARE, mask, runs(TEXT), SQUARE)
    with pytest.raises(refmap.InputError) as third_is_missing:
        evaluated(SQUARE, SQUARE, None)
    record = str(third_is_missing.value).partition(": it has no mask")[0]
    assert str(refusal.value).startswith(f"{record}: ")
    assert "\n" not in str(refusal.value)


def test_masks_are_checked_past_the_first_chunk():
    masks = [runs(TEXT)] * 30_000
    assert set(evaluated(*masks).inputs.dataset.detections.area) == {12}
    with pytest.raises(refmap.InputError, match=r"3000[01]\b.*do not add up"):
        evaluated(*masks, runs(TEXT + "1"))


def test_runs_need_no_image_size_but_must_agree():
    assert evaluated(PIXELS, truth=runs(TEXT), size=None).metrics["AP"] == 1.0
    with pytest.raises(refmap.InputError, match="both 6 × 8 and 8 × 6"):
        evaluated(PIXELS.T, truth=runs(TEXT), size=None)


@pytest.mark.parametrize("size", [None, (0, 8), (6.5, 8), (10**5, 10**5)])
def test_polygons_need_a_usable_image_size(size):
    with pytest.raises(refmap.InputError, match="image's size"):
        evaluated(SQUARE, size=size)


def test_the_largest_image_is_measured_exactly():
    side = 23_170
    half = runs([side * side // 2] * 2, (side, side))
    result = evaluated(half, truth=runs([0, side * side], (side, side)), size=(side, side))
    assert overlaps_in(result).tolist() == [[0.5]]


def test_very_long_runs_are_kept_from_the_writer_that_they_would_overrun():
    size = 2**14, 2**14
    strips = runs([each * 2**24 for each in (2, 2, 6, 6)], size)
    assert overlaps_in(evaluated(strips, truth=runs([0, 2**28], size), size=size)).item() == 0.5
    with pytest.raises(refmap.InputError, match="give the mask as RLE"):
        evaluated([[5000, 0, 9000, 0, 9000, 2**14, 5000, 2**14]], size=size)


def test_normalised_polygons_are_pointed_out():
    [warning] = evaluated([[0.1, 0.1, 0.9, 0.1, 0.9, 0.9]]).warnings
    assert "normalised" in warning


def test_arrays_for_each_image():
    truth = [{"masks": np.stack([PIXELS, ~PIXELS]).astype(np.uint8), "labels": np.array([1, 1])}]
    found = [{"masks": PIXELS[None, None], "labels": np.array([1]), "scores": np.array([0.9])}]
    assert refmap.evaluate(truth, found, "voc2010", iou_type="segm").metrics["AP"] == 0.5


def test_boxes_do_not_import_pycocotools():
    inputs = scene([{"bbox": [0, 0, 5, 5]}], [{"bbox": [0, 0, 5, 5]}])
    script = f"import refmap, sys; refmap.evaluate(*{inputs}); print('pycocotools' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_damaged_shapes_never_crash_or_hang(root):
    script = Path(root, "tests", "support", "shape_fuzzing.py")
    output = subprocess.check_output([sys.executable, "-W", "error", script, "2000"], timeout=120)
    scored, refused = map(int, output.split())
    assert min(scored, refused) > 100
