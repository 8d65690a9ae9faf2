"""Tells a refusal of unusual input from a crash that merely happened on some."""

from collections.abc import Collection, Iterator

from ..adapters.interface import Declined, Failed
from ..cases.case import Case, CaseInput, protocol_of
from ..cases.features import UNUSUAL, has_negative_ids

ID_WIDTHS = (31, 32, 53, 63)  # the bits of the number types that an evaluator may keep ids in


def is_fair_refusal(case: Case, reply: Declined | Failed, accepted: Collection[str]) -> bool:
    """`accepted` holds the traits of the cases that the evaluator has answered."""
    new = unusual_traits(case).difference(accepted)
    if isinstance(reply, Failed) and reply.message.startswith("OverflowError"):
        # An id outgrew its type. Real data has such images and annotations, but no such classes.
        new = frozenset(each for each in new if not each.startswith(("images", "annotations")))
    return bool(new)


def unusual_traits(case: Case) -> frozenset[str]:
    """The unusual features, split as finely as an input check might split them.

    An evaluator that takes a score of 2 may still refuse one of −1 on purpose. One that has
    answered a case with each of a case's traits did not refuse it for any of them.
    """
    found = set() if UNUSUAL.isdisjoint(case.features) else set(traits(case.question))
    if protocol_of(case.question).follows("D3"):  # the kit raises an error on such a class
        found |= case.features & {"class-without-detections"}
    return frozenset(found)


def traits(case_input: CaseInput) -> Iterator[str]:
    truth, detections = case_input["ground_truth"], case_input["detections"]
    if any(row["score"] < 0 for row in detections):
        yield "a score below 0"
    if any(row["score"] > 1 for row in detections):
        yield "a score above 1"
    if has_negative_ids(case_input):
        yield "a class id below 0"

    for kind in ("images", "categories", "annotations"):
        largest = max((abs(row["id"]) for row in truth[kind]), default=0)
        yield from (f"{kind} numbered from 2^{bits}" for bits in ID_WIDTHS if largest >= 2**bits)
