"""What a failure needs. Each "only with" is tested, by taking that thing out of the example."""

from collections.abc import Callable, Iterator, Sequence

from refmap.errors import InputError

from ..cases.case import Case, CaseInput, Row
from ..cases.edits import PARTS, ids_of, keeping, part_of, with_boxes, with_parts, without_rows
from ..cases.features import FEATURES, features_of
from ..shrinking.needs import LIMITS, THINGS, only_with
from ..shrinking.simpler import simplifying_steps

MOST_TRIES = 3  # for each condition
MOST_ROWS_ONE_BY_ONE = 12
COUNTS = {
    f"more than {limit:,} {things}": (part, limit)
    for things, part in zip(THINGS, PARTS, strict=True)
    for limit in LIMITS
}
# Each of these says all that the others after it say.
IMPLIES = {
    "no-objects": ("class-without-objects", "image-without-objects"),
    "no-detections": ("class-without-detections", "image-without-detections"),
    "negative-coordinates": ("outside-image",),
}

Fails = Callable[[CaseInput], bool | None]  # None: no reply that tells


def conditions_of(case_input: CaseInput) -> list[str]:
    features = features_of(case_input)
    return [
        *(
            words
            for words, (part, limit) in COUNTS.items()
            if len(part_of(case_input, part)) > limit
        ),
        *(words for feature, words in FEATURES.items() if feature in features),
    ]


def needs_met(case_input: CaseInput) -> set[str]:
    return set(map(only_with, conditions_of(case_input)))


def tested_needs(example: CaseInput, cases: Sequence[Case], fails: Fails) -> list[str]:
    """What the example and all the cases have, and without which the example does not fail."""
    in_common = set.intersection(*(set(conditions_of(case.question)) for case in cases))
    tries_left = {each: MOST_TRIES for each in conditions_of(example) if each in in_common}
    is_needed: dict[str, bool] = {}
    for other in neighbours(example) if tries_left else ():
        present = conditions_of(other)
        gone = [each for each, tries in tries_left.items() if tries and each not in present]
        try:
            has_failed = fails(other) if gone else None
        except InputError:
            continue
        for each in gone if has_failed is not None else ():
            is_needed[each] = not has_failed
            tries_left[each] = 0 if has_failed else tries_left[each] - 1
    return list(map(only_with, strongest([each for each in tries_left if is_needed.get(each)])))


def strongest(conditions: list[str]) -> list[str]:
    implied = {
        FEATURES[each] for key in IMPLIES if FEATURES[key] in conditions for each in IMPLIES[key]
    }
    highest = {COUNTS[each][0]: each for each in conditions if each in COUNTS}
    implied |= COUNTS.keys() - highest.values()
    if FEATURES["over-100-detections"] in conditions:
        implied.add("more than 100 detections")
    return [each for each in conditions if each not in implied]


def neighbours(example: CaseInput) -> Iterator[CaseInput]:
    """Inputs that differ from the example in little. Those that lose no row come first."""
    yield from filled(example)
    if "empty-boxes" in features_of(example):
        yield with_boxes(example, lambda box: [*box[:2], *(side or 8 for side in box[2:])])
    yield from (step(example) for step in simplifying_steps(example))
    for part in PARTS:
        rows = part_of(example, part)
        for limit in [limit for limit in LIMITS if limit < len(rows)][::-1]:
            yield from (keeping(example, part, kept) for kept in (rows[:limit], rows[-limit:]))
        if len(rows) <= MOST_ROWS_ONE_BY_ONE and (len(rows) > 1 or part in PARTS[2:]):
            yield from (without_rows(example, part, [place]) for place in range(len(rows)))


def filled(example: CaseInput) -> Iterator[CaseInput]:
    """With a counted object, or a detection, in each image or each class that has none."""
    objects, detections = (part_of(example, part) for part in PARTS[2:])
    for part, model in (
        ("annotations", objects + detections),
        ("detections", detections + objects),
    ):
        rows = part_of(example, part)
        counted = [row for row in rows if not (row.get("iscrowd") or row.get("difficult"))]
        for key, listed in (("image_id", "images"), ("category_id", "categories")):
            used = {row[key] for row in counted}
            empty = [each for each in ids_of(example, listed) if each not in used]
            if model and empty:
                added = [copy_as(part, model[0], rows, n) | {key: at} for n, at in enumerate(empty)]
                yield with_parts(example, **{part: rows + added})


def copy_as(part: str, row: Row, others: Sequence[Row], number: int) -> Row:
    keys = ("image_id", "category_id", "bbox", "segmentation", "keypoints")
    shape = {key: row[key] for key in keys if key in row}
    if part == "detections":
        return shape | {"score": 0.4567 / (number + 1)}
    box = row.get("bbox", [0, 0, 50, 50])
    new_id = max((other["id"] for other in others), default=0) + number + 1
    plain = {"id": new_id, "bbox": box, "area": box[2] * box[3], "iscrowd": 0, "difficult": 0}
    return (
        shape
        | plain
        | ({"num_keypoints": len(row["keypoints"]) // 3} if "keypoints" in row else {})
    )
