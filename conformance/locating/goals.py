"""What a right edit would make the evaluator answer."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..adapters.interface import Reply
from ..cases.case import Answer, Case, box_count, dataset_of, settings_of
from ..cases.values import distance
from ..deviations import Model, answer_with, in_order
from ..grading.differences import differences
from ..grading.grades import Graded

SMALL = 150  # boxes
FAILING_IN_SAMPLE, PASSING_IN_SAMPLE = 6, 6


@dataclass(frozen=True)
class Grader:
    tolerance: float
    metrics: Collection[str]  # those that the evaluator reports

    def error(self, case: Case, reply: Reply) -> float:
        """0 if the reply is right. An edit that makes the evaluator decline mends nothing."""
        if not isinstance(reply, Answer):
            return math.inf
        wrong = differences(case, reply, self.tolerance, self.metrics)
        return sum(min(distance(each.expected, each.actual), 10) for each in wrong)


@dataclass(eq=False)
class Goal:
    cause: str | None  # the one that it removes; None for all of them
    errors: dict[Case, float]  # of the evaluator as it is, smallest case first
    sample: list[Case] = field(init=False)  # a few failing and passing cases, to try first

    def __post_init__(self) -> None:
        passing = [case for case, error in self.errors.items() if not error]
        self.sample = spread(self.failing, FAILING_IN_SAMPLE) + spread(passing, PASSING_IN_SAMPLE)

    @property
    def failing(self) -> list[Case]:
        return [case for case, error in self.errors.items() if error]


def spread(cases: Sequence[Case], count: int) -> list[Case]:
    return list(cases[:: max(len(cases) // count, 1)][:count])


def like_the_failing(goal: Goal, count: int) -> list[Case]:
    """Passing cases that are rich in the failing ones' features, and so run the same lines."""
    counts = Counter(feature for case in goal.failing for feature in case.features)
    passing = [
        case for case, error in goal.errors.items() if not error and box_count(case.question) <= 25
    ]
    passing.sort(key=lambda case: -sum(counts[feature] for feature in case.features))
    return spread(passing[: 3 * count], count)


def goals_of(graded: Sequence[Graded], model: Model, grader: Grader) -> list[Goal]:
    """To be right, and with several causes, to behave as all but one of them predict."""
    answered = [
        each for each in graded if each.outcome in ("passed", "failed") and each.case.expected
    ]
    answered.sort(key=lambda each: box_count(each.case.question))
    smallest_failure = next((each for each in answered if each.outcome == "failed"), None)
    if smallest_failure is None:
        return []
    small = [
        each
        for each in answered
        if box_count(each.case.question) <= SMALL or each is smallest_failure
    ]
    deciding = [each for each in small if each.case.tier == "required" or each.outcome == "failed"]
    whole = Goal(None, {each.case: grader.error(each.case, each.reply) for each in deciding})
    if not whole.failing:  # a state case can fail by a value that only its calls bring
        return []
    parts = list(goals_by_cause(deciding, model, grader)) if len(model) > 1 else []
    return [whole, *parts] if len(parts) > 1 else [whole]


def goals_by_cause(graded: Sequence[Graded], model: Model, grader: Grader) -> Iterator[Goal]:
    explained = [each for each in graded if not grader.error(under(model, each.case), each.reply)]
    for cause in in_order(model):
        replies = {under(model - {cause}, each.case): each.reply for each in explained}
        errors = {case: grader.error(case, reply) for case, reply in replies.items()}
        if any(errors.values()):
            yield Goal(cause.deviation.name, errors)


def under(model: Model, case: Case) -> Case:
    """The case, with the answer of an evaluator that makes these mistakes."""
    try:
        answer = answer_with(model, settings_of(case.question), dataset_of(case.question))
    except (IndexError, ValueError):  # mistakes can combine into a crash
        answer = Answer({"AP": math.inf})
    return replace(case, expected=answer)
