"""What `refmap fuzz` prints."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from refmap.plain_text import counted
from refmap.version import VERSION

from ..certification.recording import failure_of
from ..fuzzing import Disagreement, Findings
from ..suite.hashes import fingerprint
from ..suite.scope import Scope
from .text import failure_lines, indented, input_lines


def path_of(finding: Disagreement, folder: Path) -> Path:
    """Named by its content, so that no earlier finding is overwritten."""
    case = finding.graded.case
    return folder / f"{case.question['protocol']}-{fingerprint(case)}.json"


def fuzzing_document(findings: Findings, name: str, scope: Scope, folder: Path) -> dict[str, Any]:
    return {
        "format_version": 1,
        "refmap": VERSION,
        "evaluator": name,
        "connection": findings.connection,
        "scope": scope,
        "cases": findings.outcomes.total(),
        "outcomes": dict(findings.outcomes),
        "disagreements": [
            to_builtins(failure_of(finding.graded))
            | {
                "case": str(path_of(finding, folder)),
                "needs": finding.needs,
                "is_smallest": finding.is_smallest,
                "is_repeatable": finding.is_repeatable,
                "question": finding.graded.case.question,
            }
            for finding in findings.distinct
        ],
    }


def fuzzing_lines(
    findings: Findings, scope: Scope, folder: Path, replay: list[str]
) -> Iterator[str]:
    if findings.connection:
        yield from (findings.connection, "")
    for number, finding in enumerate(findings.distinct, start=1):
        first, *rest = failure_lines(failure_of(finding.graded))
        yield f"{number}. {first}"
        command = shlex.join([*replay, "--case", str(path_of(finding, folder))])
        lines = [*rest, *input_lines(finding.graded.case.question), *notes(finding)]
        yield from indented([*lines, f"Replay: {command}", ""], depth=3)

    outcomes = findings.outcomes
    found = counted(len(findings.distinct), "distinct disagreement")
    yield (
        f"{found if findings.distinct else 'No disagreement'} on {scope.target}, "
        f"in {counted(outcomes.total(), 'case')} from the seed {scope.seed}."
    )
    if findings.distinct:
        yield "One fault can show in several ways. `refmap certify` names the causes."
    elif not findings.has_a_number:
        yield "The evaluator answered none of them, so nothing was compared."
    for reason, times in findings.declined.most_common(3):
        yield f"It declined {times:,}: {reason or 'no reason given'}"
    if findings.declined:
        yield "To leave a feature out on purpose, name it with --without."
    if skipped := outcomes["refused"] + outcomes["untested"]:
        yield f"It gave no answer to {skipped:,} with unusual input or other settings."


def notes(finding: Disagreement) -> Iterator[str]:
    if "calls" in (case := finding.graded.case).question:
        yield from (
            case.title or "These calls change its answer:",
            *indented(case.working.splitlines()),
        )
    if finding.graded.case.tier == "convention":
        yield "The case has a convention, on which correct evaluators may differ."
    if finding.needs:
        yield f"It fails {', and '.join(finding.needs)}."
    if not finding.is_smallest:
        yield "Time ran out before it was fully shrunk."
    if not finding.is_repeatable:
        yield "It passes in a fresh process: the evaluator keeps state, or depends on chance."
