"""refmap fuzz"""

from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import click
from hypothesis.configuration import set_hypothesis_home_dir

from ..adapters import open_evaluator
from ..cases.saved import save_case
from ..fuzzing import Disagreement, fuzz
from ..grading.grades import widened
from ..reports.fuzzing import fuzzing_document, fuzzing_lines, path_of
from ..reports.printing import print_json, print_lines, progress_line
from .evaluator_options import evaluator_options, evaluator_spec, positive
from .output import FELL_SHORT, FOLDER, json_option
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
    type=FOLDER,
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

    def save(finding: Disagreement) -> None:
        path = path_of(finding, folder)
        title = f"Found by refmap fuzz with the seed {scope.seed}"
        save_case(replace(finding.graded.case, name=f"fuzz/{path.stem}", title=title), path)

    with open_evaluator(spec, scope) as evaluator, TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)  # or it leaves caches in the working directory
        context.call_on_close(lambda: set_hypothesis_home_dir(None))
        scope = widened(scope, evaluator)
        with progress_line() as progress:
            findings = fuzz(evaluator, scope, options["seconds"], save, progress)

    if options["as_json"]:
        print_json(fuzzing_document(findings, spec.name, scope, folder))
    else:
        replay = ["refmap", "certify", *spec.arguments()]
        print_lines(fuzzing_lines(findings, scope, folder, replay))
    if findings.distinct or findings.declined or not findings.has_a_number:
        context.exit(FELL_SHORT)
