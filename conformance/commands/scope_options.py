"""The options that say what to test, shared by the commands."""

from typing import Any

import click

from refmap.commands.options import choice, together
from refmap.engine.curves import INTERPOLATIONS
from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS
from refmap.settings import COORDINATES

from ..suite import DEFAULT_SEED
from ..suite.scope import DEFAULT_TOLERANCE, Scope, checked_scope

SCOPE = ("iou_type", "coordinates", "interpolation", "without", "strict", "tolerance", "seed")

target_options = together(
    choice("--protocol", PROTOCOLS, "By default coco, or a known evaluator's own."),
    choice("--iou-type", IOU_TYPES, "What overlaps: boxes by default, and obb under dota."),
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


def scope_of(options: dict[str, Any], default_protocol: str = "coco") -> Scope:
    chosen = {name: options[name] for name in SCOPE if name in options}
    return checked_scope(options["protocol"] or default_protocol, **chosen)
