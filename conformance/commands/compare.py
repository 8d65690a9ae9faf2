"""refmap compare"""

from itertools import chain
from typing import Any

import click

from ..adapters import EvaluatorSpec, open_evaluator
from ..cases.case import reference_case
from ..grading.comparison import DATA, compare
from ..reports.comparison import comparison_lines
from ..reports.printing import print_json, print_lines, progress_line
from ..state.comparing import made_comparable
from ..suite.selection import suite_selection
from .data_options import data_input, data_options
from .evaluator_options import evaluator_options, evaluator_spec
from .output import FELL_SHORT, json_option
from .scope_options import scope_of, target_options, tolerance_option, without_option


@click.command()
@click.argument("evaluators", nargs=-1, metavar="OLD [NEW]")
@click.option(
    "--python",
    "pythons",
    multiple=True,
    metavar="EXE",
    help="The Python of both environments or, given twice, of the old and the new.",
)
@click.option(
    "--command",
    "commands",
    multiple=True,
    metavar="CMD",
    help="In place of NEW or, given twice, of OLD and NEW.",
)
@target_options
@without_option
@tolerance_option
@json_option
@evaluator_options
@data_options
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Show which answers differ between two evaluators, and which way they moved.

    OLD and NEW are each an EVALUATOR, as for certify. For one evaluator in two environments, name
    it once and give --python twice.

    The exit status is 1 if any answer changed.
    """
    old_spec, new_spec = specs_of(options)
    scope = scope_of(options, (old_spec if old_spec.known else new_spec).default_protocol)
    with open_evaluator(old_spec, scope) as old, open_evaluator(new_spec, scope) as new:
        cases = suite_selection(scope)
        case_input = data_input(options, scope)
        data = [reference_case(DATA, case_input)] if case_input else []
        with progress_line() as progress:
            (first, second), of_state = made_comparable([old, new], scope)
            comparison = compare(first, second, chain(cases, of_state, data), scope, progress)
    if options["as_json"]:
        print_json(comparison)
    else:
        print_lines(comparison_lines(comparison))
    if comparison.changes:
        context.exit(FELL_SHORT)


# The shared options take one of each, where this command takes two.
command.params = [each for each in command.params if each.name not in ("python", "command")]


def specs_of(options: dict[str, Any]) -> list[EvaluatorSpec]:
    targets, commands, pythons = options["evaluators"], options["commands"], options["pythons"]
    if len(targets) == 1 and len(pythons) == 2 and not commands:
        targets *= 2
    if len(targets) + len(commands) != 2 or len(pythons) > len(targets):
        raise click.UsageError(
            "give two evaluators (EVALUATOR or --command), or one EVALUATOR and --python twice"
        )
    if len(pythons) < len(targets):
        pythons = (pythons or (None,)) * len(targets)
    scripts = [
        evaluator_spec(None, **options | {"command": each, "python": None}) for each in commands
    ]
    functions = [
        EvaluatorSpec(target, python=python, timeout=options["timeout"])
        for target, python in zip(targets, pythons, strict=True)
    ]
    return functions + scripts
