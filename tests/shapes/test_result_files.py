"""Files are decoded by type where they can be, which must change no number and no refusal."""

import json
import re

import pytest
from shape_scenes import SQUARE, compressed, scene, square_pixels

import refmap
from refmap.formats.readers.usual_json import pieces

MASK = compressed(square_pixels())
POSE = [1, 1, 2, 5, 4, 1]
OBJECT = {"segmentation": SQUARE, "keypoints": POSE, "area": 12}


@pytest.fixture(autouse=True)
def several_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "BLOCK", 1000)


def outcome(ground_truth, detections, iou_type):
    sigmas = [0.1, 0.2] if iou_type == "keypoints" else None
    try:
        result = refmap.evaluate(ground_truth, detections, iou_type=iou_type, sigmas=sigmas)
    except refmap.InputError as error:
        return re.sub(r"^.*, record", "record", str(error))
    return result.metrics, result.inputs.dataset.detections.area.tolist()


@pytest.mark.parametrize("iou_type", ["segm", "keypoints"])
@pytest.mark.parametrize(
    "last",
    [
        {},
        {"bbox": [0, 0, 50, 50]},
        {"bbox": []},
        {"bbox": None},
        {"score": "0.7"},
        {"segmentation": SQUARE, "keypoints": [[1, 1], [5, 4]]},
        {"segmentation": MASK | {"size": [8, 6]}, "keypoints": POSE * 2},
        {"segmentation": MASK | {"counts": "77"}, "keypoints": [None, *POSE[1:]]},
        *({"segmentation": MASK | {"counts": each}} for each in ("", "b1N", "é", "7`", "70Y1")),
        *({"segmentation": MASK | {"size": each}} for each in ([12, 4], [6.5, 8], [0, 0], [6])),
        {"segmentation": MASK | {"counts": "730MV1"}},  # runs of 7, 3, 0, 0 and 38
        {"image_id": "1"},
        {"image_id": 2**53 + 1},
        {"segmentation": None, "keypoints": None},
    ],
)
def test_a_file_gives_what_memory_gives(tmp_path, iou_type, last):
    usual = {"segmentation": MASK, "keypoints": POSE}
    ground_truth, detections = scene([OBJECT], [usual] * 100 + [usual | last])
    path = tmp_path / "results.json"
    path.write_text(json.dumps(detections))
    assert outcome(ground_truth, path, iou_type) == outcome(ground_truth, detections, iou_type)
