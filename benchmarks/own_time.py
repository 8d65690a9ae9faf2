"""Prints the seconds that pycocotools itself spends on the suite's box cases."""

import contextlib
import copy
import time

from in_process import with_pycocotools

from refmap_conformance.suite import suite_cases

seconds = 0.0
for case in list(suite_cases("coco", "bbox", 0)):
    case_input = copy.deepcopy(case.question)
    started = time.perf_counter()
    with contextlib.suppress(Exception):  # it refuses some robustness cases
        with_pycocotools(
            case_input["ground_truth"], case_input["detections"], **case_input["settings"]
        )
    seconds += time.perf_counter() - started
print(seconds)
