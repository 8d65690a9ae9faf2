"""Whether edits really mend the evaluator."""

from collections.abc import Sequence

from ..adapters.interface import Evaluator
from ..certification.certificate import Certificate
from ..certification.running import run_suite
from ..grading.grades import Graded
from ..progress import Progress
from ..suite.generated import random_case
from ..suite.selection import Selection, under_variant
from .source import Edit
from .trials import Edited

FRESH_CASES = 60


def is_verified(
    evaluator: Evaluator,
    edits: Sequence[Edit],
    graded: Sequence[Graded],
    before: Certificate,
    progress: Progress,
) -> bool:
    """In a new process, no case of the suite fails or is newly declined, and no fresh one fails."""
    scope = before.scope
    seeds = range(scope.seed + 1, scope.seed + 1 + FRESH_CASES)
    fresh = [
        under_variant(random_case(scope.protocol, scope.iou_type, seed), scope.variant)
        for seed in seeds
    ]
    # The run makes the state cases itself.
    cases = [*fresh, *(each.case for each in graded if "calls" not in each.case.question)]
    evaluator.restart()
    after = run_suite(
        Edited(evaluator, edits),
        Selection(scope, cases),
        lambda text: progress(f"verifying the edit, {text}"),
    )
    passed = {each.case.name for each in after.graded if each.outcome in ("passed", "differs")}
    owed = {
        each.case.name
        for each in graded
        if each.outcome == "failed" or (each.outcome, each.case.tier) == ("passed", "required")
    }
    return (
        not after.certificate.failures
        and owed <= passed
        and after.certificate.metrics == before.metrics
    )
