"""Changes to an input that leave its answer as it was, and the conditions of each.

They test the reference, and they test an evaluator with no help from the reference: the changed
input is held to the original's answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...cases.case import Answer, CaseInput
from ...cases.edits import (
    PARTS,
    ids_of,
    joined,
    moved_by,
    numbered_after,
    part_of,
    with_each,
    with_ids,
    with_parts,
    with_scores,
)
from .random_source import RandomSource

Change = Callable[[CaseInput, RandomSource], CaseInput]


def same_answer(answer: Answer, before: CaseInput, after: CaseInput) -> Answer:
    return answer


@dataclass(frozen=True)
class Invariant:
    name: str
    statement: str
    condition: str  # an input with whole coordinates and no convention meets them all
    rules: str
    change: Change
    carried: Callable[[Answer, CaseInput, CaseInput], Answer] = same_answer  # to the new class ids
    needs_boxes: bool = False


def with_rising_scores(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """Any increasing map is a choice of increasing values, here bunched at one end."""
    power = random.pick((2, 3))

    def score_at(place: int, count: int) -> float:
        numerator: int = (place + 1) ** power
        denominator: int = (count + 1) ** power
        return numerator / denominator

    return with_scores(case_input, score_at)


def fresh_ids(case_input: CaseInput, part: str, random: RandomSource) -> CaseInput:
    ids = [10 * place + random.whole(1, 9) for place in range(len(part_of(case_input, part)))]
    return with_ids(case_input, part, random.shuffled(ids))


def by_place_in_the_list(answer: Answer, before: CaseInput, after: CaseInput) -> Answer:
    """Each class has the AP of the one whose place it took. Past the end, the list starts again."""
    values = [answer.classes[category] for category in ids_of(before, "categories")]
    new = enumerate(ids_of(after, "categories"))
    return Answer(answer.metrics, {category: values[at % len(values)] for at, category in new})


def shuffled(
    case_input: CaseInput, random: RandomSource, parts: Sequence[str] = PARTS
) -> CaseInput:
    return with_parts(
        case_input, **{part: random.shuffled(part_of(case_input, part)) for part in parts}
    )


def translated(case_input: CaseInput, random: RandomSource) -> CaseInput:
    across, down = random.whole(1, 2000), random.whole(1, 2000)
    return with_each(
        moved_by(case_input, across, down),
        images=lambda row: row | {"width": row["width"] + across, "height": row["height"] + down},
    )


def with_empty_image(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """Listed first, and of the size of the first detection's image."""
    images, new = part_of(case_input, "images"), max(ids_of(case_input, "images")) + 1
    model = next(row for row in images if row["id"] == case_input["detections"][0]["image_id"])
    return with_parts(
        case_input, images=[model | {"id": new, "file_name": f"{new:06d}.jpg"}, *images]
    )


def with_last_false_positive(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """The first detection again, in an image with nothing to find."""
    case_input = with_empty_image(case_input, random)
    lowest = min(row["score"] for row in case_input["detections"])
    false = case_input["detections"][0] | {
        "image_id": ids_of(case_input, "images")[0],
        "score": lowest / 2 if lowest > 1e-30 else 2 * lowest - 1,
    }
    return with_parts(case_input, detections=[false, *case_input["detections"]])


def with_twin_classes(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """Each class gets a twin with the same boxes, and scores that fall between its own."""
    twin = numbered_after(case_input, case_input, ("categories", "annotations"))
    first = with_scores(case_input, lambda place, count: (2 * place + 1) / (2 * count + 1))
    twin = with_scores(twin, lambda place, count: (2 * place + 2) / (2 * count + 1))
    return joined(first, twin, ("categories", "annotations", "detections"))


NO_TIES = "no two scores of a class are equal"
INVARIANTS = (
    Invariant(
        "rising-scores",
        "An increasing map of the scores changes nothing",
        "the map is strictly increasing after rounding",
        "S3",
        with_rising_scores,
    ),
    Invariant(
        "relabelled-images",
        "Other image ids change nothing",
        f"under COCO, {NO_TIES}",
        "S9",
        lambda case_input, random: fresh_ids(case_input, "images", random),
    ),
    Invariant(
        "relabelled-classes",
        "Other class ids change nothing",
        "none",
        "S9",
        lambda case_input, random: fresh_ids(case_input, "categories", random),
        by_place_in_the_list,
    ),
    Invariant(
        "permutation",
        "The order of every list changes nothing",
        f"{NO_TIES}, and no detection overlaps two objects equally",
        "S3",
        shuffled,
    ),
    Invariant(
        "translation",
        "Moving every box by the same distance changes nothing",
        "no sum of coordinates is rounded",
        "S1 V1 C1",
        translated,
        needs_boxes=True,
    ),
    Invariant("empty-image", "An empty image changes nothing", "none", "S2", with_empty_image),
    Invariant(
        "last-false-positive",
        "A false positive that ranks last changes nothing",
        "its score is below every other, not equal to the lowest",
        "S5",
        with_last_false_positive,
    ),
    Invariant(
        "independent-classes",
        "A class's AP does not depend on other classes",
        "none",
        "S2 S6",
        with_twin_classes,
        by_place_in_the_list,
    ),
)
