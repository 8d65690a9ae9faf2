"""The changes that take a scene away from the plain."""

from collections.abc import Callable
from functools import partial

from hypothesis import strategies as st

from refmap.protocols import default_settings

from ..cases.case import CaseInput
from ..cases.edits import (
    ids_of,
    part_of,
    with_boxes,
    with_ids,
    with_image_size,
    with_scores,
    with_settings,
)
from ..suite.generated.invariants import shuffled
from ..suite.generated.random_source import RandomSource

Edit = Callable[[CaseInput], CaseInput]
SEEDS = st.integers(0, 2**32)
# A table as long as the highest id is either modest, or refused by the system at once.
ID_STARTS = st.sampled_from([1, 0, 250, 65_530, 2**24, 2**40, 2**52])
ID_STEPS = st.sampled_from([1, 10, 256, 1000, 65_536, 2**40])


def id_changes() -> st.SearchStrategy[Edit]:
    def change(case_input: CaseInput, part: str, start: int, step: int, seed: int) -> CaseInput:
        first = max(start, 1) if part == "annotations" else start
        ids = [first + step * place for place in range(len(ids_of(case_input, part)))]
        return with_ids(case_input, part, RandomSource(seed).shuffled(ids) if seed else ids)

    # Class ids stay low, since many evaluators keep a list as long as the highest.
    high = {"part": st.sampled_from(["images", "annotations"]), "start": ID_STARTS}
    low = {"part": st.just("categories"), "start": st.sampled_from([1, 0, 120, 250])}
    return st.builds(partial, st.just(change), **high, step=ID_STEPS, seed=SEEDS) | st.builds(
        partial, st.just(change), **low, step=st.sampled_from([1, 10]), seed=SEEDS
    )


def score_changes(strict: bool) -> st.SearchStrategy[Edit]:
    maps: list[Callable[[int, int], float]] = [
        lambda place, count: place / max(count - 1, 1),
        lambda place, count: (place - count // 2) / 2,
        lambda place, count: 2.0 + place,
        lambda place, count: (place + 1) / 2**60,
        lambda place, count: 0.5 + place / 2**24,
    ]
    if strict:
        maps += [lambda place, count: 0.5, lambda place, count: (1 + 3 * place // count) / 4]
    return st.sampled_from([partial(with_scores, score_at=each) for each in maps])


def setting_changes(case_input: CaseInput) -> st.SearchStrategy[Edit]:
    threshold = st.integers(1, 20).map(lambda each: each / 20)
    thresholds = st.lists(threshold, min_size=1, max_size=4, unique=True).map(sorted)
    changes = thresholds.map(lambda chosen: partial(with_settings, iou_thresholds=chosen))
    own = default_settings(case_input["protocol"], case_input["iou_type"])
    if own.max_detections != (1, 10, 100):  # the authority reports no other shape of list
        return changes
    caps = st.tuples(st.integers(1, 3), st.integers(4, 99), st.just(100)).map(list)
    return changes | caps.map(lambda chosen: partial(with_settings, max_detections=chosen))


def order_changes() -> st.SearchStrategy[Edit]:
    return SEEDS.map(lambda seed: lambda case_input: shuffled(case_input, RandomSource(seed)))


def coordinate_changes() -> st.SearchStrategy[Edit]:
    def change(case_input: CaseInput, factor: float, shift: int) -> CaseInput:
        image = part_of(case_input, "images")[0]
        sides = (int(image[side] * factor) + max(shift, 0) + 1 for side in ("width", "height"))
        case_input = with_image_size(case_input, *sides)
        return with_boxes(
            case_input,
            lambda box: [each * factor + shift * (at < 2) for at, each in enumerate(box)],
        )

    factors = st.sampled_from([1, 0.25, 0.37, 2**-6, 3, 200])
    shifts = st.sampled_from([0, -1, -100, 2040, 32_700, 65_500])
    return st.builds(partial, st.just(change), factor=factors, shift=shifts)
