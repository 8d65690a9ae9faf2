"""From replies to an outcome for each case."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from ..adapters.asking import CaseReply
from ..adapters.interface import Declined, Evaluator, Failed, Reply
from ..cases.case import Answer, Case
from ..cases.features import CUSTOM_SETTINGS, has_negative_ids
from ..cases.values import distance, families_in
from ..suite.scope import Scope
from .differences import Difference, comparisons, differences
from .refusals import is_fair_refusal, unusual_traits

Grade = Literal[
    "passed",
    "failed",  # counts against the verdict
    "differs",  # on a convention or on robustness: listed beside the verdict
    "declined",  # part of the protocol: the verdict is at best partial
    "refused",  # unusual input, or a robustness case: listed
    "untested",  # an optional case was declined, or the answer held nothing to grade
]

NEGATIVE_IDS = "a right answer on class ids below 0"


@dataclass(frozen=True, eq=False)
class Graded:
    case: Case
    reply: Reply
    outcome: Grade
    differences: Sequence[Difference] = ()
    compared: Sequence[Difference] = ()  # every value that was graded, right or wrong

    @property
    def reason(self) -> str:
        """What the evaluator said in declining or refusing."""
        if isinstance(self.reply, Failed) and not self.differences:
            return self.reply.message
        return self.reply.reason if isinstance(self.reply, Declined) else ""

    @property
    def numbers(self) -> list[Difference]:
        """The comparisons of a number with a number."""
        return [
            each
            for each in self.compared
            if isinstance(each.expected, int | float) and isinstance(each.actual, int | float)
        ]


def widened(scope: Scope, evaluator: Evaluator) -> Scope:
    """An evaluator that rounds its answers is allowed that error on top of any other."""
    return replace(scope, tolerance=scope.tolerance + evaluator.resolution)


def grade(case_replies: Sequence[CaseReply], scope: Scope) -> list[Graded]:
    """A metric that an evaluator returns on one case, it must return on the others."""
    valid = [(case, reply) for case, reply in case_replies if case.tier != "robustness"]
    answers = {case: reply for case, reply in valid if isinstance(reply, Answer)}
    must_return = families_in(answers.values())
    accepted: set[str] = set()
    if len(answers) < len(valid):  # traits are slow to read, and matter only to a refusal
        accepted = {trait for case in answers for trait in unusual_traits(case)}
    if any(is_right_on_negative_ids(*each, scope) for each in answers.items()):
        accepted.add(NEGATIVE_IDS)
    return [grade_one(case, reply, scope, must_return, accepted) for case, reply in case_replies]


def is_right_on_negative_ids(case: Case, answer: Answer, scope: Scope) -> bool:
    return has_negative_ids(case.question) and not differences(case, answer, scope.tolerance)


def grade_one(
    case: Case, reply: Reply, scope: Scope, must_return: Collection[str], accepted: Collection[str]
) -> Graded:
    """`must_return` names metrics, and `accepted` the unusual traits that it has taken.

    Large class ids are tested below 0, where no table as long as the highest id can fill memory.
    Nobody must take such ids, so they count only against an evaluator that gets some right.
    """
    graded = grade_reply(case, reply, scope, must_return, accepted)
    is_excused = NEGATIVE_IDS not in accepted and not scope.is_replay
    if graded.outcome in ("failed", "declined") and is_excused and has_negative_ids(case.question):
        reason = "it is wrong on class ids below 0, so large class ids could not be tested"
        return Graded(case, Declined(reason), "untested")
    return graded


def grade_reply(
    case: Case, reply: Reply, scope: Scope, must_return: Collection[str], accepted: Collection[str]
) -> Graded:
    if isinstance(reply, Answer):
        return grade_answer(case, reply, scope, must_return)
    if isinstance(reply, Declined) or reply.cause == "raised":
        if case.expected is None:
            return Graded(case, reply, "passed")
        if case.tier == "robustness" or is_fair_refusal(case, reply, accepted):
            return Graded(case, reply, "refused")
    if isinstance(reply, Failed):
        # Not even a convention excuses a crash.
        outcome: Grade = "differs" if case.tier == "robustness" else "failed"
        return Graded(case, reply, outcome, differences(case, reply, scope.tolerance))
    is_optional = not decides(case, scope) or CUSTOM_SETTINGS & case.features
    return Graded(case, reply, "untested" if is_optional else "declined")


def grade_answer(case: Case, answer: Answer, scope: Scope, must_return: Collection[str]) -> Graded:
    compared = [
        each for each in comparisons(case, answer, must_return) if each.metric not in scope.without
    ]
    wrong = [each for each in compared if distance(each.expected, each.actual) > scope.tolerance]
    if not wrong:
        is_silent = not compared and case.expected is not None and has_a_value(case.expected)
        return Graded(case, answer, "untested" if is_silent else "passed", (), compared)
    # A convention can give another number, but it cannot give NaN or nothing.
    lacks_a_number = any(isinstance(e.actual, str) and e.expected is not None for e in wrong)
    counts = decides(case, scope) or (case.tier == "convention" and lacks_a_number)
    return Graded(case, answer, "failed" if counts else "differs", wrong, compared)


def has_a_value(answer: Answer) -> bool:
    return any(value is not None for value in answer.metrics.values())


def decides(case: Case, scope: Scope) -> bool:
    return case.tier == "required" or (case.tier == "convention" and scope.strict)
