"""Fills in the certificate from the graded cases."""

from collections.abc import Sequence

from refmap.version import VERSION

from .. import suite
from ..adapters.interface import Failed, Identity
from ..cases.case import box_count
from ..cases.rules import RULES
from ..cases.values import distance, family
from ..diagnosis.record import Diagnosis, Example, first_difference
from ..grading.grades import Graded, decides
from ..grading.untested import untested
from ..grading.verdict import headline, verdict_of
from ..suite.hashes import cases_hash, suite_hash
from ..suite.scope import Scope
from .certificate import CaseResult, Certificate, Failure, SuiteIdentity

EXAMPLES_SHOWN = 3
MOST_BOXES_SHOWN = 2000  # a certificate holds each example whole


def certificate_of(
    graded: Sequence[Graded], scope: Scope, evaluator: Identity, left_out: int, stopped: str | None
) -> Certificate:
    failed = [each for each in graded if each.outcome == "failed"]
    listed = [each for each in graded if each.outcome == "differs"]
    deciding = [each for each in graded if decides(each.case, scope)]
    missed = untested(graded, left_out)
    verdict, reason = verdict_of(graded, scope, missed, stopped)
    rules = {rule for each in deciding if each.compared for rule in each.case.rules}
    errors = [distance(e.expected, e.actual) for each in deciding for e in each.numbers]
    asked = None if scope.is_replay else cases_hash(each.case for each in graded)
    return Certificate(
        verdict=verdict,
        headline=headline(evaluator.name, verdict, reason, scope),
        scope=scope,
        evaluator=evaluator,
        refmap_version=VERSION,
        suite=SuiteIdentity(suite.VERSION, suite_hash(scope.protocol, scope.iou_type), asked),
        stopped=stopped,
        failures=[failure_of(each) for each in failed],
        conventions=[failure_of(each) for each in listed if each.case.tier == "convention"],
        robustness=[failure_of(each) for each in listed if each.case.tier == "robustness"],
        untested=missed,
        metrics=list(dict.fromkeys(family(e.metric) for each in deciding for e in each.compared)),
        rules_covered=[rule for rule in RULES if rule in rules],
        largest_error=max(errors, default=None),
        diagnosis=undiagnosed(len(failed)),
        examples=smallest_examples(failed + listed if scope.is_replay else failed),
        cases=[result_of(each) for each in graded],
    )


def undiagnosed(failing: int) -> Diagnosis:
    return Diagnosis(
        other_protocol=None,
        causes=[],
        other_causes=[],
        crashes=[],
        failing=failing,
        unexplained=failing,
        remainder=None,
        fresh_cases=0,
    )


def failure_of(graded: Graded) -> Failure:
    first, *others = graded.differences
    case, reply = graded.case, graded.reply
    crash = (reply.message, reply.stderr) if isinstance(reply, Failed) else ("", "")
    return Failure(case.name, case.tier, first.metric, first.expected, first.actual, others, *crash)


def result_of(graded: Graded) -> CaseResult:
    case = graded.case
    return CaseResult(case.name, case.tier, graded.outcome, case.title, case.rules, graded.reason)


def smallest_examples(failed: Sequence[Graded]) -> list[Example]:
    """Worked cases come first, since they can say why."""
    small = [each for each in failed if box_count(each.case.question) <= MOST_BOXES_SHOWN]
    ordered = sorted(small, key=lambda e: (not e.case.working, box_count(e.case.question)))
    return [first_difference(each) for each in ordered[:EXAMPLES_SHOWN]]
