"""refmap identify"""

from typing import Any

import click

from refmap.commands.options import choice, reading_options
from refmap.geometry import IOU_TYPES
from refmap.protocols import DEFAULT_PROTOCOL, PROTOCOLS, checked_settings
from refmap.terminal import printable

from ..identification.reported import parse_reported
from ..identification.running import identified
from ..reports.identification import identification_lines
from ..reports.printing import print_json, print_lines, progress_line
from .output import FELL_SHORT, json_option


@click.command()
@click.argument("ground_truth", metavar="GT")
@click.argument("detections", metavar="DT")
@click.option(
    "--reported",
    required=True,
    multiple=True,
    metavar="[NAME=]NUMBER",
    help="With the digits printed, as 0.512, 51.2% or mAP50=0.658. Repeat it for each number.",
)
@choice("--protocol", PROTOCOLS, "Try only this protocol.")
@click.option("--metric", metavar="NAME", help="The metric of a number that has no name.")
@choice("--iou-type", IOU_TYPES, "What overlaps: boxes by default, and obb under dota.")
@click.option("--iou", metavar="LIST", help="The IoU thresholds, if they are known.")
@click.option("--sigmas", metavar="S,...", help="For keypoints other than COCO's: one for each.")
@click.option("--verbose", is_flag=True, help="Try and list every way, and what the data hides.")
@json_option
@reading_options
def command(
    ground_truth: str,
    detections: str,
    reported: tuple[str, ...],
    protocol: str | None,
    metric: str | None,
    iou_type: str | None,
    iou: str | None,
    sigmas: str | None,
    verbose: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Find why somebody's number is not the official one: which framework, setting or mistake.

    For when you have their files and numbers, but not their code. A way must fit every number
    given. A fit means "consistent with", never "certified". Exits 1 if nothing fits.
    """
    iou_type = checked_settings(protocol or DEFAULT_PROTOCOL, iou_type).iou_type
    numbers = parse_reported(reported, metric, iou_type)
    with progress_line() as progress:
        found = identified(
            ground_truth,
            detections,
            numbers,
            protocol=protocol,
            iou_type=iou_type,
            iou_thresholds=iou,
            sigmas=sigmas,
            reading=reading,  # type: ignore[arg-type]
            is_thorough=verbose,
            progress=progress,
        )
    for warning in found.warnings:
        click.echo(f"warning: {printable(warning)}", err=True)
    if as_json:
        print_json(found)
    else:
        print_lines(identification_lines(found, verbose))
    if not found.fits:
        click.get_current_context().exit(FELL_SHORT)
