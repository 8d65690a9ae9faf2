"""Slips in the matching loop: in what it marks as taken, and in where it stops."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, product, takewhile
from operator import itemgetter
from typing import NamedTuple

from refmap.engine.curves import Outcomes
from refmap.engine.ordering import by_image, by_image_and_class
from refmap.engine.protocol import Candidates, Matching, Protocol
from refmap.protocols.voc import match_best_object

from ..kinds.matching import RULE
from ..record import Kind
from ..steps.edits import matched_by

bookkeeping = Kind(
    "matching",
    family="The matching loop marks the wrong object as taken, shares its marks, passes over an "
    "object, or stops early.",
)

ONCE = "Mark the object that was matched, and only for this image, class and threshold."


class Turn(NamedTuple):
    """One detection's look at the objects."""

    listed: list[int]  # the objects of its group, as the loop lists them
    overlaps: dict[int, float]  # those that reach the threshold
    taken: set[Hashable]
    place: int  # among the detections of its image and class
    of_class: list[int]  # the objects of its class, image after image
    image: int
    category: int
    is_ignored: list[bool]  # of every object


@dataclass(frozen=True)
class Loop:
    key: Callable[[Turn, int], Hashable] = lambda turn, chosen: chosen  # under which it looks
    marks: Callable[[Turn, int], Hashable] | None = None  # None: the same key
    sees: Callable[[Turn], list[int]] | None = None  # None: every object
    rejects: Callable[[Turn, int], bool] = lambda turn, chosen: False
    keeps_marks: bool = False  # from one threshold to the next
    goes_image_by_image: bool = False


def at(listed: list[int], index: int) -> int | None:
    return listed[index] if index < len(listed) else None


def while_rising(turn: Turn) -> list[int]:
    seen: list[int] = []
    for each in (each for each in turn.listed if each not in turn.taken):
        if turn.overlaps.get(each, -1) < (turn.overlaps[seen[-1]] if seen else 0):
            break
        seen.append(each)
    return seen


def until_an_ignored_one(turn: Turn) -> list[int]:
    """The authority's early exit, which is right only if the ignored objects are listed last."""
    best: list[int] = []
    for each in (each for each in turn.listed if each not in turn.taken):
        if best and turn.is_ignored[each] and not turn.is_ignored[best[0]]:
            break
        if turn.overlaps.get(each, -1) >= (turn.overlaps[best[0]] if best else 0):
            best = [each]
    return best


def index_in_class(turn: Turn, chosen: int) -> Hashable:
    return turn.category, turn.listed.index(chosen)


SLIPS = {
    "marks the first object, not the matched one": Loop(marks=lambda turn, _: turn.listed[0]),
    "marks the last object, not the matched one": Loop(marks=lambda turn, _: turn.listed[-1]),
    "marks the first free object, not the matched one": Loop(
        marks=lambda turn, _: next((each for each in turn.listed if each not in turn.taken), None)
    ),
    "marks the last free object, not the matched one": Loop(
        marks=lambda turn, _: next((e for e in turn.listed[::-1] if e not in turn.taken), None)
    ),
    "marks the object at the detection's index": Loop(
        marks=lambda turn, _: at(turn.listed, turn.place)
    ),
    "looks for the mark at the detection's index": Loop(
        key=lambda turn, _: at(turn.listed, turn.place), marks=lambda _, chosen: chosen
    ),
    "marks by the index within the image, in a list for the whole class": Loop(
        marks=lambda turn, chosen: at(turn.of_class, turn.listed.index(chosen))
    ),
    "shares its marks among images": Loop(key=index_in_class),
    "shares its marks among images, taken in turn": Loop(index_in_class, goes_image_by_image=True),
    "shares its marks among classes": Loop(
        key=lambda turn, chosen: (turn.image, turn.listed.index(chosen))
    ),
    "takes the mark of the first detection for no mark": Loop(
        marks=lambda turn, chosen: chosen if turn.place else None
    ),
    "marks all the objects at once": Loop(key=lambda turn, _: turn.listed[0]),
    "never looks at the first object": Loop(sees=lambda turn: turn.listed[1:]),
    "never looks at the last object": Loop(sees=lambda turn: turn.listed[:-1]),
    "looks only at the first object": Loop(sees=lambda turn: turn.listed[:1]),
    "looks only at the last object": Loop(sees=lambda turn: turn.listed[-1:]),
    "takes a match with the first object for no match": Loop(
        rejects=lambda turn, chosen: chosen == turn.listed[0]
    ),
    "stops at the first object that is taken": Loop(
        sees=lambda turn: list(takewhile(lambda each: each not in turn.taken, turn.listed))
    ),
    "stops at the first object that overlaps too little": Loop(sees=while_rising),
    "stops at the first ignored object": Loop(
        sees=lambda turn: list(takewhile(lambda each: not turn.is_ignored[each], turn.listed))
    ),
    "stops at the first object of another class": Loop(
        sees=lambda turn: list(takewhile(turn.of_class.__contains__, turn.listed))
    ),
    "stops at an ignored object after a match, though counted ones follow": Loop(
        sees=until_an_ignored_one
    ),
}
# Under the other listings, these would be no mistake, or one that has a name already.
ONLY_LISTING = {
    "stops at the first ignored object": "",
    "stops at the first object of another class": ", with all classes in one list",
    "stops at an ignored object after a match, though counted ones follow": "",
}
LISTINGS = {
    "": (by_image_and_class, False),
    ", with ignored objects listed last": (by_image_and_class, True),
    ", with all classes in one list": (by_image, False),
}


def looping(loop: Loop, listing: str, protocol: Protocol) -> Protocol:
    grouping, ignored_last = LISTINGS[listing]
    has_one_try = protocol.match is match_best_object

    def classify(done: Matching) -> Outcomes:
        objects, places = done.dataset.objects, done.places.tolist()
        group_of = grouping(done.dataset).objects.tolist()
        image_of, class_of = objects.image.tolist(), objects.category.tolist()
        is_ignored = done.is_ignored.tolist()
        last = (done.is_ignored & ignored_last).tolist()
        listed, of_class = defaultdict(list), defaultdict(list)
        for each in sorted(range(len(objects)), key=lambda each: (image_of[each], last[each])):
            listed[group_of[each]].append(each)
            of_class[class_of[each]].append(each)
        kept: set[Hashable] = set()

        def match(pairs: Candidates, threshold: float, is_reusable: list[bool]) -> dict[int, int]:
            matches: dict[int, int] = {}
            taken = kept if loop.keeps_marks else set()
            near = [pair for pair in pairs if pair[2] >= threshold]
            if loop.goes_image_by_image:
                near.sort(key=lambda pair: image_of[pair[1]])
            for detection, its_pairs in groupby(near, itemgetter(0)):
                overlaps = {candidate: overlap for _, candidate, overlap in its_pairs}
                one = next(iter(overlaps))
                where = of_class[class_of[one]], image_of[one], class_of[one], is_ignored
                turn = Turn(listed[group_of[one]], overlaps, taken, places[detection], *where)
                seen = set(loop.sees(turn)) if loop.sees else overlaps
                choices = [each for each in overlaps if each in seen][: 1 if has_one_try else None]
                free = [e for e in choices if is_reusable[e] or loop.key(turn, e) not in taken]
                if free and not loop.rejects(turn, free[0]):
                    matches[detection] = free[0]
                    if not is_reusable[free[0]]:
                        taken.add((loop.marks or loop.key)(turn, free[0]))
            return matches

        return protocol.classify(matched_by(match, done))

    return replace(protocol, classify=classify)


for (how, loop), listing in product(SLIPS.items(), LISTINGS):
    if ONLY_LISTING.get(how, listing) != listing:
        continue
    bookkeeping.add(
        f"loop {how}{listing}",
        f"The matching loop {how}{listing}.",
        ONCE if "mark" in how else RULE,
        "C6 V4",
        partial(looping, loop, listing),
        replaces="matcher turns repeats groups",
    )
bookkeeping.add(
    "marks-kept-across-thresholds",
    "An object that is taken at one threshold stays taken at the next.",
    ONCE,
    "C6",
    partial(looping, Loop(keeps_marks=True), ""),
    replaces="matcher turns repeats groups",
)
