"""Cuts a failed state case down to its fewest calls, images and boxes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ..cases.case import CaseInput
from ..cases.edits import part_of, without_rows
from ..grading.grades import Graded
from .calls import Call, is_well_formed, with_calls
from .own_answers import OwnAnswers

SECONDS = 3.0


def shortest(own: OwnAnswers, failed: Graded, shows: Callable[[Graded], bool]) -> Graded:
    """A crash stays a crash, and the right value stays defined. `shows` guards the fault."""
    actual = failed.differences[0].actual
    deadline = time.monotonic() + SECONDS * (actual != "timed-out")
    smallest = failed
    for smaller in (fewer_calls, fewer_images, fewer_calls, fewer_boxes):
        skipped = 0  # the steps before one that worked are not tried again
        while time.monotonic() < deadline:
            step = next(islice(smaller(smallest.case.question), skipped, None), None)
            if step is None:
                break
            tried = own.graded(f"{failed.case.name}, shrunk", step)
            is_alike = tried.outcome == "failed" and type(tried.reply) is type(failed.reply)
            if is_alike and tried.differences[0].expected is not None and shows(tried):
                smallest = tried
            else:
                skipped += 1
    return smallest


def rebuilt(case_input: CaseInput, calls: list[Call]) -> Iterator[CaseInput]:
    with suppress(KeyError):  # an instance that is used is no longer made
        smaller = with_calls(case_input, calls)
        if is_well_formed(smaller) and part_of(smaller, "images"):
            yield smaller


def fewer_calls(case_input: CaseInput) -> Iterator[CaseInput]:
    """Less a half, a quarter and so on of the calls before the last, down to one."""
    calls = case_input["calls"]
    for halvings in range(1, len(calls).bit_length()):
        length = len(calls) >> halvings
        for end in range(len(calls) - 1, length - 1, -length):
            yield from rebuilt(case_input, calls[: end - length] + calls[end:])


def fewer_images(case_input: CaseInput) -> Iterator[CaseInput]:
    """From every batch at once, so that their lengths stay alike, and then from each."""
    calls = case_input["calls"]
    places = [at for at, call in enumerate(calls) if len(call.get("images", ())) > 1]
    for chosen in [places] * bool(places) + [[at] for at in places]:
        for kept in (slice(1), slice(-1, None), slice(-1), slice(1, None)):
            shorter = [
                call | {"images": call["images"][kept]} if at in chosen else call
                for at, call in enumerate(calls)
            ]
            yield from rebuilt(case_input, shorter)


def fewer_boxes(case_input: CaseInput) -> Iterator[CaseInput]:
    """An image keeps its last object and detection: an empty batch would be another test."""
    for part in ("detections", "annotations"):
        rows = part_of(case_input, part)
        in_image = Counter(row["image_id"] for row in rows)
        for at, row in enumerate(rows):
            if in_image[row["image_id"]] > 1:
                yield without_rows(case_input, part, {at})
