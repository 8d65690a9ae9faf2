"""The tests that `conformance_tests` hands to pytest."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any

import pytest

from refmap.errors import CannotRun
from refmap.terminal import printable

from .adapters import Evaluator, Reply
from .adapters.asking import CaseReply
from .api import NamedEvaluator, default_protocol, opened
from .cases.case import Case
from .certification.recording import failure_of
from .certification.running import Start, diagnosed, finished, started
from .grading.grades import Graded, grade_one
from .progress import quietly
from .reports.terminal import report_lines
from .reports.text import failed_case_lines, titled
from .suite.scope import Scope, checked_scope
from .suite.selection import Selection, target_cases


def parametrized_test(
    evaluator: NamedEvaluator,
    protocol: str | None,
    python: str | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Callable[..., None]:
    scope = checked_scope(protocol or default_protocol(evaluator), **options)
    selection = Selection(scope, target_cases(scope))
    cases = list(selection)
    stack = ExitStack()
    running: list[Evaluator] = []  # started by the first test that this process runs
    replies: dict[Case, Reply] = {}
    obstacle: list[str] = []  # why it will not start, so that no later test waits to find out

    @cache
    def start() -> Start:
        return started(running[0], scope)

    def reply_to(case: Case) -> Reply:
        start()
        if case not in replies:
            [replies[case]] = running[0].ask([case.question])
        return replies[case]

    @pytest.mark.parametrize("case", [*cases, None], ids=[*(c.name for c in cases), "verdict"])
    def test(case: Case | None, request: pytest.FixtureRequest) -> None:
        if obstacle:
            fail(obstacle)
        try:
            if not running:
                request.config.add_cleanup(stack.close)
                running.append(stack.enter_context(opened(evaluator, scope, python, timeout)))
            if case is None:
                check_verdict([(each, reply_to(each)) for each in cases], selection, start())
            else:
                check_case(case, reply_to(case), scope)
        except CannotRun as error:
            obstacle.extend([str(error), *error.details])
            fail(obstacle)

    return test


def check_case(case: Case, reply: Reply, scope: Scope) -> None:
    """On its own, a case owes only AP. What the other cases imply is left to the verdict."""
    graded = grade_one(case, reply, scope, owed={"AP"}, accepted=())
    reason = printable(graded.reason or "nothing to grade")
    if graded.outcome == "failed":
        fail(wrong_case_lines(graded))
    if graded.outcome == "declined":
        tags = ", ".join(sorted(case.features)) or "none"
        remedy = f"To scope a feature out, pass without=[...]. This case's tags: {tags}."
        fail([f"{case.name} is part of the protocol, and was declined: {reason}", remedy])
    if graded.outcome == "differs":
        pytest.xfail(f"differs on a {case.tier} case, which does not decide the verdict")
    if graded.outcome != "passed":
        pytest.skip(f"{graded.outcome}: {reason}")


def check_verdict(case_replies: Sequence[CaseReply], selection: Selection, start: Start) -> None:
    """The state cases are part of it: only a running evaluator says whether it has state."""
    suite_run = finished(start, selection, case_replies, stopped=None)
    certificate = suite_run.certificate
    if any(each.outcome == "failed" for each in start.driver.graded):  # no other test shows them
        certificate = diagnosed(start.driver.evaluator, suite_run, quietly, is_thorough=False)
    if not certificate.is_acceptable:
        fail([certificate.headline, *report_lines(certificate)])


def wrong_case_lines(graded: Graded) -> list[str]:
    case = graded.case
    details = failed_case_lines(failure_of(graded), case.rules, case.question, case.working)
    return [titled(case.name, case.title), *details]


def fail(lines: Iterable[str]) -> None:
    raise pytest.fail.Exception("\n".join(map(printable, lines)), pytrace=False) from None
