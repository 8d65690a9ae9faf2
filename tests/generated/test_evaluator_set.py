"""A sample of benchmarks/verdicts.py, and the faults that were reported of real evaluators."""

import json
import runpy
from types import SimpleNamespace

import pytest
from evaluator_set import faulty, sound
from verdicts import ENOUGH, MATTERS, failures

THAT_MATTER = [each for each in faulty().values() if each.moves > MATTERS]


@pytest.mark.parametrize(
    "name", ["normalized_val", "padded_batch_metric", "voc_meter", "rle_mask_eval", "oks_eval"]
)
def test_a_sound_evaluator_does_not_deviate(name):
    assert not [each.case.name for each in failures(sound()[name], most_boxes=200)]


@pytest.mark.parametrize(
    "subject", sorted(THAT_MATTER, key=lambda each: each.moves)[:10], ids=lambda each: each.name
)
def test_the_slightest_faults_are_caught_several_times(subject):
    assert len(failures(subject)) >= ENOUGH


def test_each_reported_fault_deviates(shared):
    folder = shared / "data/faulty_evaluators"
    for fault in map(json.loads, (folder / "faults.jsonl").read_text().splitlines()):
        module = runpy.run_path(folder / fault["file"])
        subject = SimpleNamespace(
            protocol="coco", iou_type=fault["iou_type"], load=lambda m=module: m["evaluate"]
        )
        assert failures(subject, enough=1), fault["file"]
