"""What the columns of a spreadsheet hold, by their names."""

import re
from collections.abc import Sequence

from ....errors import InputError
from ...options import Side

# Without letter case or punctuation. "image" and "class" may hold ids or names.
SPELLINGS = {
    "image_id": "imageid imgid",
    "image": "image img frame",
    "image_name": "filename file imagename imagefile imagefilename imagepath imgpath filepath path",
    "class_id": "classid categoryid labelid classindex cls",
    "class": "class category label",
    "class_name": "classname categoryname labelname name",
    "score": "score confidence conf probability prob",
    "x": "x bboxx",
    "y": "y bboxy",
    "xmin": "xmin x1 left xtl minx",
    "ymin": "ymin y1 top ytl miny",
    "xmax": "xmax x2 right xbr maxx",
    "ymax": "ymax y2 bottom ybr maxy",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "width": "w width bboxw bboxwidth",
    "height": "h height bboxh bboxheight",
    "box": "bbox box",
    "image_width": "imagewidth imgwidth",
    "image_height": "imageheight imgheight",
    "area": "area",
    "iscrowd": "iscrowd crowd",
    "difficult": "difficult",
}
ROLES = {spelling: role for role, spellings in SPELLINGS.items() for spelling in spellings.split()}
IMAGE_ROLES = ("image_id", "image", "image_name")
CLASS_ROLES = ("class_id", "class", "class_name")
BOXES = {  # None: x and y may be the corner or the centre
    ("xmin", "ymin", "xmax", "ymax"): "xyxy",
    ("xmin", "ymin", "width", "height"): "xywh",
    ("cx", "cy", "width", "height"): "cxcywh",
    ("x", "y", "width", "height"): None,
    ("box",): None,
}
NEEDED = (
    "a header that names an image, a class and a box, as in "
    "image,class,score,xmin,ymin,xmax,ymax (ground truth needs no score)"
)


def role_of(name: object) -> str | None:
    return ROLES.get(re.sub(r"[\W_]|\((px|pixels)\)", "", str(name).lower()))


def box_roles(roles: Sequence[str | None]) -> tuple[str, ...]:
    return next((names for names in BOXES if set(names) <= set(roles)), ())


def is_header(names: Sequence[object]) -> bool:
    roles = list(map(role_of, names))
    has_keys = all(set(each) & set(roles) for each in (IMAGE_ROLES, CLASS_ROLES))
    return has_keys and bool(box_roles(roles))


def positions_of(names: Sequence[object], side: Side, source: str) -> dict[str, int]:
    """The column of each role that is read."""
    positions: dict[str, int] = {}
    for at, role in enumerate(map(role_of, names)):
        if role and positions.setdefault(role, at) != at:
            raise InputError(
                f"{source}: the columns {names[positions[role]]!r} and {names[at]!r} mean the "
                "same: rename the one that is not to be read"
            )
    box = box_roles(list(positions))
    if "xmax" in box and {"width", "height"} <= positions.keys():
        # Beside corners, these are the image's, or else repeat the box's: see stated_sizes.
        positions.setdefault("image_width", positions["width"])
        positions.setdefault("image_height", positions["height"])
    if side.is_detections and "score" not in positions:
        raise InputError(
            f"{source} has no column named score or confidence: the ground truth comes first, "
            "and then detections, each with a score"
        )
    extras = ["area", "iscrowd", "difficult", "image_width", "image_height"]
    read = [*IMAGE_ROLES, *CLASS_ROLES, *box, *(["score"] if side.is_detections else extras)]
    return {role: positions[role] for role in read if role in positions}


def layout_of(box: tuple[str, ...], side: Side, source: str) -> str:
    if stated := BOXES[box]:
        return side.layout_that_fits(stated, source)
    if box == ("box",):
        return side.named_layout(source)
    return side.layout or "xywh"
