"""Whether edits really mend the evaluator."""

from collections.abc import Sequence

from ..adapters.interface import Evaluator
from ..cases.case import Case
from ..certification.certificate import Certificate
from ..certification.running import run_suite
from ..grading.grades import Graded
from ..progress import Progress
from ..suite.generated import random_case
from ..suite.selection import Selection, under_variant
from .source import Edit
from .trials import with_edits

FRESH_CASES = 60


def unmended(
    evaluator: Evaluator,
    edits: Sequence[Edit],
    graded: Sequence[Graded],
    before: Certificate,
    progress: Progress,
) -> list[Case]:
    """The cases, of the suite and fresh ones, that fail in a new process or are newly declined."""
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
        with_edits(evaluator, edits),
        Selection(scope, cases),
        lambda text: progress(f"verifying the edit, {text}"),
    )
    passed = {each.case.name for each in after.graded if each.outcome in ("passed", "differs")}
    if {*after.certificate.metrics} != {*before.metrics}:  # to drop a wrong metric mends nothing
        passed.clear()
    must_pass = [
        each.case
        for each in graded
        if each.outcome == "failed" or (each.outcome, each.case.tier) == ("passed", "required")
    ]
    failed = [each.case for each in after.graded if each.outcome == "failed"]
    return failed + [case for case in must_pass if case.name not in passed]
