"""refmap identify"""

from typing import Any

import click

from refmap.commands.options import choice, reading_options
from refmap.errors import InputError
from refmap.formats import Inputs, read, review
from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS, build_protocol, checked_settings
from refmap.settings import Settings
from refmap.terminal import printable

from ..identification.findings import identify
from ..identification.reported import parse_reported
from ..identification.trials import METRICS
from ..reports.identification import identification_lines
from ..reports.printing import print_json, print_lines, progress_line
from .output import json_option


@click.command()
@click.argument("ground_truth", metavar="GT")
@click.argument("detections", metavar="DT")
@click.option("--reported", required=True, help="With the digits printed, as 0.512 or 51.2%.")
@choice("--protocol", PROTOCOLS, "Try only this protocol.")
@choice("--metric", METRICS, "Try only this metric.")
@choice("--iou-type", IOU_TYPES, "What overlaps: boxes by default.", default="bbox")
@click.option("--iou", metavar="LIST", help="The IoU thresholds, if they are known.")
@json_option
@reading_options
def command(
    ground_truth: str,
    detections: str,
    reported: str,
    protocol: str | None,
    metric: str | None,
    iou_type: str,
    iou: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Find which protocols, settings, known evaluators or mistakes give a reported number.

    For when you have another team's files and number, but not their code. A fit means
    "consistent with", never "certified".
    """
    number = parse_reported(reported)
    names = [protocol] if protocol else PROTOCOLS
    chosen = [checked_settings(name, iou_type, iou_thresholds=iou) for name in names]
    inputs = read(ground_truth, detections, iou_type, reading)  # type: ignore[arg-type]
    protocols = those_that_apply(chosen, inputs)
    with progress_line() as progress:
        found = identify(
            inputs.dataset, protocols, number, [metric] if metric else METRICS, progress
        )
    if as_json:
        print_json(found)
    else:
        print_lines(identification_lines(found))


def those_that_apply(chosen: list[Settings], inputs: Inputs) -> list[Settings]:
    """Warns as evaluate does. Raises the first refusal if every protocol refuses the data."""
    accepted: list[Settings] = []
    refusals = []
    for settings in chosen:
        try:
            warnings = review(inputs, build_protocol(settings).settings)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        if not accepted:
            for warning in warnings:
                click.echo(f"warning: {printable(warning)}", err=True)
        accepted.append(settings)
    if not accepted:
        raise refusals[0]
    return accepted
