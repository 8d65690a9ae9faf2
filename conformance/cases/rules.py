"""The title of each rule of the specification."""

from collections.abc import Iterable

from refmap.protocols import PROTOCOLS

RULES = {
    "S1": "Input",
    "S2": "Images and classes",
    "S3": "Ranking",
    "S4": "Precision and recall",
    "S5": "The envelope",
    "S6": "Means",
    "S7": "Undefined values",
    "S8": "Reporting",
    "S9": "Ids and invalid input",
    "S10": "Thresholds given by the caller",
    "V1": "IoU",
    "V2": "Threshold",
    "V3": "Tied scores",
    "V4": "Matching",
    "V5": "Tied IoUs",
    "V6": "Difficult objects",
    "V7": "No limit on detections",
    "V8": "11-point AP",
    "V9": "The 11 doubles",
    "V10": "All-point AP",
    "V11": "Rounding at a threshold",
    "C1": "IoU",
    "C2": "Ten thresholds",
    "C3": "The thresholds' doubles, and rounding at a threshold",
    "C4": "Tied scores",
    "C5": "Max detections",
    "C6": "Matching",
    "C7": "Tied IoUs",
    "C8": "Crowds",
    "C9": "Area ranges",
    "C10": "101-point AP",
    "C11": "The 101 doubles",
    "C12": "Average recall and the twelve metrics",
    "C13": "The limit of 1e10",
    "M1": "Mask IoU",
    "M2": "Polygons and run-length encoding",
    "M3": "Areas with masks",
    "M4": "Crowds with masks",
    "K1": "Object keypoint similarity",
    "K2": "Objects with no labelled keypoints",
    "K3": "Max detections, areas and the ten metrics",
    "K4": "Sigmas given by the caller",
}


def rules_under(protocol: str, rules: Iterable[str]) -> tuple[str, ...]:
    """A case or a deviation serves several protocols, and names the rules of each."""
    return tuple(rule for rule in rules if rule in PROTOCOLS[protocol].rules)
