"""What puts an input in the robustness tier: the authority itself is no guide there."""

from dataclasses import replace

import numpy as np

from refmap.engine.curves import IGNORED
from refmap.engine.evaluation import classify_each_size
from refmap.engine.matching import candidate_pairs
from refmap.engine.ordering import order_by
from refmap.protocols import build_protocol, default_settings

from ..cases.case import CaseInput, dataset_of, iou_type_of, protocol_of, settings_of
from ..cases.edits import ids_of
from ..cases.features import features_of
from ..cases.labels import has_contradictory_labels
from ..cases.quadrilaterals import area_of

CLIPPING_ERROR = 1e-7  # well above that of DOTA's kit


def accidents_in(case_input: CaseInput) -> list[str]:
    """What the protocol's authority would trip on, or has no rule for."""
    objects, detections = case_input["ground_truth"]["annotations"], case_input["detections"]
    ids = ids_of(case_input, "annotations")
    record = protocol_of(case_input)
    foreign = "iscrowd" if record.ignore_flag == "difficult" else "difficult"
    has_groups = record.follows("O6") and any(row["iscrowd"] for row in objects)
    lowest_score = min((row["score"] for row in detections), default=1)
    areas = [row["area"] for row in objects]
    areas += [row["bbox"][2] * row["bbox"][3] for row in detections if "bbox" in row]
    checks = {
        "an annotation numbered 0": 0 in ids,
        "a repeated annotation id": len(set(ids)) < len(ids),
        "no detections": not detections,
        "caps that the authority cannot report": has_other_caps(case_input),
        f"{foreign}, which the protocol lacks": any(row.get(foreign) for row in objects),
        "an area of 1e10 or more": record.follows("C13") and max(areas, default=0) >= 1e10,
        "boxes within 0 to 1, under VOC": record.follows("V1") and has_normalised_boxes(case_input),
        "a class whose every detection is ignored": has_only_ignored_detections(case_input),
        "image labels that contradict the objects": has_contradictory_labels(case_input),
        "tied scores, which have no order": record.follows("D2 O5") and has_ties(case_input),
        "a score of 0 or less, beside a group": has_groups and lowest_score <= 0,
        "a score of −10 or less": record.follows("O5") and lowest_score <= -10,
        "a class with no counted object, under DOTA": record.follows("D3")
        and "class-without-objects" in features_of(case_input),
        "quadrilaterals whose IoU depends on the way of clipping": depends_on_clipping(case_input),
    }
    return [accident for accident, holds in checks.items() if holds]


def has_ties(case_input: CaseInput) -> bool:
    detections = case_input["detections"]
    return len({(row["category_id"], row["score"]) for row in detections}) < len(detections)


def depends_on_clipping(case_input: CaseInput) -> bool:
    """No way of clipping is exact: not at a threshold, not in a tie, and not on two flat shapes."""
    if not iou_type_of(case_input).is_oriented:
        return False
    sides = case_input["ground_truth"]["annotations"], case_input["detections"]
    if all(any(area_of(row["poly"]) == 0 for row in rows) for rows in sides):
        return True
    protocol, dataset = build_protocol(settings_of(case_input)), dataset_of(case_input)
    wider = replace(protocol, lowest_overlap=lambda each: min(each) - CLIPPING_ERROR, cap=None)
    pairs = candidate_pairs(wider, dataset, dataset.detections.position)
    pairs = pairs.take(order_by([pairs.detection, pairs.overlap]))
    is_tied = (np.diff(pairs.detection) == 0) & (np.diff(pairs.overlap) < CLIPPING_ERROR)
    is_near = np.abs(pairs.overlap[:, None] - protocol.thresholds) < CLIPPING_ERROR
    return bool(is_tied.any() or is_near.any())


def has_other_caps(case_input: CaseInput) -> bool:
    caps = settings_of(case_input).max_detections
    own = default_settings(case_input["protocol"], case_input["iou_type"]).max_detections
    if caps is None or own is None:
        return caps is not None
    return (len(caps), caps[-1]) != (len(own), own[-1])


def has_normalised_boxes(case_input: CaseInput) -> bool:
    return iou_type_of(case_input).scores_boxes and any(
        rows and all(max(row["bbox"]) <= 1 for row in rows)
        for rows in (case_input["ground_truth"]["annotations"], case_input["detections"])
    )


def has_only_ignored_detections(case_input: CaseInput) -> bool:
    """The 2007 kit then divides 0 by 0."""
    objects = case_input["ground_truth"]["annotations"]
    if not protocol_of(case_input).follows("V8") or not any(
        row.get("difficult") for row in objects
    ):
        return False
    [classified] = classify_each_size(
        build_protocol(settings_of(case_input)), dataset_of(case_input)
    ).values()
    return any(
        ranked.object_count and ranked.scores.size and (ranked.outcomes == IGNORED).all(1).any()
        for ranked in map(classified.ranked, range(classified.curves.count))
    )
