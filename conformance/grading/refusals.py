"""Tells a refusal of unusual input from a crash that merely happened on some."""

from collections.abc import Iterator

from ..cases.case import Case, CaseInput
from ..cases.features import UNUSUAL, leaves

ID_WIDTHS = (31, 32, 53, 63)  # the bits of the number types that an evaluator may keep ids in


def unusual_traits(case: Case) -> frozenset[str]:
    """The unusual features, split as finely as an input check might split them.

    An evaluator that takes a score of 2 may still refuse one of −1 on purpose. One that has
    answered a case with each of a case's traits did not refuse it for any of them.
    """
    if UNUSUAL.isdisjoint(case.features):
        return frozenset()
    return frozenset(traits(case.question))


def traits(case_input: CaseInput) -> Iterator[str]:
    truth, detections = case_input["ground_truth"], case_input["detections"]
    if any(row["score"] < 0 for row in detections):
        yield "a score below 0"
    if any(row["score"] > 1 for row in detections):
        yield "a score above 1"

    images = {image["id"]: image for image in truth["images"]}
    for kind, rows in (("an object", truth["annotations"]), ("a detection", detections)):
        placed = [(row["bbox"], images.get(row["image_id"])) for row in rows if "bbox" in row]
        if any(min(box[:2]) < 0 for box, _ in placed):
            yield f"{kind} with a coordinate below 0"
        if any(leaves(box, image) for box, image in placed if image):
            yield f"{kind} that leaves its image"

    for kind in ("images", "categories", "annotations"):
        largest = max((row["id"] for row in truth[kind]), default=0)
        yield from (f"{kind} numbered from 2^{bits}" for bits in ID_WIDTHS if largest >= 2**bits)
