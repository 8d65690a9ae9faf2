"""Searches for inputs on which an evaluator and the reference disagree."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count

import hypothesis
from hypothesis.errors import Unsatisfiable

from refmap.errors import InputError

from .adapters.interface import Evaluator, Failed
from .cases.case import Answer, CaseInput
from .cases.edits import with_settings
from .cases.features import features_of
from .cases.values import families_in, family
from .certification.running import started
from .grading.grades import Graded, grade_one
from .grading.refusals import unusual_traits
from .progress import Progress, quietly
from .shrinking.needs import needs
from .shrinking.search import shrink
from .state.search import SequenceSearch
from .strategies import drawn_case, questions
from .suite.scope import Scope

ROUND = 60  # inputs drawn at a time
MOST_FINDINGS = 10
MOST_REPEATS = 25  # failures in a row that show nothing new
GRACE = 2.0  # seconds past the budget, to shrink a failure that is found at its very end

Symptom = tuple[str, str]


@dataclass(frozen=True)
class Disagreement:
    graded: Graded
    needs: list[str]  # empty unless the case shrinks no further
    is_smallest: bool
    is_repeatable: bool = True  # in a fresh process; if not, it keeps state or uses chance


@dataclass
class Findings:
    distinct: list[Disagreement] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)  # of the inputs drawn
    declined: Counter[str] = field(default_factory=Counter)  # by the reason given
    has_a_number: bool = False  # passing is not enough: an empty reply does where none is defined
    connection: str | None = None  # why to check the adapter first


class Examiner:
    """Grades one input at a time. A metric that was returned once must then always be returned."""

    def __init__(self, evaluator: Evaluator, scope: Scope) -> None:
        self.evaluator, self.scope = evaluator, scope
        self.must_return: set[str] = set()
        self.accepted: set[str] = set()

    def grade(self, case_input: CaseInput) -> Graded:
        case = drawn_case(case_input)
        [reply] = self.evaluator.ask([case_input])
        if isinstance(reply, Answer):
            self.must_return |= families_in([reply])
            self.accepted.update(unusual_traits(case))
        return grade_one(case, reply, self.scope, self.must_return, self.accepted)


def fuzz(
    evaluator: Evaluator,
    scope: Scope,
    seconds: float,
    on_finding: Callable[[Disagreement], None],
    progress: Progress = quietly,
) -> Findings:
    """The clock starts when both sides are ready. A seed gives the same inputs in turn."""
    examiner, findings = Examiner(evaluator, scope), Findings()
    drawn = drawn_inputs(scope)
    first = next(drawn)
    start = started(evaluator, scope)
    findings.connection, sequences = start.connection, SequenceSearch(start.driver)

    def note(failures: Iterable[Graded]) -> None:
        for failure in failures:
            findings.distinct.append(Disagreement(failure, [], is_smallest=True))
            on_finding(findings.distinct[-1])

    deadline = time.monotonic() + seconds
    note(sequences.fixed_failures())
    seen: set[tuple[Symptom, tuple[str, ...]]] = set()
    repeats = 0
    for case_input in chain([first], drawn):
        graded = examiner.grade(case_input)
        findings.outcomes[graded.outcome] += 1
        findings.has_a_number |= bool(graded.numbers)
        progress(f"{findings.outcomes.total():,} cases, {len(findings.distinct)} disagreements")
        if graded.outcome == "declined":
            findings.declined[graded.reason] += 1
        if graded.outcome == "failed":
            left = max(deadline - time.monotonic(), 0)
            finding = shrunk(examiner, graded, min(left + GRACE, max(seconds / 2, GRACE)))
            kind = symptom(finding.graded)
            is_known = any(kind == each for each, _ in seen) and not finding.is_smallest
            if is_known or (kind, tuple(finding.needs)) in seen:
                repeats += 1
            else:
                seen.add((kind, tuple(finding.needs)))
                repeats = 0
                findings.distinct.append(confirmed(examiner, finding))
                on_finding(findings.distinct[-1])
        note(sequences.failures_on(graded.case))
        is_enough = len(findings.distinct) >= MOST_FINDINGS or repeats >= MOST_REPEATS
        if is_enough or time.monotonic() >= deadline:
            break
    return findings


def drawn_inputs(scope: Scope) -> Iterator[CaseInput]:
    tags = [tag for tag in scope.without if tag != "AP"]
    strategy = questions(scope.protocol, scope.iou_type, strict=scope.strict, without=tags)
    for number in count():
        drawn: list[CaseInput] = []

        @hypothesis.seed(f"{scope.seed} {number}")
        @hypothesis.settings(
            max_examples=ROUND,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(case_input=strategy)
        def collect(into: list[CaseInput], case_input: CaseInput) -> None:
            into.append(with_settings(case_input, **scope.variant))

        try:
            collect(drawn)
        except Unsatisfiable:
            raise InputError("--without leaves no input to try: name fewer tags") from None
        yield from drawn


def symptom(graded: Graded) -> Symptom:
    """The first wrong metric and how it is wrong, or the kind of crash."""
    if isinstance(graded.reply, Failed):
        return graded.reply.cause, graded.reply.message.partition(":")[0]
    first = graded.differences[0]
    if isinstance(first.expected, int | float) and isinstance(first.actual, int | float):
        return family(first.metric), "high" if first.actual > first.expected else "low"
    return family(first.metric), "a number" if first.expected is None else str(first.actual)


def shrunk(examiner: Examiner, graded: Graded, seconds: float) -> Disagreement:
    """The symptom is kept, so that a rare fault does not give way to a common one."""
    smallest, wanted = graded, symptom(graded)

    def still_fails(case_input: CaseInput) -> bool:
        nonlocal smallest
        if not features_of(case_input).isdisjoint(examiner.scope.without):
            return False
        tried = examiner.grade(case_input)
        if tried.outcome != "failed" or symptom(tried) != wanted:
            return False
        smallest = tried
        return True

    case_input, is_smallest = shrink(graded.case.question, still_fails, seconds)
    return Disagreement(smallest, needs(case_input) if is_smallest else [], is_smallest)


def confirmed(examiner: Examiner, finding: Disagreement) -> Disagreement:
    """Asks again in a fresh process, as a replay will. A time-out has just had one."""
    if symptom(finding.graded)[0] == "timed-out":
        return finding
    examiner.evaluator.restart()
    if examiner.grade(finding.graded.case.question).outcome == "failed":
        return finding
    return replace(finding, needs=[], is_repeatable=False)
