"""From graded cases to a verdict, and the certificate that records it."""

from collections.abc import Sequence

from refmap.version import VERSION

from .. import suite
from ..adapters.interface import Failed, Identity
from ..cases.case import box_count
from ..cases.features import CUSTOM_SETTINGS
from ..cases.rules import RULES
from ..certification.certificate import (
    CaseResult,
    Certificate,
    Failure,
    SuiteIdentity,
    Untested,
    Verdict,
)
from ..diagnosis.record import Diagnosis, Example
from ..suite.hashes import cases_hash
from ..suite.scope import Scope
from ..wording import counted
from .differences import DEFAULT_TOLERANCE, WIDEST_TOLERANCE, distance, family
from .outcomes import Graded, decides
from .untested import untested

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
        suite=SuiteIdentity(suite.VERSION, suite.CONTENT_HASH, asked),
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


def verdict_of(
    graded: Sequence[Graded], scope: Scope, missed: Untested, stopped: str | None
) -> tuple[Verdict, str]:
    """The verdict, and the reason for it."""
    failed = sum(each.outcome == "failed" for each in graded)
    if stopped:
        return "deviates", stopped
    if scope.is_replay:
        passed = sum(each.outcome == "passed" for each in graded)
        reason = f"passes {passed} of {counted(len(graded), 'replayed case')}"
        return "deviates" if failed else "partial", reason
    if failed:
        return "deviates", f"it fails {counted(failed, 'case')}"
    if shortfalls := shortfalls_of(graded, scope, missed):
        return "partial", ", and ".join(shortfalls)
    passed = sum(each.outcome == "passed" and decides(each.case, scope) for each in graded)
    return "conforms", f"it passes {counted(passed, 'case')}"


def shortfalls_of(graded: Sequence[Graded], scope: Scope, missed: Untested) -> list[str]:
    """Why an evaluator that got nothing wrong has still not shown that it conforms."""
    answered = (each.case for each in graded if each.numbers and each.case.tier == "required")
    if not any(CUSTOM_SETTINGS.isdisjoint(case.features) for case in answered):
        return ["it gives no number on any required case under the protocol's own settings"]
    declined = sum(len(gap.cases) for gap in missed.declined)
    checks = {
        f"it declines {counted(declined, 'case')}": declined > 0,
        "it never returns AP": "AP" in missed.metrics and "AP" not in scope.without,
        "it gives too few digits to tell right from wrong": scope.tolerance > WIDEST_TOLERANCE,
    }
    return [words for words, holds in checks.items() if holds]


def headline(name: str, verdict: Verdict, reason: str, scope: Scope) -> str:
    terms = {
        "strict": scope.strict and not scope.is_replay,
        f"without {', '.join(scope.without)}": bool(scope.without),
        f"tolerance {scope.tolerance:g}": scope.tolerance != DEFAULT_TOLERANCE,
    }
    stated = "; ".join(words for words, holds in terms.items() if holds)
    target = scope.target + (f" ({stated})" if stated else "")
    if scope.is_replay:
        return f"{name} {reason} under {target}. This is no verdict on the whole suite."
    relation = {
        "conforms": "conforms to",
        "partial": "gets the verdict partial on",
        "deviates": "deviates from",
    }
    return f"{name} {relation[verdict]} {target}: {reason}."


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
    return [example_of(each) for each in ordered[:EXAMPLES_SHOWN]]


def example_of(graded: Graded) -> Example:
    case, first = graded.case, graded.differences[0]
    expected = None if isinstance(first.expected, str) else first.expected
    return Example(case.name, case.question, first.metric, expected, first.actual, case.working)
