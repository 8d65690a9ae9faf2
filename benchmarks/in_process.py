"""Times refmap from Python: in_process.py tiny|memory|readers GT DT prints seconds as JSON.

`ultralytics` prints instead the numbers that it would report, for `identify` to be timed on.
"""

import contextlib
import copy
import gc
import io
import json
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from peers import RUST_PEERS, coco_peer

import refmap

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import saved_formats as formats


def best(call, number=1):
    return min(timeit.repeat(call, number=number, repeat=3, setup=gc.enable)) / number


def with_pycocotools(truth, found, iou_thresholds=None, max_detections=None):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        index = COCO()
        index.dataset = truth
        index.createIndex()
        run = COCOeval(index, index.loadRes(found), "bbox")
        if iou_thresholds:
            run.params.iouThrs, run.params.maxDets = np.array(iou_thresholds), max_detections
        run.evaluate()
        run.accumulate()
        run.summarize()


def tiny(truth, found):
    """A few boxes: the first image's first three objects and five detections."""
    image = truth["annotations"][0]["image_id"]
    objects = [row for row in truth["annotations"] if row["image_id"] == image][:3]
    classes = {row["category_id"] for row in objects}
    found = [row for row in found if row["image_id"] == image and row["category_id"] in classes][:5]
    truth = {
        "info": {},
        "images": [each for each in truth["images"] if each["id"] == image],
        "categories": [each for each in truth["categories"] if each["id"] in classes],
        "annotations": objects,
    }
    return {
        "refmap": best(partial(refmap.evaluate, truth, found), 200),
        "pycocotools": best(partial(with_pycocotools, *copy.deepcopy((truth, found))), 50),
    }


def memory(truth, found):
    """From the same lists of dicts. A peer may change them, so refmap goes first."""
    return {"refmap": best(partial(refmap.evaluate, truth, found))} | {
        name: best(partial(quietly, coco_peer, name, truth, found)) for name in RUST_PEERS
    }


def quietly(call, *arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        call(*arguments)


def readers(truth, found):
    """Loading only: the same ground truth file, and the detections in each format."""
    from refmap.formats import read

    in_files = [formats.coco_json, formats.ultralytics, formats.voc_results, formats.text]
    in_files += [formats.yolo, formats.csv, formats.tsv]
    in_files += [formats.csv_with_decimal_commas, formats.csv_with_listed_boxes]
    in_memory = [formats.coco_memory, formats.dicts, formats.row_lists, *formats.BY_ID]
    pairs = [(formats.coco_json, each) for each in in_files + in_memory]
    seconds = {}
    for first, second in [*pairs, (formats.voc_xml, formats.voc_results)]:
        with tempfile.TemporaryDirectory() as folder:
            arguments, options = formats.saved(Path(folder), truth, found, first, second)
            name = second.__name__ if first is formats.coco_json else "voc_xml and voc_results"
            seconds[name] = best(partial(read, *arguments, "bbox", options))
    return seconds


def ultralytics(truth, found):
    from refmap_conformance.deviations import answer_under, deviated, model_of
    from refmap_conformance.identification.frameworks import FRAMEWORKS

    result = refmap.evaluate(truth, found)
    steps = deviated(result.run.protocol.settings, model_of(*FRAMEWORKS[0].labels.split()))
    metrics = answer_under(steps, result.inputs.dataset).metrics
    return {name: f"{metrics[name]:.3f}" for name in ("AP", "AP50")}


if __name__ == "__main__":
    what, *paths = sys.argv[1:]
    data = [json.loads(Path(path).read_bytes()) for path in paths]
    jobs = {each.__name__: each for each in (tiny, memory, readers, ultralytics)}
    print(json.dumps(jobs[what](*data)))
