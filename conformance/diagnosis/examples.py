"""The small cases that a diagnosis shows."""

from collections.abc import Callable, Sequence

from refmap.engine.curves import FALSE_POSITIVE, TRUE_POSITIVE
from refmap.engine.evaluation import classify_each_size
from refmap.protocols import build_protocol

from ..cases.case import TIERS, Case, CaseInput, dataset_of, reference_case, settings_of
from ..cases.edits import PARTS, part_of
from ..cases.features import CUSTOM_SETTINGS, UNUSUAL
from ..cases.values import CLASSES, MISSING, Shown
from ..grading.differences import differences
from ..shrinking.search import shrink
from ..suite.conventions import tier_of
from ..suite.scope import DEFAULT_TOLERANCE
from .evidence import SMALL, Observation
from .prober import Prober
from .record import Example, Remainder
from .triggers import Fails, tested_needs

MOST_LINES = 6
MOST_OUTCOMES = 30
SMALLEST_ORDINARY, LARGEST_ORDINARY = 2, 2000  # pixels
ODD_FEATURES = {
    *(*UNUSUAL, *CUSTOM_SETTINGS, "negative-coordinates", "outside-image", "empty-boxes"),
    *("zero-score", "zero-ids", "no-objects", "no-detections"),
}


def example_of(observation: Observation, preferred: Sequence[str] = ()) -> Example:
    """Shows a preferred metric that is wrong, or else any that is."""
    case, must_return = observation.case, [*observation.expected, CLASSES]
    wrong = [
        each
        for least in (DEFAULT_TOLERANCE, 0)
        for each in differences(case, observation.answer, least, must_return)
    ]
    wrong.sort(key=lambda each: (each.actual == MISSING, each.metric not in preferred))
    if not wrong:  # right by the protocol, and not by the model
        return example(
            case, "AP", observation.expected["AP"], observation.values.get("AP", MISSING)
        )
    return example(case, wrong[0].metric, wrong[0].expected, wrong[0].actual)


def example(case: Case, metric: str, expected: Shown, actual: Shown) -> Example:
    assert not isinstance(expected, str)
    working = case.working or outcomes_in_words(case.question)
    return Example(case.name, case.question, metric, expected, actual, working)


def outcomes_in_words(case_input: CaseInput) -> str:
    """The working of a case that nobody has worked: the reference's outcomes in ranked order."""
    protocol, dataset = build_protocol(settings_of(case_input)), dataset_of(case_input)
    classified = next(iter(classify_each_size(protocol, dataset).values()))
    lines = []
    for curve, name in enumerate(dataset.classes.ids[:MOST_LINES]):
        ranked = classified.ranked(curve)
        thresholds_by_row: dict[str, list[str]] = {}
        for threshold, row in zip(protocol.thresholds, ranked.outcomes.tolist(), strict=True):
            letters = [
                {TRUE_POSITIVE: "T", FALSE_POSITIVE: "F"}.get(each, "-")
                for each in row[:MOST_OUTCOMES]
            ]
            text = " ".join(letters + ["..."] * (len(row) > MOST_OUTCOMES)) or "no detections"
            thresholds_by_row.setdefault(text, []).append(f"{threshold:.4g}")
        lines += [
            f"class {name}, {ranked.object_count} to find, at {', '.join(thresholds)}: {text}"
            for text, thresholds in thresholds_by_row.items()
        ]
    return "\n".join(["By rank (T true, F false, - ignored):", *lines[:MOST_LINES]])


def is_extreme(case_input: CaseInput) -> bool:
    """A box this large or small makes a reader look for an overflow or an epsilon."""
    boxes = [
        row["bbox"] for part in PARTS[2:] for row in part_of(case_input, part) if "bbox" in row
    ]
    return any(
        max(map(abs, box)) > LARGEST_ORDINARY or 0 < min(box[2:4]) < SMALLEST_ORDINARY
        for box in boxes
    )


def oddness(observation: Observation) -> tuple[object, ...]:
    """Least for the case that is the most ordinary, and then the smallest."""
    case = observation.case
    return (
        TIERS.index(case.tier),
        observation.size > SMALL,
        is_extreme(case.question),
        len(case.features & ODD_FEATURES),
        observation.size,
    )


def wrong_on(prober: Prober, shows: Callable[[Observation], bool]) -> Fails:
    def fails(case_input: CaseInput) -> bool | None:
        seen = prober.look(reference_case("diagnosis/neighbour", case_input))
        return None if seen is None else shows(seen)

    return fails


def shrunk(
    prober: Prober, observation: Observation, shows: Callable[[Observation], bool], seconds: float
) -> Observation:
    """The smallest observation found that shows it. An ordinary one stays ordinary."""
    smallest = observation

    def still_shows(case_input: CaseInput) -> bool:
        nonlocal smallest
        if is_extreme(case_input) and not is_extreme(smallest.case.question):
            return False
        case = reference_case(f"{observation.case.name}, shrunk", case_input, tier_of(case_input))
        seen = prober.look(case)
        if not (seen and shows(seen)):
            return False
        smallest = seen
        return True

    shrink(observation.case.question, still_shows, seconds)
    return smallest


def remainder_of(
    prober: Prober,
    wrong: Sequence[Observation],
    is_wrong: Callable[[Observation], bool],
    seconds: float,
) -> Remainder:
    """Shrinks the first of the cases."""
    smallest = shrunk(prober, wrong[0], is_wrong, seconds)
    cases = [each.case for each in wrong]
    needs = tested_needs(smallest.case.question, cases, wrong_on(prober, is_wrong))
    return Remainder(example_of(smallest), needs)
