import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def run_pycocotools(case_input):
    """Called as its own demo calls it. It writes into the input, so pass a copy."""
    truth = COCO()
    truth.dataset = case_input["ground_truth"]
    truth.createIndex()
    evaluation = COCOeval(truth, truth.loadRes(case_input["detections"]), case_input["iou_type"])
    parameters, settings = evaluation.params, case_input["settings"]
    parameters.iouThrs = np.array(settings["iou_thresholds"])
    parameters.maxDets = settings["max_detections"]
    if "sigmas" in settings:
        parameters.kpt_oks_sigmas = np.array(settings["sigmas"])
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


@pytest.fixture
def authority():
    return run_pycocotools
