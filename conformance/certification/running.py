"""One run of the suite: cases, replies, grades, a certificate, and the causes behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from ..adapters.asking import CaseReply, ask_all
from ..adapters.connection import NOTHING_FITS, check_connection
from ..adapters.export import RecordedAnswers
from ..adapters.interface import Evaluator
from ..adapters.lines import LineEvaluator
from ..grading.grades import Graded, grade, widened
from ..progress import Progress, quietly
from ..state.driving import Driver
from ..state.record import State
from ..suite.scope import Scope
from ..suite.selection import Selection
from .certificate import Certificate
from .recording import certificate_of, undiagnosed
from .side_by_side import replies_side_by_side


@dataclass(frozen=True, eq=False)
class Start:
    driver: Driver
    connection: str | None


@dataclass(frozen=True, eq=False)
class SuiteRun:
    graded: Sequence[Graded]
    left_out: Sequence[str]
    certificate: Certificate
    driver: Driver
    seconds: dict[str, float] = field(default_factory=dict)  # by case; no part of a certificate


def started(evaluator: Evaluator, scope: Scope) -> Start:
    """What comes before the first case. Raises CannotRun if the adapter itself is broken."""
    driver = Driver(evaluator, widened(scope, evaluator))
    is_checked = not (scope.is_replay or isinstance(evaluator, RecordedAnswers))
    return Start(driver, check_connection(evaluator, scope) if is_checked else None)


def run_suite(evaluator: Evaluator, selection: Selection, progress: Progress = quietly) -> SuiteRun:
    start = started(evaluator, selection.scope)
    seconds: dict[str, float] = {}
    cases, replies_to = start.driver.set_aside(selection), None
    if isinstance(evaluator, LineEvaluator) and evaluator.jobs > 1:
        replies_to = partial(replies_side_by_side, evaluator, start.driver.scope.tolerance)
    case_replies, stopped = ask_all(evaluator, cases, progress, seconds, replies_to)
    suite_run = finished(start, selection, case_replies, stopped, progress)
    suite_run.seconds.update(seconds)
    return suite_run


def finished(
    start: Start,
    selection: Selection,
    case_replies: Sequence[CaseReply],
    stopped: str | None,
    progress: Progress = quietly,
) -> SuiteRun:
    """Grades the replies, and adds the state cases."""
    driver = start.driver
    state = State(summary="state, since the run ended early") if stopped else driver.run(progress)
    graded = [*grade(case_replies, driver.scope), *driver.graded]
    left_out = [*selection.left_out, *driver.left_out]
    identity = driver.evaluator.identity
    certificate = certificate_of(graded, driver.scope, identity, len(left_out), stopped)
    certificate = replace(certificate, connection=start.connection, state=state)
    return SuiteRun(graded, left_out, certificate, driver)


def diagnosed(
    evaluator: Evaluator, suite_run: SuiteRun, progress: Progress, *, is_thorough: bool
) -> Certificate:
    """Explains the failures. If thorough, it runs for differences outside the verdict too."""
    certificate, driver = suite_run.certificate, suite_run.driver
    scope = certificate.scope
    is_listed = certificate.conventions or certificate.robustness
    is_wanted = certificate.failures or (is_thorough and is_listed)
    if not is_wanted or (certificate.stopped and not certificate.metrics) or scope.is_replay:
        return certificate
    from ..diagnosis.diagnosing import diagnose
    from ..state.sparing import state_apart

    in_one_batch = [each for each in suite_run.graded if each not in driver.graded]
    of_state, graded, evaluator = state_apart(driver, evaluator, in_one_batch)
    failing = {each.case.name for each in graded if each.outcome == "failed"}
    diagnosis = undiagnosed(0)
    if failing or is_thorough:
        case_replies = [(each.case, each.reply) for each in graded]
        diagnosis = diagnose(evaluator, case_replies, failing, scope, progress)
    causes = [*diagnosis.causes, *of_state]
    diagnosis = replace(diagnosis, causes=causes, failing=len(certificate.failures))
    # With no change to the adapter that fits, causes that explain everything are the better lead.
    is_cleared = NOTHING_FITS in (certificate.connection or "") and not diagnosis.unexplained
    connection = None if is_cleared and not diagnosis.crashes else certificate.connection
    return replace(certificate, diagnosis=diagnosis, is_diagnosed=True, connection=connection)
