"""How the usual frameworks score, read from their source. The most used come first.

docs/identify.md says which function of which version each one follows.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from refmap.dataset import Dataset, Floats
from refmap.engine.curves import HUNDRED_AND_ONE_POINTS
from refmap.engine.protocol import Protocol
from refmap.protocols.coco import SETTINGS as COCO

from ..deviations.families.boxes import corners, from_corners
from ..deviations.profiles import OTHER_PROFILES, PROFILES
from ..deviations.steps.edits import selecting, with_detections
from ..deviations.steps.raw_curve import Reading, reading, trapezoids

VOC = ("voc2010", "voc2007")


class OwnStep(NamedTuple):
    """Something that one framework does, and that the catalogue of deviations lacks."""

    what: str
    change: Callable[[Protocol], Protocol]


@dataclass(frozen=True, eq=False)
class Framework:
    evaluator: str
    title: str
    protocols: tuple[str, ...]
    labels: str = ""  # of its deviations, with spaces between
    own_step: OwnStep | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    official_metrics: tuple[str, ...] = ()  # those that its settings do not reach
    has_cut_off: bool = False  # its validator takes a confidence threshold, which people set
    sorts_unstably: bool = False  # so the order of tied scores depends on the machine
    iou_types: tuple[str, ...] = ("bbox",)


def ending_just_past_the_last_recall(protocol: Protocol) -> Protocol:
    def area(how: Reading, recall: Floats, precision: Floats) -> float:
        places = np.concatenate([[0], recall, [recall[-1] + 0.01]])
        heights = how.heights(np.concatenate([[1], precision, [0]]))
        return trapezoids(how.points, np.interp(how.points, places, heights))

    return reading(protocol, area=area, points=HUNDRED_AND_ONE_POINTS)


def detections_to_one_decimal(protocol: Protocol) -> Protocol:
    def rounded(dataset: Dataset) -> Dataset:
        return with_detections(dataset, box=from_corners(corners(dataset.detections.box).round(1)))

    return selecting(protocol, rounded)


def yolo(evaluator: str, title: str, labels: str, own_step: OwnStep | None = None) -> Framework:
    every = f"{YOLO} {labels}"
    types = ("bbox", "segm", "keypoints") if evaluator == "ultralytics" else ("bbox",)
    return Framework(
        evaluator,
        title,
        ("coco",),
        every,
        own_step,
        has_cut_off=True,
        sorts_unstably=True,
        iou_types=types,
    )


unstable = partial(Framework, sorts_unstably=True)

SLOPING, DROPPING = "trapezoids-sloping-to-recall-one", "trapezoids-on-interpolated-curve"
YOLO = " ".join(label for label in PROFILES["ultralytics"].labels if label != DROPPING)
MMDETECTION = " ".join(PROFILES["mmeval-legacy"].labels)
DARKNET = (
    "extra-pixel-left-out strict-threshold ignored-objects-dropped classes-without-objects-as-zero"
)

FRAMEWORKS = (
    yolo(
        "ultralytics",
        "Ultralytics up to 8.4.36 (YOLOv8, YOLO11), or YOLOv5 from 6.2",
        f"voc-matching {SLOPING}",
    ),
    yolo("ultralytics", "Ultralytics from 8.4.176", DROPPING),
    yolo("ultralytics", "Ultralytics 8.4.37 to 8.4.175", f"voc-matching {DROPPING}"),
    Framework(
        "mmdetection",
        "mmdetection's CocoMetric",
        ("coco",),
        settings={"max_detections": (100, 300, 1000)},
        official_metrics=("AP",),  # pycocotools takes its first number at a cap of 100
        iou_types=("bbox", "segm"),
    ),
    yolo("yolov5", "YOLOv5 6.0 or 6.1", f"voc-matching matched-once {SLOPING}"),
    yolo(
        "yolov5",
        "YOLOv7, or YOLOv5 4.0 or 5.0",
        "voc-matching matched-once strict-threshold",
        OwnStep(
            "The curve falls to 0 within 0.01 of its last recall, and is integrated by trapezoids.",
            ending_just_past_the_last_recall,
        ),
    ),
    unstable("mmdetection", "mmdetection's VOCMetric", VOC, MMDETECTION),
    unstable("mmdetection", "mmdetection's eval_map", VOC, f"{MMDETECTION} extra-pixel-left-out"),
    unstable(
        "detectron2",
        "detectron2's PascalVOCDetectionEvaluator",
        VOC,
        "decimal-thresholds strict-threshold scores-rounded=3",
        OwnStep("Detections' corners are rounded to one decimal.", detections_to_one_decimal),
        settings={"iou_thresholds": COCO.iou_thresholds},
    ),
    unstable("darknet", "Darknet's detector map", VOC[:1], DARKNET),
    unstable(
        "darknet", "Darknet's detector map -points 11", VOC[1:], f"{DARKNET} decimal-recall-points"
    ),
    unstable(
        "darknet",
        "Darknet's detector map -points 101",
        VOC[:1],
        f"{DARKNET} hundred-and-one-points decimal-recall-points",
    ),
    unstable(
        "tensorflow", "TensorFlow's PascalDetectionEvaluator", VOC[:1], "extra-pixel-left-out"
    ),
    # These hand the data to pycocotools with its own settings.
    *(
        Framework(name, title, ("coco",), iou_types=("bbox", "segm", "keypoints"))
        for name, title in (
            ("detectron2", "detectron2's COCOEvaluator"),
            ("tensorflow", "TensorFlow's CocoDetectionEvaluator"),
        )
    ),
)

# The audited packages' recipes for protocols other than their own, where the profile is not theirs.
OTHER_RECIPES = (
    Framework("mmeval", "mmeval's COCODetection", ("coco",), iou_types=("bbox", "segm")),
    unstable(
        "mean-average-precision",
        "mean-average-precision's COCO recipe",
        ("coco",),
        "extra-pixel-added stepped-thresholds strict-threshold crowd-flags-misaligned no-cap "
        "classes-without-objects-as-zero",
    ),
    *(
        Framework(name, name, (protocol,), labels, iou_types=(iou_type,))
        for (name, protocol, iou_type), labels in OTHER_PROFILES.items()
    ),
)
UNSTABLE_PACKAGES = {"mean-average-precision", "mmeval", "mmeval-legacy"}
