"""The tests that `conformance_tests` hands to pytest."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from refmap.errors import CannotRun
from refmap.terminal import printable

from .adapters import Evaluator, Reply
from .adapters.spec import EvaluatorSpec
from .api import NamedEvaluator, default_protocol, opened
from .cases.case import Case
from .certification.baseline import Baseline, check_applies, read_baseline
from .certification.certificate import Certificate, Change
from .certification.changes import changes_since
from .certification.measuring import explained
from .certification.recording import failure_of
from .certification.running import Start, SuiteRun, finished, started
from .grading.grades import Graded, grade_one
from .progress import quietly
from .reports.sentences import change_text
from .reports.terminal import report_lines
from .reports.text import failure_lines
from .state.sequences import CHECKS
from .suite.scope import Scope, checked_scope
from .suite.selection import Selection, target_cases

VERDICT = "verdict"


@dataclass(eq=False)
class Session:
    """One evaluator in one pytest process. Each step is taken once, when a test first needs it."""

    open: Callable[[], Evaluator]
    selection: Selection
    cases: dict[str, Case]
    baseline: Baseline | None
    replies: dict[Case, Reply] = field(default_factory=dict)
    obstacle: list[str] = field(default_factory=list)  # why it will not start
    has_reported: bool = False

    @cached_property
    def start(self) -> Start:
        return started(self.open(), self.selection.scope)

    def reply_to(self, case: Case) -> Reply:
        if case not in self.replies:
            [self.replies[case]] = self.start.driver.evaluator.ask([case.question])
        return self.replies[case]

    @cached_property
    def whole_run(self) -> SuiteRun:
        replies = [(case, self.reply_to(case)) for case in self.cases.values()]
        return finished(self.start, self.selection, replies, stopped=None)

    @cached_property
    def changes(self) -> list[Change] | None:
        return changes_since(self.baseline, self.whole_run) if self.baseline else None

    def with_changes(self, certificate: Certificate) -> Certificate:
        return replace(certificate, baseline=self.changes)

    def report(self) -> list[str]:
        self.has_reported = True
        return report_lines(self.with_changes(explained(self.whole_run, quietly)))

    def graded(self, name: str) -> Graded:
        """On its own, a case needs only AP. What the other cases imply is left to the verdict."""
        if name in self.cases and not self.baseline:
            case = self.cases[name]
            return grade_one(case, self.reply_to(case), self.start.driver.scope, {"AP"}, ())
        for graded in self.whole_run.graded:
            if graded.case.name == name:
                return graded
        pytest.skip(f"not tested: {printable(self.whole_run.certificate.state.summary)}")


def parametrized_test(
    evaluator: NamedEvaluator,
    protocol: str | None,
    python: str | None = None,
    timeout: float | None = None,
    baseline: str | Path | None = None,
    **options: Any,
) -> Callable[..., None]:
    scope = checked_scope(protocol or default_protocol(evaluator), **options)
    selection, stack = Selection(scope, target_cases(scope)), ExitStack()
    session = Session(
        lambda: stack.enter_context(opened(evaluator, scope, python, timeout)),
        selection,
        {case.name: case for case in selection},
        baseline_for(baseline, scope),
    )
    of_state = [f"state/{check.name}" for check in CHECKS if is_class(evaluator)]

    # The verdict comes first, so that a failing run opens with the causes.
    @pytest.mark.parametrize("name", [VERDICT, *session.cases, *of_state])
    def test(name: str, request: pytest.FixtureRequest) -> None:
        if session.obstacle:  # no later test waits to find out
            fail(session.obstacle)
        request.config.add_cleanup(stack.close)
        try:
            if name == VERDICT:
                if not session.with_changes(session.whole_run.certificate).is_acceptable:
                    fail(session.report())
            elif words := complaint(session.graded(name), session.changes):
                is_told = session.has_reported or runs_the_verdict(request)
                fail([words] if is_told else [words, "", "On the whole suite:", *session.report()])
        except CannotRun as error:
            session.obstacle = [str(error), *error.details]
            fail(session.obstacle)

    return test


def baseline_for(path: str | Path | None, scope: Scope) -> Baseline | None:
    if path is None:
        return None
    baseline = read_baseline(Path(path))
    check_applies(baseline, scope)
    return baseline


def is_class(evaluator: NamedEvaluator) -> bool:
    """Tests are listed before anything is loaded, so a capital letter marks a class.

    Whatever this misses, the verdict still drives through its states.
    """
    if not isinstance(evaluator, str):
        return isinstance(evaluator, type)
    known = EvaluatorSpec(evaluator).known
    return (known.adapter if known else evaluator.rpartition(":")[2])[:1].isupper()


def runs_the_verdict(request: pytest.FixtureRequest) -> bool:
    verdict = f"{request.node.nodeid.rpartition('[')[0]}[{VERDICT}]"
    return any(item.nodeid == verdict for item in request.session.items)


def complaint(graded: Graded, changes: Sequence[Change] | None) -> str | None:
    """One line, if the case's test fails. It skips the test if the case decides nothing."""
    case, reason = graded.case, printable(graded.reason or "nothing to grade")
    for change in changes or ():
        if change.case == case.name and change.fails:
            return change_text(change)
    if graded.outcome == "differs":
        pytest.xfail(f"differs on a {case.tier} case, which does not decide the verdict")
    if graded.outcome in ("failed", "declined") and changes is not None:
        pytest.xfail(f"{graded.outcome}, which the baseline allows")
    if graded.outcome == "failed":
        failure = failure_of(graded)
        return ". ".join(failure_lines(replace(failure, stderr="")))
    if graded.outcome == "declined":
        tags = ", ".join(sorted(case.features)) or "none"
        return f"declined: {reason}. To scope it out, pass without=[...] one of its tags: {tags}"
    if graded.outcome != "passed":
        pytest.skip(f"{graded.outcome}: {reason}")
    return None


def fail(lines: Iterable[str]) -> None:
    raise pytest.fail.Exception("\n".join(map(printable, lines)), pytrace=False) from None
