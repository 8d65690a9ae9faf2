"""The engine is held to the definition, which `literal=True` computes with."""

import json
import os
import pty
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refmap
from refmap.definition import shared
from refmap.engine import curves, ordering, pairs
from refmap.geometry import IOU_TYPES, iou_type_named
from refmap.protocols import PROTOCOLS
from refmap_conformance.strategies import questions

SCORED = [
    (name, iou_type)
    for name, record in PROTOCOLS.items()
    for iou_type in IOU_TYPES
    if iou_type in record.defaults
]
EXAMPLE = Path(__file__).parents[2] / "fixtures" / "example"
FILES = [EXAMPLE / "ground_truth.json", EXAMPLE / "detections.json"]

THRESHOLD = st.sampled_from([1e-9, 0.1, 0.25, 1 / 3, 0.5, 0.75, 0.9, 1.0]) | st.floats(0.001, 1)
AREAS = st.lists(st.sampled_from([0, 100, 400, 1024, 2500, 1e11]), min_size=2, max_size=2)


def choices(own, sigma_count):
    """Any of the settings that apply where the protocol's own are these."""
    optional = {
        "iou_thresholds": st.lists(THRESHOLD, min_size=1, max_size=3),
        "max_detections": st.lists(st.sampled_from([1, 2, 3, 7, 300]), min_size=1, max_size=3),
        "interpolation": st.sampled_from(list(curves.INTERPOLATIONS)),
        "coordinates": st.just("continuous"),
    }
    if own.size_ranges:
        optional["size_ranges"] = st.dictionaries(
            st.sampled_from(["a", "b"]), AREAS.map(sorted), min_size=1
        )
    if own.sigmas:
        optional["sigmas"] = st.lists(
            st.floats(0.01, 2), min_size=sigma_count, max_size=sigma_count
        )
    return st.fixed_dictionaries({}, optional=optional)


def assert_engine_agrees(*arguments, pairs_in_a_chunk=3, **options):
    """The packed sort and the chunks, which only large input reaches, are forced on."""
    options["as_given"] = True
    with (
        patch.object(ordering, "LONG_COLUMN", 1),
        patch.object(pairs, "PAIRS_IN_A_CHUNK", pairs_in_a_chunk),
    ):
        fast = refmap.evaluate(*arguments, **options)
    literal = refmap.evaluate(*arguments, **options, literal=True)
    assert list(fast.metrics) == list(literal.metrics)
    assert fast.metrics == pytest.approx(literal.metrics, abs=1e-12)
    assert list(fast.classes) == list(literal.classes)
    for name, values in literal.classes.items():
        assert fast.classes[name] == pytest.approx(values, abs=1e-12)
    assert (fast.signature, fast.undefined) == (literal.signature, literal.undefined)


@pytest.mark.parametrize(("protocol", "iou_type"), SCORED)
@settings(max_examples=25)
@given(data=st.data(), chunk=st.sampled_from([1, 5, 100]))
def test_the_engine_gives_the_definitions_numbers(protocol, iou_type, data, chunk):
    case = data.draw(questions(protocol, iou_type, strict=True))
    own = PROTOCOLS[protocol].defaults[iou_type]
    sigma_count = len(case["settings"].get("sigmas") or own.sigmas or ())
    chosen = case["settings"] | data.draw(choices(own, sigma_count))
    if own.coordinates == "pixel" and iou_type_named(iou_type).scores_boxes:
        boxes = [row["bbox"] for row in case["ground_truth"]["annotations"] + case["detections"]]
        if any(max(map(abs, box)) <= 1.05 for box in boxes):  # S9 may take them to be scaled
            chosen["coordinates"] = "continuous"
    assert_engine_agrees(
        case["ground_truth"],
        case["detections"],
        protocol,
        iou_type=iou_type,
        pairs_in_a_chunk=chunk,
        **chosen,
    )


@pytest.mark.parametrize("protocol", ["coco", "voc2010"])
@pytest.mark.parametrize("has_boxes", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_given_overlaps(protocol, has_boxes, seed):
    random = np.random.default_rng(seed)
    truth, detections = (json.loads(path.read_text()) for path in FILES)
    objects = truth["annotations"]
    for row in [] if has_boxes else objects + detections:
        row.pop("bbox")
        row.pop("area", None)
    table = random.integers(0, 5, (len(detections), len(objects))) / 4  # ties, and thresholds met
    matrices = {
        image["id"]: table[[row["image_id"] == image["id"] for row in detections]][
            :, [row["image_id"] == image["id"] for row in objects]
        ]
        for image in truth["images"]
    }
    for overlaps in matrices, table.item:
        assert_engine_agrees(truth, detections, protocol, overlaps=overlaps)


def test_files_that_are_not_cocos():
    assert_engine_agrees(EXAMPLE / "yolo/labels", EXAMPLE / "yolo/predictions", dt_layout="yolo")
    assert_engine_agrees(FILES[0], EXAMPLE / "detections.csv", "voc2007", classes="dog")


@pytest.mark.parametrize(
    ("folder", "files", "iou_type"),
    [
        ("coco_val2014_100", "instances_val2014_{100,fakebbox100_results}", "bbox"),
        ("coco_val2014_100", "instances_val2014_{100,fakesegm100_results}", "segm"),
        ("coco_keypoints", "{gt_dataset,dt_dataset}", "keypoints"),
    ],
)
def test_real_data(shared, folder, files, iou_type):
    start, _, ends = files.rstrip("}").partition("{")
    paths = [shared / "data/real" / folder / f"{start}{end}.json" for end in ends.split(",")]
    assert_engine_agrees(*paths, iou_type=iou_type, pairs_in_a_chunk=500)


def test_the_numbers_are_the_definitions_and_not_the_engines(monkeypatch):
    right = refmap.evaluate(*FILES)
    with monkeypatch.context() as broken:
        broken.setattr(curves, "envelope", np.zeros_like)
        assert refmap.evaluate(*FILES).metrics["AP"] == 0
        literal = refmap.evaluate(*FILES, literal=True)
        assert literal.metrics == pytest.approx(right.metrics)
        assert literal.classes["dog"] == pytest.approx(right.classes["dog"])
    monkeypatch.setattr(shared, "envelope", lambda curve, recall: 0.25)
    assert refmap.evaluate(*FILES, literal=True).metrics["AP"] == 0.25


def test_a_protocol_without_a_definition_is_refused(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "coco", replace(PROTOCOLS["coco"], definition=None))
    with pytest.raises(refmap.InputError, match="coco has no definition"):
        refmap.evaluate(*FILES, literal=True)


def test_progress_goes_to_a_terminal_and_nowhere_else():
    words = [Path(sys.executable).with_name("refmap"), "evaluate", *FILES, "--literal", "--json"]
    piped = subprocess.run(words, capture_output=True, check=True)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # once the command has ended
            while chunk := os.read(screen, 4096):
                shown += chunk
        assert process.stdout.read() == piped.stdout
    os.close(screen)
    assert b"Computing by the definition" in shown
    assert piped.stderr == b""


@pytest.mark.parametrize("literal", [False, True])
def test_open_images_drops_a_detection_whose_corners_coincide_in_doubles(literal):
    """O4: 1 + 1e-17 is 1, so the first detection is dropped, and the second is perfect."""
    place = {"image_id": 1, "category_id": 1}
    truth = {
        "images": [{"id": 1, "pos_category_ids": [1], "neg_category_ids": []}],
        "categories": [{"id": 1}],
        "annotations": [place | {"id": 1, "bbox": [0, 0, 10, 10]}],
    }
    found = [
        place | {"bbox": [1, 1, 1e-17, 5], "score": 0.9},
        place | {"bbox": [0, 0, 10, 10], "score": 0.8},
    ]
    assert refmap.evaluate(truth, found, "openimages", literal=literal).metrics == {"AP": 1}
