"""Which fault a failed state case shows. Each guess is tried on the evaluator's own answers."""

from collections.abc import Callable, Iterator
from itertools import chain
from operator import mul

from ..cases.case import Answer, CaseInput, reference_case
from ..cases.edits import ids_of, part_of, referring, short_score, with_each, with_scores
from ..grading.differences import differences
from ..suite.scope import DEFAULT_TOLERANCE
from .calls import batches_of, completed, in_one_batch, only_images, update, with_calls
from .own_answers import OwnAnswers

Batches = list[list[int]]
# From the input in one batch and its batches, to the inputs whose answer the fault could give.
Guess = Callable[[CaseInput, Batches], Iterator[CaseInput]]


def last_batch(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    yield only_images(whole, batches[-1])


def first_batch(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    yield only_images(whole, batches[0])


def nothing(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    yield with_calls(whole, completed([]))


def one_batch_less(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    for lost in batches:
        yield only_images(whole, chain(*(each for each in batches if each is not lost)))


def long_batches(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    for least in sorted({len(batch) for batch in batches})[1:]:
        yield only_images(whole, chain(*(each for each in batches if len(each) >= least)))
    yield from nothing(whole, batches)


def one_image_less(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    """One batch loses an image too, so it is given one to lose."""
    yield only_images(whole, chain(*(each[:-1] for each in batches), batches[-1][-1:]))
    yield only_images(whole, chain(batches[0][:1], *(each[1:] for each in batches)))


def full_batches(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    found, annotated = ({row["image_id"] for row in part_of(whole, part)} for part in BOXES)
    full = [each for each in batches if found & set(each) and annotated & set(each)]
    yield only_images(whole, chain(*full))


def overlaid(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    """The images at one place in their batches are joined, or the last replaces the others."""
    longest = max(batches, key=len)
    joined = {image: longest[place] for batch in batches for place, image in enumerate(batch)}
    yield only_images(referring(whole, "image_id", joined), longest)
    if len(set(map(len, batches))) > 1:  # or it could not be told from keeping the last batch
        yield only_images(whole, {place: image for image, place in joined.items()}.values())


def ranked_by_batch(whole: CaseInput, batches: Batches) -> Iterator[CaseInput]:
    number = {image: at for at, batch in enumerate(batches) for image in batch}
    ranked = with_scores(whole, short_score)
    lowered = with_each(
        ranked, detections=lambda row: row | {"score": row["score"] - number[row["image_id"]]}
    )
    yield with_scores(lowered, short_score)


BOXES = ("detections", "annotations")
MEANS = {
    "answer-depends-on-batches": "mean-of-batch-aps",
    "merge-changes-answer": "merge-averages-aps",
}
GUESSES: dict[str, dict[str, list[Guess]]] = {
    "answer-depends-on-batches": {
        "short-batch-dropped": [long_batches],
        "image-lost-from-each-batch": [one_image_less],
        "only-last-batch-kept": [last_batch],
        "only-first-batch-kept": [first_batch],
        "image-index-restarts-each-batch": [overlaid],
        "ranked-within-each-batch": [ranked_by_batch],
    },
    "empty-batch-mishandled": {"empty-batch-dropped": [full_batches]},
    "compute-changes-state": {
        "compute-cached": [first_batch],
        "compute-clears-state": [last_batch],
    },
    "merge-changes-answer": {
        "merge-loses-state": [first_batch, last_batch, one_batch_less],
        "merge-confuses-images": [overlaid],
    },
}


def exact_fault(own: OwnAnswers, general: str, failed: list[CaseInput]) -> str:
    """The fault that gives the reply to the most of these inputs, if any does."""
    if general == "answer-depends-on-batches" and any(is_right_singly(own, e) for e in failed[:1]):
        return "right-only-image-by-image"
    fits = {
        fault: sum(any(gives(own, guess, each) for guess in guesses) for each in failed)
        for fault, guesses in GUESSES.get(general, {}).items()
    }
    if general in MEANS:
        fits[MEANS[general]] = sum(is_a_mean(own, each) for each in failed)
    best = max(fits, key=fits.__getitem__, default=general)
    # A cached or emptied state shows in one sequence only. The others must fit nearly all.
    needed = 1 if general == "compute-changes-state" else (len(failed) + 1) // 2
    return best if fits.get(best, 0) >= needed else general


def gives(own: OwnAnswers, guess: Guess, case_input: CaseInput) -> bool:
    reply = own.to(case_input)
    guessed = guess(in_one_batch(case_input), batches_of(case_input["calls"]))
    return isinstance(reply, Answer) and any(own.agree(reply, own.to(each)) for each in guessed)


def is_a_mean(own: OwnAnswers, case_input: CaseInput) -> bool:
    """Of the batches' own values: plain, or weighted by images, objects or detections."""
    parts = [only_images(case_input, batch) for batch in batches_of(case_input["calls"])]
    reply, *replies = map(own.to, [case_input, *parts])
    if not isinstance(reply, Answer) or not reply.metrics:
        return False
    metric, actual = next(iter(reply.metrics.items()))
    values = [each.metrics.get(metric) if isinstance(each, Answer) else None for each in replies]
    numbers = [value for value in values if value is not None]
    if actual is None or len(numbers) < max(len(parts), 2):
        return False
    counts = [[len(part_of(each, part)) for each in parts] for part in ("images", *BOXES)]
    means = [
        sum(map(mul, numbers, weights)) / sum(weights)
        for weights in ([1] * len(parts), *counts)
        if any(weights)
    ]
    return any(abs(mean - actual) <= max(own.tolerance, DEFAULT_TOLERANCE) for mean in means)


def is_right_singly(own: OwnAnswers, case_input: CaseInput) -> bool:
    """Whether it is the one batch that is wrong by the reference, and not the single images."""
    whole = in_one_batch(case_input)
    singly = completed([update("a", [image]) for image in ids_of(whole, "images")])
    right = reference_case("", whole)

    def is_right(asked: CaseInput) -> bool:
        reply = own.to(asked)
        return isinstance(reply, Answer) and not differences(right, reply, own.tolerance)

    return is_right(with_calls(whole, singly)) and not is_right(whole)
