"""What puts a question in the robustness tier: the authority itself is no guide there."""

from refmap.curves import IGNORED
from refmap.evaluation import judge_each_size
from refmap.protocols import build_protocol, default_settings

from ..cases.case import Question, dataset_of, settings_of
from ..cases.edits import ids_of


def accidents_in(question: Question) -> list[str]:
    """What the protocol's authority would trip on, or has no rule for."""
    objects, detections = question["ground_truth"]["annotations"], question["detections"]
    ids = ids_of(question, "annotations")
    is_coco = question["protocol"] == "coco"
    foreign = "difficult" if is_coco else "iscrowd"
    areas = [row["area"] for row in objects]
    areas += [row["bbox"][2] * row["bbox"][3] for row in detections if "bbox" in row]
    checks = {
        "an annotation numbered 0": 0 in ids,
        "a repeated annotation id": len(set(ids)) < len(ids),
        "no detections": not detections,
        "caps that the authority cannot report": has_other_caps(question),
        f"{foreign}, which the protocol lacks": any(row.get(foreign) for row in objects),
        "an area of 1e10 or more": is_coco and max(areas, default=0) >= 1e10,
        "boxes within 0 to 1, under VOC": not is_coco and has_normalised_boxes(question),
        "a class whose every detection is ignored": has_only_ignored_detections(question),
    }
    return [accident for accident, holds in checks.items() if holds]


def has_other_caps(question: Question) -> bool:
    caps = settings_of(question).max_detections
    own = default_settings(question["protocol"], question["iou_type"]).max_detections
    if caps is None or own is None:
        return caps is not None
    return (len(caps), caps[-1]) != (len(own), own[-1])


def has_normalised_boxes(question: Question) -> bool:
    return question["iou_type"] == "bbox" and any(
        rows and all(max(row["bbox"]) <= 1 for row in rows)
        for rows in (question["ground_truth"]["annotations"], question["detections"])
    )


def has_only_ignored_detections(question: Question) -> bool:
    """The 2007 kit then divides 0 by 0."""
    objects = question["ground_truth"]["annotations"]
    if question["protocol"] != "voc2007" or not any(row.get("difficult") for row in objects):
        return False
    [judged] = judge_each_size(build_protocol(settings_of(question)), dataset_of(question)).values()
    return any(
        ranked.object_count and ranked.scores.size and (ranked.outcomes == IGNORED).all(1).any()
        for ranked in map(judged.ranked, range(judged.curves.count))
    )
