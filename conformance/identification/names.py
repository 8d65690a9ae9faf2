"""The names that frameworks print for a metric, turned into refmap's own."""

import re

from refmap.errors import InputError
from refmap.geometry import iou_type_named

USUAL_METRICS = ("AP", "AP50", "AP75")
# Whatever comes before the metric, as in metrics/mAP50(B), coco/bbox_mAP or DetectionBoxes_.../mAP.
NAME = re.compile(r"(?:.*[/_ .-])?(?P<mean>m?)(?P<kind>a[pr])(?P<rest>[^/]*)")
SHAPES = {"segm": r"segm|mask|\d\(m\)", "keypoints": r"keypoint|pose|\d\(p\)", "bbox": "bbox"}
FILLER = re.compile(r"(?<=\d)\([bmp]\)|iou|val|[@_\[\]()= ]")
EVERY_THRESHOLD = re.compile(r"0?\.?50?[:-](0?\.05:)?0?\.?95")
THRESHOLD = re.compile(r"0?\.(?P<decimals>[1-9]\d?)0*|(?P<percent>[1-9]\d)")
SIZE = re.compile(r"(?:100)?-?(?P<size>s|small|m|medium|l|large)")


def metrics_named(name: str, iou_type: str) -> tuple[str, ...]:
    """The metrics that a name may stand for: plain "mAP" is AP to some, and AP50 to others."""
    text = name.strip().lower()
    for shape, pattern in SHAPES.items():
        if shape != iou_type and re.search(pattern, text):
            raise InputError(f"{name!r} is not a metric of {iou_type}: use --iou-type {shape}")
    if parts := NAME.fullmatch(text):
        kind, rest = parts["kind"].upper(), FILLER.sub("", parts["rest"])
        if not rest:
            return ("AP", "AP50") if parts["mean"] and kind == "AP" else (kind,)
        if EVERY_THRESHOLD.fullmatch(rest):
            return (kind,)
        if size := SIZE.fullmatch(rest):
            return (kind + size["size"][0],)
        if kind == "AR" and re.fullmatch("[1-9][0-9]{0,5}", rest):
            return (kind + rest,)
        # Only keypoints have AR at one threshold. Elsewhere AR50 is at 50 max detections.
        has_thresholds = kind == "AP" or iou_type_named(iou_type).has_skeleton
        if has_thresholds and (threshold := THRESHOLD.fullmatch(rest)):
            return (kind + (threshold["percent"] or threshold["decimals"].ljust(2, "0")),)
        if re.fullmatch("[a-z]", rest):  # a protocol's own, such as APr
            return (kind + rest,)
    raise InputError(
        f"{name!r} is not the name of a metric: use one such as AP, AP50, mAP@0.5, APs or AR100"
    )


def number_in(metric: str) -> int | None:
    """The threshold of AP50, in hundredths, or the cap of AR100."""
    return int(metric[2:]) if metric[2:].isdigit() else None
