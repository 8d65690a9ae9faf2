"""From graded cases to a verdict, and the line that states it."""

from collections.abc import Sequence
from typing import Literal

from refmap.plain_text import counted

from ..cases.features import CUSTOM_SETTINGS
from ..suite.scope import DEFAULT_TOLERANCE, WIDEST_TOLERANCE, Scope
from .grades import Graded, decides
from .untested import Untested

Verdict = Literal["conforms", "partial", "deviates"]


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
    declined = sum(len(group.cases) for group in missed.declined)
    checks = {
        f"it declines {counted(declined, 'case')}": declined > 0,
        "it never returns AP": missed.lacks_ap(scope),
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
