"""Worked cases that one protocol borrows from another, where the specification has them agree.

LVIS is COCO if every class is verified and no limit is reached. DOTA and Open Images are VOC, and
so are oriented boxes, if the extra pixel is written into each box. No answer is computed afresh.
"""

from collections import Counter
from dataclasses import replace

from refmap.geometry import DEFAULT_IOU_TYPE, iou_type_named
from refmap.protocols import PROTOCOLS, default_settings

from ..cases.case import TIERS, Answer, Case, CaseInput, Row, dataset_of, protocol_of
from ..cases.edits import ids_of, part_of, with_boxes
from ..cases.inputs import make_input
from ..cases.rules import rules_under
from .conventions import tier_of

LENDERS = {"L3": "coco", "D1": "voc2007", "O2": "voc2010"}  # by a rule that the borrower follows
# A case that names one of these is about something that its borrower may not share.
UNSHARED = frozenset({"C5", "C8", "V1", "V3", "V6", "V11"})
MOST_IN_AN_IMAGE = 100  # so that neither COCO's limit nor LVIS's is reached


def lender_of(protocol: str, iou_type: str) -> tuple[str, str] | None:
    record = PROTOCOLS[protocol]
    lender = next((name for rule, name in LENDERS.items() if record.follows(rule)), protocol)
    lent_type = DEFAULT_IOU_TYPE if iou_type_named(iou_type).is_oriented else iou_type
    is_another = (lender, lent_type) != (protocol, iou_type)
    return (lender, lent_type) if is_another and iou_type in record.defaults else None


def borrowed(case: Case, protocol: str, iou_type: str) -> Case | None:
    """None if its answer would not carry over."""
    if not (case.expected and can_be_lent(case, protocol, iou_type)):
        return None
    case_input = converted(case.question, protocol, iou_type)
    tier = tier_of(case_input)
    if tier == "robustness":
        return None
    note = f"The answer is that under {case.question['protocol']}"
    if has_extra_pixel(case.question):
        note += ", whose extra pixel is written into each box here"
    expected, exact = case.expected, case.exact
    if PROTOCOLS[protocol].follows("L6"):  # which is as exposed to rounding as COCO is
        note += ", as every class is verified and frequent"
        names = lvis_names(protocol)
        metrics = {new: expected.metrics.get(old) for new, old in names.items()}
        exact = {new: exact.get(old, "undefined") for new, old in names.items()}
        expected, tier = Answer(metrics, expected.classes), case.tier
    return replace(
        case,
        tier=max(tier, case.tier, key=TIERS.index),
        question=case_input,
        expected=expected,
        rules=rules_under(protocol, case.rules),
        working=f"{note}.\n\n{case.working}",
        exact=exact,
    )


def lvis_names(protocol: str) -> dict[str, str]:
    """COCO's name for each metric; none for a frequency that no class has."""
    names = {name: name for name in ("AP", "AP50", "AP75", "APs", "APm", "APl")}
    names |= {"APr": "", "APc": "", "APf": "AP"}
    recalls = {"AR300": "AR100", "ARs": "ARs", "ARm": "ARm", "ARl": "ARl"}
    return names if PROTOCOLS[protocol].follows("L7") else names | recalls


def has_extra_pixel(case_input: CaseInput) -> bool:
    return protocol_of(case_input).follows("V1")


def can_be_lent(case: Case, protocol: str, iou_type: str) -> bool:
    record, own = PROTOCOLS[protocol], default_settings(protocol, iou_type)
    foreign = (UNSHARED - record.rules) | {"V1", "V11"}
    if case.tier == "robustness" or foreign & set(case.rules) or "custom-caps" in case.features:
        return False
    if not rules_under(protocol, case.rules):
        return False
    flags = {"crowd": "C8", "difficult": "V6"}
    if any(tag in case.features and not record.follows(rule) for tag, rule in flags.items()):
        return False
    if has_extra_pixel(case.question):
        return "empty-boxes" not in case.features
    if record.follows("C5"):
        return True
    dataset, detections = dataset_of(case.question), case.question["detections"]
    return (
        max(Counter(row["image_id"] for row in detections).values()) <= MOST_IN_AN_IMAGE
        and bool((dataset.objects.area > 0).all() and (dataset.detections.area > 0).all())
        and not (own.detection_area and any("bbox" in row for row in detections))
    )


def converted(case_input: CaseInput, protocol: str, iou_type: str) -> CaseInput:
    pixel = int(has_extra_pixel(case_input))
    if pixel:
        case_input = with_boxes(case_input, lambda box: [*box[:2], box[2] + 1, box[3] + 1])

    def without_flags(row: Row) -> Row:
        return {key: value for key, value in row.items() if key != "difficult" or value}

    image = part_of(case_input, "images")[0]
    return make_input(
        protocol,
        iou_type,
        list(map(without_flags, part_of(case_input, "annotations"))),
        case_input["detections"],
        images=ids_of(case_input, "images"),
        classes=ids_of(case_input, "categories"),
        image_size=(image["width"] + pixel, image["height"] + pixel),
        iou_thresholds=case_input["settings"]["iou_thresholds"],
    )
