"""One run of the judge: cases, replies, grades, a certificate, and the causes behind it."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ..adapters.asking import ask_all
from ..adapters.interface import Evaluator
from ..cases.case import CaseInput
from ..grading.grades import Graded, grade, widened
from ..progress import Progress, quietly
from ..suite.scope import DEFAULT_TOLERANCE
from ..suite.selection import Selection
from .certificate import Certificate, Gate
from .recording import certificate_of


@dataclass(frozen=True, eq=False)
class SuiteRun:
    graded: Sequence[Graded]
    left_out: Sequence[str]
    certificate: Certificate


def run_suite(evaluator: Evaluator, selection: Selection, progress: Progress = quietly) -> SuiteRun:
    case_replies, stopped = ask_all(evaluator, selection, progress)
    scope = widened(selection.scope, evaluator)
    graded = grade(case_replies, scope)
    left_out = selection.left_out
    certificate = certificate_of(graded, scope, evaluator.identity, len(left_out), stopped)
    return SuiteRun(graded, left_out, certificate)


def diagnosed(
    evaluator: Evaluator, suite_run: SuiteRun, progress: Progress, *, is_thorough: bool
) -> Certificate:
    """Explains the failures. If thorough, it runs for differences outside the verdict too."""
    certificate = suite_run.certificate
    scope = certificate.scope
    is_listed = certificate.conventions or certificate.robustness
    is_wanted = certificate.failures or (is_thorough and is_listed)
    if not is_wanted or (certificate.stopped and not certificate.metrics) or scope.is_replay:
        return certificate
    from ..diagnosis.diagnosing import diagnose

    case_replies = [(each.case, each.reply) for each in suite_run.graded]
    failing = {failure.case for failure in certificate.failures}
    diagnosis = diagnose(evaluator, case_replies, failing, scope, progress)
    return replace(certificate, diagnosis=diagnosis, is_diagnosed=True)


def measured(
    evaluator: Evaluator,
    certificate: Certificate,
    case_input: CaseInput,
    max_gap: float | None,
    progress: Progress,
) -> Certificate:
    """Adds how far the evaluator is from the reference on the user's own data."""
    from ..diagnosis.gap import measure_gap

    diagnosis = certificate.diagnosis if certificate.is_diagnosed else None
    tolerance = certificate.scope.tolerance
    data = measure_gap(evaluator, case_input, diagnosis, tolerance, progress)
    gate = None
    if max_gap is not None:
        # Noise within the default tolerance is no gap, but a wide tolerance must not hide one.
        allowed = max_gap + 100 * min(tolerance, DEFAULT_TOLERANCE)
        gate = Gate(max_gap, is_met=data.gap is not None and abs(data.gap) <= allowed)
    return replace(certificate, data=data, gate=gate)
