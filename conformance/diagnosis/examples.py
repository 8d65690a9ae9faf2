"""The small cases that a diagnosis shows."""

from collections.abc import Callable, Sequence

from refmap.engine.curves import FALSE_POSITIVE, TRUE_POSITIVE
from refmap.engine.evaluation import classify_each_size
from refmap.protocols import build_protocol

from ..cases.case import Case, CaseInput, dataset_of, reference_case, settings_of
from ..cases.features import FEATURES
from ..cases.values import CLASSES, MISSING, Shown
from ..grading.differences import differences
from ..shrinking.needs import needs, only_with
from ..shrinking.search import shrink
from ..suite.conventions import tier_of
from ..suite.scope import DEFAULT_TOLERANCE
from .evidence import Observation
from .prober import Prober
from .record import Example, Remainder

MOST_LINES = 6
MOST_OUTCOMES = 30


def example_of(observation: Observation, preferred: Sequence[str] = ()) -> Example:
    """Shows a preferred metric that is wrong, or else any that is."""
    case, owed = observation.case, [*observation.expected, CLASSES]
    wrong = [
        each
        for least in (DEFAULT_TOLERANCE, 0)
        for each in differences(case, observation.answer, least, owed)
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


def shrunk(
    prober: Prober, observation: Observation, shows: Callable[[Observation], bool], seconds: float
) -> tuple[Observation, bool]:
    """The smallest observation found that shows it, and whether there is none smaller."""
    smallest = observation

    def still_shows(case_input: CaseInput) -> bool:
        nonlocal smallest
        case = reference_case(f"{observation.case.name}, shrunk", case_input, tier_of(case_input))
        seen = prober.look(case)
        if not (seen and shows(seen)):
            return False
        smallest = seen
        return True

    is_smallest = shrink(observation.case.question, still_shows, seconds).is_smallest
    return smallest, is_smallest


def remainder_of(
    prober: Prober,
    wrong: Sequence[Observation],
    is_wrong: Callable[[Observation], bool],
    seconds: float,
) -> Remainder:
    """Shrinks the first of the cases."""
    smallest, is_smallest = shrunk(prober, wrong[0], is_wrong, seconds)
    has_finished = is_smallest and is_wrong(smallest)
    needed = needs_in_words(smallest.case.question, [each.case for each in wrong], has_finished)
    return Remainder(example_of(smallest), needed)


def needs_in_words(case_input: CaseInput, cases: Sequence[Case], is_smallest: bool) -> list[str]:
    """A feature is not needed if another of the cases goes wrong without it.

    Nor is anything known to be needed unless the input shrinks no further.
    """
    in_common = frozenset.intersection(*(case.features for case in cases))
    needless = {only_with(FEATURES[feature]) for feature in FEATURES.keys() - in_common}
    needed = [each for each in needs(case_input) if each not in needless]
    return [each if is_smallest else f"perhaps {each}" for each in needed]
