"""Small COCO inputs with masks or keypoints, and pycocotools' answers for them."""

import contextlib
import copy
import io

import numpy as np
from pycocotools import mask as coding
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

HEIGHT, WIDTH = 6, 8
SQUARE = [[1, 1, 5, 1, 5, 4, 1, 4]]


def square_pixels():
    pixels = np.zeros((HEIGHT, WIDTH), dtype=bool)
    pixels[1:4, 1:5] = True
    return pixels


def compressed(pixels):
    mask = coding.encode(np.asfortranarray(pixels, dtype=np.uint8))
    return {"size": mask["size"], "counts": mask["counts"].decode()}


def uncompressed(pixels):
    changes = np.diff(pixels.ravel(order="F").astype(int), prepend=0).nonzero()[0]
    return {"size": list(pixels.shape), "counts": np.diff([0, *changes, pixels.size]).tolist()}


def scene(objects, detections, size=(HEIGHT, WIDTH), image_count=1, class_count=1):
    """Records are of image 1 and class 1 unless they say otherwise."""
    sides = {"height": size[0], "width": size[1]} if size else {}
    usual = {"image_id": 1, "category_id": 1}
    ground_truth = {
        "images": [{"id": image, **sides} for image in range(1, image_count + 1)],
        "categories": [{"id": each, "name": str(each)} for each in range(1, class_count + 1)],
        "annotations": [
            {"id": number, "iscrowd": 0, **usual, **each} for number, each in enumerate(objects, 1)
        ],
    }
    return ground_truth, [{**usual, "score": 0.5, **each} for each in detections]


def pycocotools_metrics(ground_truth, detections, iou_type, sigmas=None):
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = copy.deepcopy(ground_truth)
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(copy.deepcopy(detections)), iou_type)
        if sigmas:
            evaluation.params.kpt_oks_sigmas = np.array(sigmas)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return [None if value == -1 else value for value in evaluation.stats.tolist()]


def overlaps_in(result):
    """Detections × objects of a one-image scene, in input order."""
    dataset = result.inputs.dataset
    detections, objects = np.indices((len(dataset.detections), len(dataset.objects)))
    overlaps = result.run.protocol.overlap(dataset, detections.ravel(), objects.ravel())
    return overlaps.reshape(objects.shape)
