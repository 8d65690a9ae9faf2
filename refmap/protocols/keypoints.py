"""COCO keypoints. Rules K1 to K4 of the specification."""

from dataclasses import replace
from functools import partial

from ..dataset import Dataset, Flags
from ..overlap.keypoints import oks
from ..overlap.pairs import everywhere
from . import coco
from .coco import ALL_SIZES
from .record import Metric, Protocol, SizeRange

# K4: nose, then the left and right eye, ear, shoulder, elbow, wrist, hip, knee and ankle.
# They are divided here, as in the authority, to give its doubles.
TENFOLD_SIGMAS = (
    *(0.26, 0.25, 0.25, 0.35, 0.35),
    *(0.79, 0.79, 0.72, 0.72, 0.62, 0.62),
    *(1.07, 1.07, 0.87, 0.87, 0.89, 0.89),
)

KEYPOINTS = replace(
    coco.COCO,
    iou_type="keypoints",
    max_detections=(20,),  # K3
    size_ranges=(("m", 32.0**2, 96.0**2), ("l", 96.0**2, 1e10)),  # K3
    sigmas=tuple(sigma / 10 for sigma in TENFOLD_SIGMAS),
)


def metrics(sizes: list[SizeRange]) -> tuple[Metric, ...]:
    """K3: with the default settings, the ten. All use the largest cap."""
    precisions = [
        Metric("AP", "precision", ALL_SIZES),
        Metric("AP50", "precision", ALL_SIZES, threshold=0.5),
        Metric("AP75", "precision", ALL_SIZES, threshold=0.75),
        *(Metric(f"AP{size.name}", "precision", size) for size in sizes),
    ]
    recalls = [each._replace(name=f"AR{each.name[2:]}", kind="recall") for each in precisions]
    return (*precisions, *recalls)


def is_unlabelled(dataset: Dataset) -> Flags:
    assert dataset.objects.shape is not None
    has_none: Flags = dataset.objects.shape["labelled"] == 0
    return has_none


def ignored(dataset: Dataset, size: SizeRange) -> Flags:
    """K2: an object with no labelled keypoint is ignored but, unlike a crowd, is used up."""
    return coco.ignored(dataset, size) | is_unlabelled(dataset)


def protocol(boxes: Protocol) -> Protocol:
    settings = boxes.settings
    assert settings.sigmas and settings.size_ranges
    return replace(
        boxes,
        metrics=metrics([SizeRange(*size) for size in settings.size_ranges]),
        windows=everywhere,
        overlap=partial(oks, sigmas=settings.sigmas),
        ignored=ignored,
    )
