"""The sequences of calls that every stateful adapter is given."""

# ruff: noqa: E501 (a table, with one sequence a line)

from collections.abc import Iterable
from dataclasses import dataclass

from .calls import Call, completed, compute, merge, new, reset, update, update_with_other
from .scenes import BLANK, FIRST, REST, SECOND, THIRD, UNDETECTED, WITHOUT_OBJECTS


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    fault: str  # what a failure is called, unless a more exact fault fits (naming.py)
    calls: list[Call]


def checks(fault: str, *listed: tuple[str, str, list[Call]]) -> list[Check]:
    return [Check(name, title, fault, completed(calls)) for name, title, calls in listed]


def batches(*groups: Iterable[int]) -> list[Call]:
    return [update("a", group) for group in groups]


A_FIRST, A_SECOND, A_THIRD = batches(FIRST, SECOND, THIRD)
B_FIRST, B_SECOND, C_THIRD = update("b", FIRST), update("b", SECOND), update("c", THIRD)
# Other data has some of the same image ids, as the next epoch has, and some of its own.
A_OTHER, B_OTHER = (update_with_other(on, [*FIRST[:2], *THIRD[:2]]) for on in "ab")
TAKE_B, TAKE_C = merge("a", "b"), merge("a", "c")
TWO_WORKERS = [A_FIRST, B_SECOND, TAKE_B]
BOTH = [*FIRST, *SECOND]

# fmt: off
SHARING = checks(
    "state-shared-between-instances",
    ("after-another", "A new instance after another", [B_OTHER, compute("b"), new("a"), A_FIRST]),
    ("two-at-once", "Two instances at once", [A_FIRST, B_OTHER]),
    ("before-another", "Another instance made in mid-run", [A_FIRST, new("b")]),
)
BATCHES = checks(
    "answer-depends-on-batches",
    ("two-batches", "Two batches of one length", [A_FIRST, A_SECOND]),
    ("three-batches", "Three batches of one length", [A_FIRST, A_SECOND, A_THIRD]),
    ("short-last-batch", "A short last batch", batches(FIRST, SECOND[:3])),
    ("uneven-batches", "Batches of 1, 5, 2 and 4", batches(BOTH[:1], BOTH[1:6], BOTH[6:], THIRD)),
    ("image-by-image", "One image a batch", batches(*zip(BOTH))),
    ("many-batches", "44 batches", batches(*zip([*BOTH, *THIRD, *REST]))),
    ("batches-out-of-order", "Batches not by image id", batches(THIRD, BOTH[1::2], BOTH[::2])),
)
EMPTY_BATCHES = checks(
    "empty-batch-mishandled",
    ("batch-without-detections", "A batch with no detections", batches(FIRST, UNDETECTED, SECOND)),
    ("batch-without-objects", "A batch with no objects", batches(FIRST, WITHOUT_OBJECTS, SECOND)),
    ("blank-batch", "A batch whose images hold nothing", batches(FIRST, BLANK, SECOND)),
    ("first-without-detections", "A first batch with no detections", batches(UNDETECTED, SECOND)),
    ("first-without-objects", "A first batch with no objects", batches(WITHOUT_OBJECTS, SECOND)),
    ("last-without-objects", "A last batch with no objects", batches(FIRST, WITHOUT_OBJECTS)),
    ("batch-without-images", "A batch of no images", batches(FIRST, [], SECOND)),
)
COMPUTING = checks(
    "compute-changes-state",
    ("compute-twice", "Computing twice", [update("a", BOTH), compute("a")]),
    ("compute-in-mid-run", "Computing between batches", [A_FIRST, compute("a"), A_SECOND]),
    ("compute-first", "Computing before any batch", [compute("a"), A_FIRST]),
)
RESETTING = checks(
    "reset-incomplete",
    ("reset", "A reset between two runs", [A_OTHER, reset("a"), A_FIRST]),
    ("reset-after-compute", "Compute, then reset", [A_OTHER, compute("a"), reset("a"), A_FIRST]),
    ("reset-after-merge", "Merge, then reset", [B_OTHER, TAKE_B, reset("a"), A_FIRST]),
    ("three-epochs", "Three runs", [*[A_OTHER, compute("a"), reset("a")] * 2, A_FIRST, A_SECOND]),
)
MERGING = checks(
    "merge-changes-answer",
    ("merge-two", "Two workers", TWO_WORKERS),
    ("merge-three", "Three workers", [*TWO_WORKERS, C_THIRD, TAKE_C]),
    ("merge-in-a-chain", "A merged worker is merged", [A_FIRST, B_SECOND, C_THIRD, merge("b", "c"), TAKE_B]),
    ("merge-in-turns", "Workers that take images in turn", [update("a", BOTH[::2]), update("b", BOTH[1::2]), TAKE_B]),
    ("merge-uneven", "Workers with one batch and with two", [*TWO_WORKERS[:2], update("b", THIRD), TAKE_B]),
    ("merge-an-idle-worker", "A worker that had no batch", [A_FIRST, TAKE_B]),
    ("merge-into-a-new-one", "Workers merged into a new instance", [B_FIRST, C_THIRD, TAKE_B, TAKE_C]),
    ("merge-after-compute", "Workers that have computed", [*TWO_WORKERS[:2], compute("a"), compute("b"), TAKE_B]),
    ("update-after-merge", "A batch after a merge", [*TWO_WORKERS, A_THIRD]),
)
ALIASING = checks(
    "merge-aliases-state",
    ("merged-worker-goes-on", "The other worker goes on", [*TWO_WORKERS, update_with_other("b", SECOND)]),
    ("only-worker-goes-on", "The only worker goes on", [B_FIRST, TAKE_B, B_OTHER]),
    ("merged-worker-is-reset", "The other worker is reset", [*TWO_WORKERS, reset("b")]),
    ("only-worker-is-reset", "The only worker is reset", [B_FIRST, TAKE_B, reset("b")]),
)
# Last, since a reset that hands every instance the same list would spoil whatever followed.
SHARING_BY_RESET = checks(
    SHARING[0].fault,
    ("another-is-reset", "Another instance is reset", [A_FIRST, reset("b")]),
    ("both-were-reset", "Two instances at once, after resets", [reset("a"), reset("b"), A_FIRST, B_OTHER]),
)
# fmt: on

CHECKS = [
    *(*SHARING, *BATCHES, *EMPTY_BATCHES, *COMPUTING),
    *(*MERGING, *ALIASING, *RESETTING, *SHARING_BY_RESET),
]
