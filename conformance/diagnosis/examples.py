"""The small cases that a diagnosis shows."""

from collections.abc import Callable, Sequence

from refmap.curves import FALSE, TRUE
from refmap.evaluation import judge_each_size
from refmap.protocols import build_protocol

from ..cases.case import Case, Question, dataset_of, reference_case, settings_of
from ..cases.features import FEATURES
from ..cases.values import CLASSES, MISSING, Shown
from ..grading.differences import differences
from ..shrinking.needs import needs, only_with
from ..shrinking.search import shrink
from ..suite.conventions import tier_of
from ..suite.scope import DEFAULT_TOLERANCE
from .evidence import Sighting
from .inquiry import Inquiry
from .record import Example, Remainder

MOST_LINES = 6
MOST_OUTCOMES = 30


def example_of(sighting: Sighting, preferred: Sequence[str] = ()) -> Example:
    """Shows a preferred metric that is wrong, or else any that is."""
    case, owed = sighting.case, [*sighting.expected, CLASSES]
    wrong = [
        each
        for least in (DEFAULT_TOLERANCE, 0)
        for each in differences(case, sighting.answer, least, owed)
    ]
    wrong.sort(key=lambda each: (each.actual == MISSING, each.metric not in preferred))
    if not wrong:  # right by the protocol, and not by the model
        return example(case, "AP", sighting.expected["AP"], sighting.values.get("AP", MISSING))
    return example(case, wrong[0].metric, wrong[0].expected, wrong[0].actual)


def example(case: Case, metric: str, expected: Shown, actual: Shown) -> Example:
    assert not isinstance(expected, str)
    working = case.working or outcomes_in_words(case.question)
    return Example(case.name, case.question, metric, expected, actual, working)


def outcomes_in_words(question: Question) -> str:
    """The working of a case that nobody has worked: the reference's outcomes in ranked order."""
    protocol, dataset = build_protocol(settings_of(question)), dataset_of(question)
    judged = next(iter(judge_each_size(protocol, dataset).values()))
    lines = []
    for curve, name in enumerate(dataset.classes.ids[:MOST_LINES]):
        ranked = judged.ranked(curve)
        thresholds_by_row: dict[str, list[str]] = {}
        for threshold, row in zip(protocol.thresholds, ranked.outcomes.tolist(), strict=True):
            letters = [{TRUE: "T", FALSE: "F"}.get(each, "-") for each in row[:MOST_OUTCOMES]]
            text = " ".join(letters + ["..."] * (len(row) > MOST_OUTCOMES)) or "no detections"
            thresholds_by_row.setdefault(text, []).append(f"{threshold:.4g}")
        lines += [
            f"class {name}, {ranked.object_count} to find, at {', '.join(thresholds)}: {text}"
            for text, thresholds in thresholds_by_row.items()
        ]
    return "\n".join(["By rank (T true, F false, - ignored):", *lines[:MOST_LINES]])


def shrunk(
    inquiry: Inquiry, sighting: Sighting, shows: Callable[[Sighting], bool], seconds: float
) -> tuple[Sighting, bool]:
    """The smallest sighting found that shows it, and whether there is none smaller."""
    smallest = sighting

    def still_shows(question: Question) -> bool:
        nonlocal smallest
        case = reference_case(f"{sighting.case.name}, shrunk", question, tier_of(question))
        seen = inquiry.look(case)
        if not (seen and shows(seen)):
            return False
        smallest = seen
        return True

    is_smallest = shrink(sighting.case.question, still_shows, seconds).is_smallest
    return smallest, is_smallest


def remainder_of(
    inquiry: Inquiry,
    wrong: Sequence[Sighting],
    is_wrong: Callable[[Sighting], bool],
    seconds: float,
) -> Remainder:
    """Shrinks the first of the cases."""
    smallest, is_smallest = shrunk(inquiry, wrong[0], is_wrong, seconds)
    has_finished = is_smallest and is_wrong(smallest)
    needed = needs_in_words(smallest.case.question, [each.case for each in wrong], has_finished)
    return Remainder(example_of(smallest), needed)


def needs_in_words(question: Question, cases: Sequence[Case], is_smallest: bool) -> list[str]:
    """A feature is not needed if another of the cases goes wrong without it.

    Nor is anything known to be needed unless the question shrinks no further.
    """
    in_common = frozenset.intersection(*(case.features for case in cases))
    needless = {only_with(FEATURES[feature]) for feature in FEATURES.keys() - in_common}
    needed = [each for each in needs(question) if each not in needless]
    return [each if is_smallest else f"perhaps {each}" for each in needed]
