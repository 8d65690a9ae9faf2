"""What the known evaluators do otherwise, on boxes: each one's protocol, and its deviations.

The versions are those pinned in audit/, and the audit fails if a profile disagrees with the
diagnosis. Accidents of pycocotools that need odd input (the robustness tier) are left out,
and so are percentages, since `identify` reads the scale off the number that it is given.
"""

from typing import NamedTuple


class Profile(NamedTuple):
    protocol: str
    labels: tuple[str, ...]  # of its deviations


def profile(protocol: str, labels: str = "") -> Profile:
    return Profile(protocol, tuple(labels.split()))


GLOBOX = "touching-empty-boxes-match areas-from-corners ties-by-file-name ignored-objects-counted"
MMEVAL = "float32-corner-iou ties-by-image-id iou-tie-counted-object"

PROFILES = {
    "pycocotools": profile("coco"),
    "faster-coco-eval": profile("coco"),
    "hotcoco": profile("coco"),
    "ultrafast-pycocotools": profile("coco"),
    "vernier": profile("coco"),
    "supervision": profile("coco", "areas-from-corners"),
    "torchmetrics": profile(
        "coco",
        "float32-boxes float32-thresholds float32-scores zero-area-replaced torch-recall-points",
    ),
    "pytorch-ignite": profile(
        "coco",
        "float32-corner-iou float32-thresholds float32-scores area-from-box torch-recall-points",
    ),
    "globox": profile("coco", f"{GLOBOX} area-from-box free-object-blocks-ignored"),
    "globox-csv": profile("coco", f"{GLOBOX} ap-reported-as-ar"),
    "tidecv": profile(
        "coco",
        "threshold-of-one-exact decimal-thresholds ties-by-listed-image iou-tie-first-object "
        "strict-crowd-threshold cap-across-classes decimal-recall-points "
        "falsely-detected-classes-as-zero",
    ),
    "ultralytics": profile(
        "coco",
        "epsilon-in-union=1e-07 float32-corner-iou float32-thresholds float32-scores "
        "iou-tie-first-object ignored-objects-dropped no-cap trapezoids-on-interpolated-curve "
        "undefined-as-zero",
    ),
    "mean-average-precision": profile(
        "voc2010",
        "strict-threshold ties-by-image-id iou-tie-last-object ignored-objects-in-recall "
        "difficult-flags-misaligned classes-without-objects-as-zero",
    ),
    "mmeval": profile("voc2010", f"{MMEVAL} extra-pixel-left-out"),
    "mmeval-legacy": profile("voc2010", MMEVAL),
    "object-detection-metrics": profile("voc2010", "extra-pixel-left-out"),
    "lvis": profile("lvis"),
    "dotadevkit": profile("dota"),
    "effdet": profile("openimages"),
    "list-of-dicts": profile(
        "voc2010",
        "extra-pixel-left-out true-ahead-of-false repeats-count-as-true ignored-objects-counted "
        "recall-over-true-plus-missed",
    ),
    "per-image": profile(
        "voc2010",
        "extra-pixel-left-out best-free-object ignored-objects-counted classes-pooled "
        "mean-over-images",
    ),
    "trapezoid": profile(
        "voc2010",
        "extra-pixel-left-out strict-threshold ignored-objects-counted trapezoids-on-raw-curve "
        "epsilon-in-precision-and-recall=1e-06 classes-without-objects-as-zero",
    ),
}

NO_EMPTY_RULE = "empty-detections-scored empty-objects-counted"
COCOS_FLAGS = "ignore-key-unread iscrowd-read-as-in-coco"

# By package, protocol and IoU type, where the protocol is not the package's own.
OTHER_PROFILES = {
    ("faster-coco-eval", "lvis", "bbox"): (
        f"{NO_EMPTY_RULE} {COCOS_FLAGS} limit-for-each-image-and-class=300"
    ),
    ("hotcoco", "lvis", "bbox"): f"{NO_EMPTY_RULE} {COCOS_FLAGS}",
    ("ultrafast-pycocotools", "lvis", "bbox"): NO_EMPTY_RULE,
    ("vernier", "lvis", "bbox"): f"empty-detections-scored {COCOS_FLAGS}",
    ("hotcoco", "dota", "obb"): (
        "rectangles-from-two-sides difficult-overlap-as-crowds coco-matching cap-under-voc=100 "
        "hundred-and-one-points threshold-accepts-equality"
    ),
    ("ultralytics", "dota", "obb"): (
        "gaussians-compared best-free-object ignored-objects-counted "
        "trapezoids-on-interpolated-curve"
    ),
    ("hotcoco", "openimages", "bbox"): (
        "best-free-object unverified-detections-scored empty-detections-scored "
        "limit-for-each-image-and-class=100 iou-tie-last-single-object"
    ),
    ("mmeval", "openimages", "bbox"): "empty-detections-scored",
}
