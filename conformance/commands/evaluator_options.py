"""The options that say how to run an evaluator, shared by the commands that run one."""

import math
from dataclasses import fields
from typing import Any

import click

from refmap.commands.options import together

from ..adapters.script.plan import VIEWS
from ..adapters.spec import DEFAULT_TIMEOUT, EvaluatorSpec, ScriptOptions


def positive(context: click.Context, parameter: click.Parameter, value: float) -> float:
    if not 0 < value < math.inf:
        raise click.BadParameter("must be a number above 0")
    return value


# A command takes these as **options, and hands those to `evaluator_spec`.
evaluator_options = together(
    click.option("--python", metavar="EXE", help="The Python of the evaluator's environment."),
    click.option(
        "--timeout",
        default=DEFAULT_TIMEOUT,
        callback=positive,
        metavar="S",
        show_default=True,
        help="Seconds allowed for one case, start-up aside.",
    ),
    click.option(
        "--command",
        metavar="CMD",
        help="In place of EVALUATOR: a program that speaks JSON lines, or a script to run once a "
        "case, as in 'CMD {gt} {dt} {out}'.",
    ),
    click.option(
        "--view",
        default=ScriptOptions.view,
        metavar="GT[,DT]",
        show_default=True,
        help=f"Script: the format of its input: {', '.join(VIEWS)}.",
    ),
    click.option(
        "--place",
        multiple=True,
        metavar="NAME=PATH",
        help="Script: a fixed place in its working directory, as in gt=input/ground-truth.",
    ),
    click.option(
        "--copy",
        multiple=True,
        metavar="PATH",
        help="Script: a file or folder to copy into its working directory.",
    ),
    click.option(
        "--integers",
        type=click.Choice(["gt", "both"]),
        help="Script: decline cases with fractional coordinates in the ground truth, or anywhere.",
    ),
    click.option(
        "--pattern",
        metavar="REGEX",
        help="Script: capture AP from what it prints, as in 'mAP = (.*)%'.",
    ),
    click.option(
        "--scale",
        default=ScriptOptions.scale,
        callback=positive,
        metavar="N",
        help="Script: what it gives for a perfect AP, such as 100.",
    ),
    click.option(
        "--digits",
        type=click.IntRange(0, 17),
        metavar="N",
        help="Script: the decimals that it rounds to. The tolerance follows.",
    ),
    click.option(
        "--undefined", type=float, metavar="N", help="Script: its mark for undefined, such as -1."
    ),
    click.option(
        "--decline-code",
        type=click.IntRange(1, 255),
        default=ScriptOptions.decline_code,
        metavar="N",
        show_default=True,
        help="Script: the exit status with which it declines a case.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, 64),
        metavar="N",
        help="Script: how many cases certify may run at once. By default, one a core, up to 8.",
    ),
)


def evaluator_spec(evaluator: str | None, **options: Any) -> EvaluatorSpec:
    """From the EVALUATOR argument and the options above. Any others are passed over."""
    if bool(evaluator) == bool(options["command"]):
        raise click.UsageError("give either EVALUATOR or --command")
    script = ScriptOptions(**{field.name: options[field.name] for field in fields(ScriptOptions)})
    return EvaluatorSpec(
        evaluator, options["command"], options["python"], options["timeout"], script
    )
