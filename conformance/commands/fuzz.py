"""refmap fuzz"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from hypothesis.configuration import set_hypothesis_home_dir

from refmap.terminal import printable

from ..adapters import open_evaluator
from ..cases.saved import save_case
from ..documents import json_bytes
from ..fuzzing import Finding, fuzz
from ..grading.outcomes import widened
from ..reports.fuzzing import document, path_of, report_lines
from ..reports.progress import progress_line
from .evaluator_options import evaluator_options, evaluator_spec, positive
from .output import FELL_SHORT, json_option
from .scope_options import scope_of, strict_option, target_options, tolerance_option, without_option


@click.command()
@click.argument("evaluator", required=False)
@click.option(
    "--seconds", default=30.0, callback=positive, show_default=True, help="How long to search."
)
@target_options
@strict_option
@without_option
@tolerance_option
@click.option(
    "--save-cases",
    type=click.Path(file_okay=False, path_type=Path),
    default="fuzz-cases",
    show_default=True,
    help="Save each disagreement here.",
)
@json_option
@evaluator_options
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Search for a disagreement with an evaluator, and shrink it.

    EVALUATOR is as for certify. Each distinct disagreement is saved as a case that
    `refmap certify --case` replays.

    The exit status is 1 if there is one, or if the evaluator declined part of the protocol.
    """
    spec = evaluator_spec(**options)
    scope = scope_of(options, spec.default_protocol)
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
        context.exit(FELL_SHORT)
