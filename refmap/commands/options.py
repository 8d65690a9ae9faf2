"""Options that commands share. Each value can go to refmap.evaluate under its own name."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..engine.curves import INTERPOLATIONS
from ..formats.options import ANGLES, CONFIDENCE_COLUMNS, IMAGES_BY, LAYOUTS
from ..geometry import IOU_TYPES
from ..protocols import PROTOCOLS
from ..settings import COORDINATES, DETECTION_AREAS

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for each in reversed(options):
            command = each(command)
        return command

    return decorate


def choice(name: str, values: Any, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(
        name, type=click.Choice(list(values), case_sensitive=False), help=help, **settings
    )


setting_options = together(
    choice("--protocol", PROTOCOLS, "coco if not named. The files of the others need one named."),
    choice("--iou-type", IOU_TYPES, "What overlaps: boxes by default, and obb under dota."),
    click.option(
        "--iou",
        "iou_thresholds",
        metavar="LIST",
        help="IoU thresholds, as 0.5, 0.5,0.75 or 0.5:0.05:0.95.",
    ),
    click.option(
        "--max-detections", metavar="LIST", help="Caps for each image and class, as 1,10,300."
    ),
    choice("--interpolation", INTERPOLATIONS, "How the curve is integrated."),
    choice("--coordinates", COORDINATES, "continuous leaves out VOC's extra pixel."),
    click.option("--size-ranges", metavar="LIST", help="Areas, as tiny=0:256,big=256:1e10."),
    click.option("--sigmas", metavar="LIST", help="One for each keypoint."),
    choice(
        "--detection-area",
        DETECTION_AREAS,
        "For a mask that has a box: mask counts its pixels, as detectron2 does.",
    ),
)

reading_options = together(
    click.option(
        "--gt-layout",
        metavar="LAYOUT",
        help=f"What a ground-truth box's four numbers are: {', '.join(LAYOUTS)}.",
    ),
    click.option("--dt-layout", metavar="LAYOUT", help="The same for detections."),
    choice("--confidence", CONFIDENCE_COLUMNS, "In text rows: before the box, or after it."),
    click.option("--angles", metavar="KIND", help=f"Of oriented boxes: {', '.join(ANGLES)}."),
    click.option(
        "--class-names",
        metavar="FILE|LIST",
        help="Names for class numbers from 0: data.yaml, one name a line, or cat,dog.",
    ),
    click.option("--class-offset", type=int, help="Taken from the detections' class numbers."),
    click.option(
        "--class-map",
        metavar="MAP",
        help="What the detections' classes mean: coco80-to-91, coco91-to-80, or 0=cat,1=dog.",
    ),
    click.option(
        "--class-agnostic",
        is_flag=True,
        default=None,
        help="Score as one class, as pycocotools does with useCats=0.",
    ),
    click.option(
        "--image-sizes",
        metavar="PATH|WxH",
        help="For normalised boxes: the images' folder, a JSON file of sizes, or 640x480.",
    ),
    click.option("--image-set", metavar="FILE", help="Score the images named, one a line."),
    click.option("--image-labels", metavar="FILE", help="Open Images' verified labels, as CSV."),
    click.option("--hierarchy", metavar="FILE", help="Open Images' classes, to expand GT by."),
    choice("--images-by", IMAGES_BY, "What the detections call their images by."),
    click.option(
        "--ignore-unknown",
        metavar="LIST",
        help="Leave out records that the ground truth does not list: classes, images or both.",
    ),
    click.option("--classes", metavar="LIST", help="Score only these, by name or id."),
    click.option("--images", metavar="LIST", help="Score only these, by name or id."),
    click.option(
        "--as-given",
        is_flag=True,
        default=None,
        help="Score the files as read, though the data suggests another reading.",
    ),
)
