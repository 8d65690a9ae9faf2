"""The options that bring in the user's own files."""

from pathlib import Path
from typing import Any

import click

from refmap.commands.options import reading_options, together
from refmap.formats import ReadOptions

from ..cases.case import CaseInput
from ..certification.measuring import users_data
from ..reports.printing import print_note
from ..suite.scope import Scope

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


def data_input(options: dict[str, Any], scope: Scope) -> CaseInput | None:
    """The user's files, read and checked as `refmap evaluate` does, with the same warnings."""
    given = (name for name in ReadOptions.__optional_keys__ if options.get(name) is not None)
    reading = {name: options[name] for name in given}
    if not options["data"]:
        if reading or options["sigmas"]:
            raise click.UsageError("the options for reading files need --data GT DT")
        return None
    ground_truth, detections = options["data"]
    case_input, warnings = users_data(
        ground_truth, detections, scope, options["protocol"], sigmas=options["sigmas"], **reading
    )
    for warning in warnings:
        print_note(f"warning: {warning}")
    return case_input
