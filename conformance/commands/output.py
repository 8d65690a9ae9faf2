"""Where a certificate goes: the options that say so, and the writing of it."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from refmap.commands.options import together
from refmap.writing import refuse_to_overwrite, write_whole

from ..certification.certificate import Certificate
from ..documents import json_bytes
from ..reports.junit import Timing, junit_xml
from ..reports.printing import print_json, print_note
from ..reports.terminal import print_certificate

FELL_SHORT = 1
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUTS = ("certificate", "junit", "html", "patch")
NOT_REPRODUCED = {*OUTPUTS, "as_json", "verbose", "save_cases", "update_baseline"}
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")

output_options = together(
    click.option(
        "-v",
        "--verbose",
        is_flag=True,
        help="Print every cause's example and rules, and all that was and was not tested.",
    ),
    json_option,
    click.option("--certificate", type=FILE, help="Write the certificate as JSON."),
    click.option("--junit", type=FILE, help="Write it as JUnit XML."),
    click.option("--html", type=FILE, help="Write it as one HTML page."),
)


def check_outputs(options: dict[str, Any], inputs: list[Path | str]) -> None:
    """A typing mistake must not replace an input, or one report with another."""
    for name in filter(options.get, OUTPUTS):
        others = [value for key, value in options.items() if key != name]
        refuse_to_overwrite(options[name], [*inputs, *others])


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


def deliver(
    certificate: Certificate, options: dict[str, Any], timing: Timing, notes: Iterable[str] = ()
) -> None:
    """Files come first, so that a closed pipe cannot leave an older verdict in them."""
    try:
        write_files(certificate, options, timing)
    finally:
        if options["as_json"]:
            print_json(certificate)
        else:
            print_certificate(certificate, is_verbose=options["verbose"])
        for note in notes:
            print_note(note)
    if not certificate.is_acceptable:
        click.get_current_context().exit(FELL_SHORT)


def write_files(certificate: Certificate, options: dict[str, Any], timing: Timing) -> None:
    if options["certificate"]:
        write_whole(options["certificate"], json_bytes(certificate))
    if options["junit"]:
        write_whole(options["junit"], junit_xml(certificate, timing))
    if options["html"]:
        from ..reports.page import html_page

        write_whole(options["html"], html_page(certificate))
