"""The options that say what to judge and where the certificate goes, shared by the commands."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import refmap
from refmap.commands.options import choice, reading_options, together
from refmap.curves import INTERPOLATIONS
from refmap.files import write_whole
from refmap.formats import ReadOptions
from refmap.settings import COORDINATES, IOU_TYPES, PROTOCOLS
from refmap.terminal import printable

from ..cases.case import Question
from ..cases.from_data import question_of
from ..certification.certificate import Certificate
from ..documents import json_bytes
from ..grading.differences import DEFAULT_TOLERANCE
from ..reports.terminal import print_certificate
from ..suite import DEFAULT_SEED
from ..suite.scope import Scope, checked_scope

FELL_SHORT = 1
FILE = click.Path(dir_okay=False, path_type=Path)
SCOPE = ("iou_type", "coordinates", "interpolation", "without", "strict", "tolerance", "seed")
OUTPUTS = ("certificate", "junit", "html")
NOT_REPRODUCED = {*OUTPUTS, "as_json", "save_cases", "update_baseline"}

target_options = together(
    choice("--protocol", PROTOCOLS, "By default coco, or a known evaluator's own."),
    choice("--iou-type", IOU_TYPES, "What overlaps: boxes by default.", default="bbox"),
    choice("--coordinates", COORDINATES, "A declared variant: continuous has no extra pixel."),
    choice("--interpolation", INTERPOLATIONS, "A declared variant: how the curve is integrated."),
    click.option("--seed", default=DEFAULT_SEED, help="Of the generated cases.", show_default=True),
)
without_option = click.option(
    "--without",
    multiple=True,
    metavar="TAG,...",
    help="Leave out the cases with a feature (see `refmap suite list --tags`), or the metric AP.",
)
tolerance_option = click.option(
    "--tolerance", default=DEFAULT_TOLERANCE, show_default=True, help="The largest error allowed."
)
strict_option = click.option("--strict", is_flag=True, help="Count the convention tier too.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
output_options = together(
    json_option,
    click.option("--certificate", type=FILE, help="Write the certificate as JSON."),
    click.option("--junit", type=FILE, help="Write it as JUnit XML."),
    click.option("--html", type=FILE, help="Write it as one HTML page."),
)
data_options = together(
    click.option(
        "--data",
        nargs=2,
        type=click.Path(path_type=Path),
        metavar="GT DT",
        help="Also run on your own files, in any format that `refmap evaluate` reads.",
    ),
    click.option("--sigmas", metavar="S,...", help="With --data: one for each of its keypoints."),
    reading_options,
)


def scope_of(options: dict[str, Any], default_protocol: str = "coco") -> Scope:
    chosen = {name: options[name] for name in SCOPE if name in options}
    return checked_scope(options["protocol"] or default_protocol, **chosen)


def data_question(options: dict[str, Any], scope: Scope) -> Question | None:
    """The user's files, read and checked as `refmap evaluate` does, with the same warnings."""
    given = (name for name in ReadOptions.__optional_keys__ if options.get(name) is not None)
    reading = {name: options[name] for name in given}
    if not options["data"]:
        if reading or options["sigmas"]:
            raise click.UsageError("the options for reading files need --data GT DT")
        return None
    ground_truth, detections = options["data"]
    settings: dict[str, Any] = {"iou_type": scope.iou_type, "sigmas": options["sigmas"]}
    settings |= scope.variant
    # VOC XML is refused unless the protocol was named, or is a known evaluator's VOC.
    protocol = options["protocol"] if scope.protocol == "coco" else scope.protocol
    result = refmap.evaluate(ground_truth, detections, protocol, **settings, **reading)
    for warning in result.warnings:
        click.echo(f"refmap: warning: {printable(warning)}", err=True)
    sigmas = list(result.run.protocol.settings.sigmas or ()) if options["sigmas"] else None
    dataset = result.inputs.dataset
    return question_of(dataset, scope.protocol, scope.iou_type, sigmas=sigmas, **scope.variant)


def check_outputs(options: dict[str, Any], inputs: Iterable[Path | str | None]) -> None:
    """A slip of the hand must not replace an input, or one report with another."""
    taken = {Path(path).resolve() for path in inputs if path}
    for name in filter(options.get, OUTPUTS):
        path = options[name].resolve()
        if path in taken:
            raise click.UsageError(f"--{name} would overwrite {printable(options[name])}")
        taken.add(path)


def reproducing_command(context: click.Context) -> str:
    """The command as it was given, less the options that only write files."""
    names: list[str] = []
    level = context
    while level.parent:
        names.insert(0, level.info_name or "")
        level = level.parent
    words = ["refmap", *names]
    for parameter in sorted(context.command.params, key=lambda p: isinstance(p, click.Option)):
        name = parameter.name or ""
        is_given = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if is_given and name not in NOT_REPRODUCED:
            words += words_of(parameter, context.params[name])
    return shlex.join(words)


def words_of(parameter: click.Parameter, value: Any) -> list[str]:
    if not isinstance(parameter, click.Option):
        return [str(value)]
    if parameter.is_flag:
        return [parameter.opts[0]]
    words = []
    for each in value if parameter.multiple else [value]:
        words += [parameter.opts[0], *map(str, each if parameter.nargs > 1 else [each])]
    return words


def deliver(certificate: Certificate, options: dict[str, Any]) -> None:
    """Files come first, so that a closed pipe cannot leave an older verdict in them."""
    try:
        write_files(certificate, options)
    finally:
        if options["as_json"]:
            click.echo(json_bytes(certificate), nl=False)
        else:
            print_certificate(certificate)
    if not certificate.is_acceptable:
        click.get_current_context().exit(FELL_SHORT)


def write_files(certificate: Certificate, options: dict[str, Any]) -> None:
    if options["certificate"]:
        write_whole(options["certificate"], json_bytes(certificate))
    if options["junit"]:
        from ..reports.junit import junit_xml

        write_whole(options["junit"], junit_xml(certificate))
    if options["html"]:
        from ..reports.page import html_page

        write_whole(options["html"], html_page(certificate))
