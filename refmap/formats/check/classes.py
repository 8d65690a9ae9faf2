"""The other ways to join the two sides' classes.

A detector that confuses classes gives one class for several, or errs at random. Misread classes
are wrong one to one, and nearly always.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...dataset import Identifier
from ..joining.class_map import NAMED_MAPS, class_map_of
from ..names import canonical
from ..options import option
from ..table import brief
from .sample import LEAST_DETECTIONS, MEETS, Doubt, Reading, Sample

LEAST_VOTES = 6
MOST_LISTED = 12  # pairs of classes in a message

Mapping = dict[int, int]  # from the code of a class as the detections write it, to a joined class


class Evidence(NamedTuple):
    # For each object that is met: the code of the best detection on it, and its own class.
    pairs: Counter[tuple[int, int]]
    given: Mapping
    has_objects: list[bool]  # of each class


class Tally(NamedTuple):
    """Of the pairs whose detection another mapping moves to another class."""

    votes: int  # the object has the new class
    against: int  # it has the given one
    total: int
    moved: Mapping  # those that have a vote
    agreement: float  # the share of all pairs, moved or not, whose classes then agree


def doubt(reading: Reading, sample: Sample) -> Doubt | None:
    if not reading.sides[1].needs_classes or not (evidence := evidence_of(reading, sample)):
        return None
    is_enough = len(reading.dataset.detections) >= LEAST_DETECTIONS
    source = reading.tables[1].source
    tally = tally_of(likeliest(evidence), evidence)
    is_reordered = len(tally.moved) > 1 and is_clear(tally, chosen=len(tally.moved))
    for mapping, cause, remedy, is_open in numberings(reading, evidence):
        known = tally_of(mapping, evidence)
        least = max(2, 0.7 * known.total, 0.9 * tally.votes * is_reordered)
        if known.votes >= least and is_one_to_one(known, evidence):
            return Doubt(
                f"{source}: class ids look {cause}: {votes_in_words(known)}; if so, {remedy}",
                is_open and is_enough and is_clear(known, chosen=0) and is_nearly_always(known),
            )
    if lacking := classes_lacking(reading, evidence):
        return Doubt(f"{source}: {lacking}", is_enough and evidence.pairs.total() >= LEAST_VOTES)
    is_misspelt = any(not evidence.has_objects[evidence.given[code]] for code in tally.moved)
    if not is_reordered and not (is_misspelt and tally.votes >= max(3, 0.9 * tally.total)):
        return None
    # Where both sides give the same names, there is no other reading: the fault is in a file.
    has_other_names = not any(evidence.has_objects[at] for at in evidence.given.values())
    return Doubt(
        f"{source}: its classes look joined to the wrong ones: {votes_in_words(tally)}; if so, "
        f"{reordering(reading, evidence, tally.moved)}",
        is_reordered
        and is_enough
        and is_nearly_always(tally)
        and (has_other_names or not reading.joins.are_classes_named),
    )


def evidence_of(reading: Reading, sample: Sample) -> Evidence | None:
    """None if most classes agree, and the rest are too few to tell anything."""
    dataset = reading.dataset
    objects, detections, iou = sample.pairs
    [meeting] = (iou >= MEETS).nonzero()
    agrees = (
        dataset.objects.category[sample.objects[objects]]
        == dataset.detections.category[sample.detections[detections]]
    )
    columns = (each[meeting].tolist() for each in (iou, agrees, objects, detections))
    best: dict[int, tuple[float, bool, int, int]] = {}
    for pair in zip(*columns, strict=True):
        best.setdefault(pair[2], pair)
    # In a crowd a detection meets several objects. It speaks for the one that it fits best, and
    # where one box has several classes, for its own.
    spoken_for = {found: each for _, _, each, found in sorted(best.values())}
    written = reading.tables[1].category
    if (given := reading.options.get("class_map")) is not None:  # it settles those that it names
        stated = class_map_of(given)
        is_open = np.array([canonical(key) not in stated for key in written.values])
        is_open = is_open[written.codes[dataset.detections.position[sample.detections]]]
        spoken_for = {found: each for found, each in spoken_for.items() if is_open[found]}
    rows = sample.detections[list(spoken_for)]
    right = dataset.objects.category[sample.objects[list(spoken_for.values())]].tolist()
    joined = dataset.detections.category[rows].tolist()
    if sum(map(int.__ne__, right, joined)) < 2:
        return None
    codes = written.codes[dataset.detections.position[rows]].tolist()
    counts = np.bincount(dataset.objects.category, minlength=len(dataset.classes.ids))
    pairs = Counter(zip(codes, right, strict=True))
    return Evidence(pairs, dict(zip(codes, joined, strict=True)), (counts > 0).tolist())


def tally_of(mapping: Mapping, evidence: Evidence) -> Tally:
    votes, against, total, moved = 0, 0, 0, {}
    for (code, right), count in evidence.pairs.items():
        if (other := mapping.get(code, evidence.given[code])) != evidence.given[code]:
            total += count
            against += count * (right == evidence.given[code])
            if right == other:
                votes, moved[code] = votes + count, other
    kept = sum(n for (code, right), n in evidence.pairs.items() if right == evidence.given[code])
    return Tally(votes, against, total, moved, (kept - against + votes) / evidence.pairs.total())


def is_clear(tally: Tally, chosen: int) -> bool:
    """`chosen` votes were used to choose the mapping, so they do not confirm it."""
    confirming = tally.votes - chosen
    return (
        tally.votes >= LEAST_VOTES + (chosen > 0)
        and confirming >= max(4, 0.7 * (tally.total - chosen))
        and tally.agreement >= 0.7
        and tally.against <= tally.votes / 3
    )


def is_nearly_always(tally: Tally) -> bool:
    """Ten to one, or with many votes nine to two: a fair detector errs now and then."""
    return tally.against <= (tally.votes - 5) / 4.5


def is_one_to_one(tally: Tally, evidence: Evidence) -> bool:
    """A detector with one class for everything fits any mapping that makes it the usual one."""
    return len(tally.moved) > 1 or not any(
        evidence.has_objects[evidence.given[code]] for code in tally.moved
    )


def numberings(reading: Reading, evidence: Evidence) -> Iterator[tuple[Mapping, str, str, bool]]:
    """The well-known ones, each with its cause, its remedy, and whether no option rules it out."""
    ids, written = reading.dataset.classes.ids, reading.tables[1].category.values
    has_names = reading.options.get("class_names") is not None
    if reading.joins.are_classes_named or not all(isinstance(each, int) for each in ids):
        return
    index: dict[Identifier | None, int] = {key: at for at, key in enumerate(ids)}
    for step in (1, -1):
        yield (
            {code: index.get(int(ids[at]) - step, -1) for code, at in evidence.given.items()},
            "shifted by one",
            f"set {option('class_offset')} to {reading.joins.class_offset + step}"
            + f", or correct the order of {option('class_names')}" * has_names,
            has_names or reading.options.get("class_offset") is None,
        )
    if not any(isinstance(key, int) and key > 11 for key in map(canonical, written)):
        return  # up to there, COCO's two numberings differ only by one
    for name, numbers in NAMED_MAPS.items():
        yield (
            {code: index.get(numbers.get(canonical(written[code])), -1) for code in evidence.given},
            "like COCO's 80 on one side and its 91 on the other",
            f"set {option('class_map')} to {name}",
            True,
        )


def classes_lacking(reading: Reading, evidence: Evidence) -> str | None:
    """The detections have one class, and the ground truth has no such class."""
    category, joins = reading.dataset.detections.category, reading.joins
    if joins.are_classes_listed or evidence.has_objects[category[0]] or np.ptp(category):
        return None
    return (
        f"every detection has the class {brief(reading.dataset.classes.names[category[0]])}, which "
        f"the ground truth lacks: to score without classes, add {option('class_agnostic')}; to "
        f"rename it, give {option('class_map')}"
    )


def likeliest(evidence: Evidence) -> Mapping:
    """Each class goes to the one that it meets most, if that has no better claim on it."""
    mapping: Mapping = {}
    for code, right in sorted(
        evidence.pairs, key=lambda pair: (-evidence.pairs[pair], evidence.given[pair[0]] != pair[1])
    ):
        if code not in mapping and right not in mapping.values():
            mapping[code] = right
    return mapping


def votes_in_words(tally: Tally) -> str:
    return (
        f"of {tally.total} such detections that meet an object, {tally.against} have its class as "
        f"read, and {tally.votes} would have it the other way"
    )


def reordering(reading: Reading, evidence: Evidence, moved: Mapping) -> str:
    written, names = reading.tables[1].category.values, reading.dataset.classes.names
    pairs = [f"{written[code]}={names[at]}"[:50] for code, at in sorted(moved.items())]
    listed = ",".join(pairs[:MOST_LISTED]) + ",..." * (len(pairs) > MOST_LISTED)
    remedy = f"give {option('class_map')} as in {listed}"
    if reading.joins.are_classes_named:
        return remedy
    return f"give the model's own names, in its order, with {option('class_names')}, or {remedy}"
