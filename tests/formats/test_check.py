"""The check of a reading: it never refuses the true one, and refuses each wrong one."""

import numpy as np
import pytest
from detectors import (
    FAIR,
    HEIGHT,
    SCENES,
    WIDTH,
    any_detector,
    as_coco,
    as_dicts,
    as_records,
    data_set,
    detect,
    in_layout,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from refmap import InputError
from refmap.formats import read
from refmap.formats.joining.class_map import COCO_IDS

seeds, scenes = st.integers(0, 2**32), st.sampled_from(list(SCENES))


def true_reading(seed, scene, image_count, class_count):
    rng = np.random.default_rng(seed)
    objects, ids = data_set(rng, scene, image_count, class_count), list(range(1, class_count + 1))
    found = any_detector(rng, objects, class_count)
    written = as_records(found, ids) if seed % 2 else as_dicts(found, image_count, ids)
    return read(as_coco(objects, image_count, ids), written, "bbox", {})


@settings(max_examples=150, derandomize=True)
@given(seeds, scenes, st.sampled_from([1, 3, 10, 40]), st.sampled_from([1, 2, 5, 20]))
def test_the_true_reading_is_never_refused(seed, scene, image_count, class_count):
    assert true_reading(seed, scene, image_count, class_count).dataset.is_in_pixels


def misreadings(rng, scene):
    """By name: the inputs, the options that the user gave, and the options that mend it."""
    count, ids = 12 if scene == "dense" else 60, list(range(5))
    objects = data_set(rng, scene, count, 4)
    found = detect(rng, objects, 4, *FAIR)
    truth, strays = as_coco(objects, count, ids), len(found) // 25
    for layout in ("xyxy", "cxcywh", "yxyx", "normalised-xywh", "normalised-cxcywh"):
        yield layout, (truth, as_records(found, ids, layout)), {}, {"dt_layout": layout}
    for layout in ("xyxy", "cxcywh", "normalised-xywh"):
        written = as_coco(objects, count, ids, layout)
        yield f"objects {layout}", (written, as_records(found, ids)), {}, {"gt_layout": layout}
    mixed = as_records(found[:strays], ids) + as_records(found[strays:], ids, "cxcywh")
    yield "a few stray rows", (truth, mixed), {}, {"dt_layout": "cxcywh"}
    yield "y first", (truth, as_dicts(found, count, ids, "yxyx")), {}, {"dt_layout": "yxyx"}
    rows = np.column_stack(
        [found[:, :2], in_layout(found[:, 2:6], "normalised-cxcywh"), found[:, 6]]
    )
    rows[:, 2:4] = np.abs(rows[:, 2:4])
    yield "score last", (truth, rows), {"dt_layout": "normalised-cxcywh"}, {"confidence": "last"}
    yield "from 1", (truth, as_records(found, ids[1:])), {}, {"class_offset": 1}
    pairs = {"class_map": "0=class 1,1=class 0"}
    yield "two swapped", (truth, as_records(found, [1, 0, 2, 3])), {}, pairs
    names = {"class_names": [f"class {key}" for key in (1, 2, 3, 0)], "class_offset": 0}
    yield "names out of order", (truth, as_records(found, ids)), names, {"class_names": None}
    some = [14, 30, 47, 60]
    coco = as_coco(objects, count, [COCO_IDS[at] for at in some])
    coco["categories"] = [{"id": key} for key in range(91)]
    yield "80 for 91", (coco, as_records(found, some)), {}, {"class_map": "coco80-to-91"}
    if scene != "fixed camera":  # where all images are alike, no join fits far better
        by_stem = [
            row | {"image_id": count - 1 - row["image_id"]} for row in as_records(found, ids)
        ]
        yield "stems as ids", (truth, by_stem), {}, {"images_by": "name"}


@settings(max_examples=10, derandomize=True)
@given(seeds, scenes)
def test_each_wrong_reading_of_a_fair_detector_is_refused_with_its_option(seed, scene):
    for name, inputs, options, remedy in misreadings(np.random.default_rng(seed), scene):
        with pytest.raises(InputError) as refusal:
            read(*inputs, "bbox", options)
        assert all(f"({option}=)" in str(refusal.value) for option in remedy), name
        read(*inputs, "bbox", options | remedy)


def letterbox(size, side, stride=None):
    """The scale, and the padding before the picture, as YOLOv5's letterbox has them."""
    scale = side / size.max(axis=1, keepdims=True)
    left_over = side - size * scale
    return scale, (left_over % stride if stride else left_over) / 2


RESIZED = {
    "halved": lambda size: (0.5, 0),
    "stretched to a square": lambda size: (512 / size, 0),
    "per cent": lambda size: (100 / size, 0),
    "shorter side": lambda size: (800 / size.min(axis=1, keepdims=True), 0),
    "longer side": lambda size: (1024 / size.max(axis=1, keepdims=True), 0),
    "letterbox": lambda size: letterbox(size, 416),
    "least letterbox": lambda size: letterbox(size, 640, 32),
}


@pytest.mark.parametrize("way", RESIZED)
@pytest.mark.parametrize("scene", ["everyday", "one large object", "dense", "aerial"])
def test_boxes_left_in_resized_images_are_refused(scene, way):
    rng, count, ids = np.random.default_rng(0), 12 if scene == "dense" else 40, [1, 2]
    objects = data_set(rng, scene, count, 2)
    found = detect(rng, objects, 2, *FAIR)
    stretch = rng.uniform(1.5, 3, (count, 2))  # so that each image has a size of its own
    for rows in (objects, found):
        rows[:, 2:6] *= np.tile(stretch[rows[:, 0].astype(int)], 2)
    truth, sizes = as_coco(objects, count, ids), stretch * (WIDTH, HEIGHT)
    for image, (width, height) in zip(truth["images"], sizes, strict=True):
        image |= {"width": width, "height": height}
    assert read(truth, as_records(found, ids), "bbox", {}).warnings == ()
    scale, padding = RESIZED[way](sizes[found[:, 0].astype(int)])
    found[:, 2:6] *= np.tile(np.ones((1, 2)) * scale, 2)
    found[:, 2:4] += padding
    with pytest.raises(InputError, match="resized images"):
        read(truth, as_records(found, ids), "bbox", {})
    with pytest.raises(InputError, match="y first"):
        read(truth, as_records(found, ids, "yxyx"), "bbox", {})


def test_boxes_that_are_only_padded_are_refused():
    rng = np.random.default_rng(0)
    objects = data_set(rng, "everyday", 20, 1)
    found = detect(rng, objects, 1, *FAIR)
    found[:, 3] += (WIDTH - HEIGHT) / 2
    with pytest.raises(InputError, match="without any padding"):
        read(as_coco(objects, 20, [1]), as_records(found, [1]), "bbox", {})


@pytest.mark.parametrize("seed", range(10))
def test_a_tracker_that_is_always_off_by_the_same_amount_is_not_taken_for_resized(seed):
    rng = np.random.default_rng(seed)
    objects = np.tile([0, 0, 300.0, 250, 60, 60], (200, 1))
    objects[:, 0] = np.arange(200)
    objects[:, 2:4] += rng.normal(0, 3, (200, 2)).cumsum(axis=0)
    found = detect(rng, objects, 1, 1, 0.02, 0, 0)
    found[:, 2:4] += (20, -15)
    assert read(as_coco(objects, 200, [1]), as_records(found, [1]), "bbox", {}).warnings == ()


@pytest.mark.parametrize(
    ("layout", "order", "words"),
    [
        ("xywh", [0, 1, 3, 2], "x, y, height and width"),
        ("xywh", [1, 0, 3, 2], "y, x, height and width"),
        ("xyxy", [0, 2, 1, 3], "x1, x2, y1, y2"),
    ],
)
def test_numbers_in_an_order_that_no_layout_has_are_refused(layout, order, words):
    rng = np.random.default_rng(0)
    objects = data_set(rng, "everyday", 30, 1)
    objects[:, 5] /= 2  # wider than high, as cars are
    found = as_records(detect(rng, objects, 1, 0.8, 0.06, 0, 0), [1], layout)
    mixed = [each | {"bbox": [abs(each["bbox"][at]) for at in order]} for each in found]
    with pytest.raises(InputError, match=f"{words}.*in the order of xywh"):
        read(as_coco(objects, 30, [1]), mixed, "bbox", {})


@pytest.mark.parametrize("scene", ["everyday", "dense", "aerial"])
def test_images_paired_in_another_order_are_refused(scene):
    rng = np.random.default_rng(0)
    objects = data_set(rng, scene, 30, 1)
    found = [
        each | {"image_id": None} for each in as_dicts(detect(rng, objects, 1, *FAIR), 30, [1])
    ]
    assert read(as_coco(objects, 30, [1]), found, "bbox", {}).warnings == ()
    for order in (rng.permutation(30), sorted(range(30), key=str)):
        with pytest.raises(InputError, match="fit another image"):
            read(as_coco(objects, 30, [1]), [found[at] for at in order], "bbox", {})


@pytest.mark.parametrize("iou_type", ["segm", "keypoints"])
def test_normalised_points_are_refused(iou_type):
    def shaped(record, unit):
        x, y, width, height = record["bbox"]
        points = np.array([(x, y), (x + width, y), (x, y + height)]) / unit
        pose = np.column_stack([points, (2, 2, 2)]).ravel().tolist()
        return record | {"segmentation": [points.ravel().tolist()], "keypoints": pose}

    truth = as_coco(data_set(np.random.default_rng(0), "everyday", 4, 1), 4, [1])
    found = [shaped(each, (WIDTH, HEIGHT)) | {"score": 1} for each in truth["annotations"]]
    truth["annotations"] = [shaped(each, 1) for each in truth["annotations"]]
    with pytest.raises(InputError, match=r"detections: its points lie within 0\.\.1"):
        read(truth, found, iou_type, {})
    if iou_type == "keypoints":  # OKS has no unit, so both sides may be fractions
        assert read({"annotations": found}, found, iou_type, {}).warnings == ()
