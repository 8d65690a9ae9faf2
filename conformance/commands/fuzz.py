"""refmap fuzz"""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from hypothesis.configuration import set_hypothesis_home_dir
from msgspec import to_builtins

from refmap.terminal import printable
from refmap.version import VERSION

from ..adapters import open_evaluator
from ..cases.saved import save_case
from ..certification.judging import widened
from ..documents import json_bytes
from ..fuzzing import Finding, Findings, fuzz
from ..grading.verdict import failure_of
from ..reports.progress import progress_line
from ..reports.text import failure_lines, indented, question_lines
from ..suite.hashes import fingerprint
from ..suite.scope import Scope
from ..wording import counted
from . import options as shared
from .evaluator_options import evaluator_options, evaluator_spec, positive


@click.command()
@click.argument("evaluator", required=False)
@click.option(
    "--seconds", default=30.0, callback=positive, show_default=True, help="How long to search."
)
@shared.target_options
@shared.strict_option
@shared.without_option
@shared.tolerance_option
@click.option(
    "--save-cases",
    type=click.Path(file_okay=False, path_type=Path),
    default="fuzz-cases",
    show_default=True,
    help="Save each disagreement here.",
)
@shared.json_option
@evaluator_options
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Search for a disagreement with an evaluator, and shrink it.

    EVALUATOR is as for certify. Each distinct disagreement is saved as a case that
    `refmap certify --case` replays.

    The exit status is 1 if there is one, or if the evaluator declined part of the protocol.
    """
    spec = evaluator_spec(**options)
    scope = shared.scope_of(options, spec.default_protocol)
    folder = options["save_cases"]

    def save(finding: Finding) -> None:
        path = path_of(finding, folder)
        title = f"Found by refmap fuzz with the seed {scope.seed}"
        save_case(replace(finding.graded.case, name=f"fuzz/{path.stem}", title=title), path)

    with open_evaluator(spec) as evaluator, TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)  # or it leaves caches in the working directory
        context.call_on_close(lambda: set_hypothesis_home_dir(None))
        scope = widened(scope, evaluator)
        with progress_line() as progress:
            findings = fuzz(evaluator, scope, options["seconds"], save, progress)

    if options["as_json"]:
        click.echo(json_bytes(document(findings, spec.name, scope, folder)), nl=False)
    else:
        replay = ["refmap", "certify", *spec.arguments()]
        for line in report_lines(findings, scope, folder, replay):
            click.echo(printable(line))
    if findings.distinct or findings.declined or not findings.outcomes["passed"]:
        context.exit(shared.FELL_SHORT)


def path_of(finding: Finding, folder: Path) -> Path:
    """Named by its content, so that no earlier finding is overwritten."""
    case = finding.graded.case
    return folder / f"{case.question['protocol']}-{fingerprint(case)}.json"


def document(findings: Findings, name: str, scope: Scope, folder: Path) -> dict[str, Any]:
    return {
        "format_version": 1,
        "refmap": VERSION,
        "evaluator": name,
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


def report_lines(
    findings: Findings, scope: Scope, folder: Path, replay: list[str]
) -> Iterator[str]:
    for number, finding in enumerate(findings.distinct, start=1):
        first, *rest = failure_lines(failure_of(finding.graded))
        yield f"{number}. {first}"
        command = shlex.join([*replay, "--case", str(path_of(finding, folder))])
        lines = [*rest, *question_lines(finding.graded.case.question), *notes(finding)]
        yield from indented([*lines, f"Replay: {command}", ""], depth=3)

    outcomes = findings.outcomes
    found = counted(len(findings.distinct), "distinct disagreement")
    yield (
        f"{found if findings.distinct else 'No disagreement'} on {scope.target}, "
        f"in {counted(outcomes.total(), 'case')} from the seed {scope.seed}."
    )
    if findings.distinct:
        yield "One fault can show in several ways. `refmap certify` names the causes."
    elif not outcomes["passed"]:
        yield "The evaluator answered none of them, so nothing was compared."
    for reason, times in findings.declined.most_common(3):
        yield f"It declined {times:,}: {reason or 'no reason given'}"
    if findings.declined:
        yield "To leave a feature out on purpose, name it with --without."
    if skipped := outcomes["refused"] + outcomes["untested"]:
        yield f"It gave no answer to {skipped:,} with unusual input or other settings."


def notes(finding: Finding) -> Iterator[str]:
    if finding.graded.case.tier == "convention":
        yield "The case has a convention, on which correct evaluators may differ."
    if finding.needs:
        yield f"It fails {', and '.join(finding.needs)}."
    if not finding.is_smallest:
        yield "Time ran out before it was fully shrunk."
    if not finding.is_repeatable:
        yield "It passes in a fresh process: the evaluator keeps state, or depends on chance."
