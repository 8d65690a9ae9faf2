"""What the columns of a spreadsheet hold, by their names."""

import re
from collections.abc import Sequence

from ....errors import InputError
from ...options import SWAPPED, Side, no_class, option
from ..rotated import refuse_rotated

# Without letter case or punctuation. "image" and "class" may hold ids or names.
SPELLINGS = {
    "image_id": "imageid imgid",
    "image": "image img frame frameid frameindex frameidx framenumber",
    "image_name": "filename file imagename imagefile imagefilename imagepath imgpath filepath path",
    "class_id": "classid categoryid labelid classindex cls",
    "class": "class category label",
    "class_name": "classname categoryname labelname name",
    "score": "score confidence conf probability prob",
    "x": "x",
    "y": "y",
    "xmin": "xmin x1 left xtl minx",
    "ymin": "ymin y1 top ytl miny",
    "xmax": "xmax x2 right xbr maxx",
    "ymax": "ymax y2 bottom ybr maxy",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "width": "width",
    "height": "height",
    "w": "w",
    "h": "h",
    "box_width": "bw",
    "box_height": "bh",
    "box": "bbox box",
    "image_width": "imagewidth imgwidth imagew imgw framewidth",
    "image_height": "imageheight imgheight imageh imgh frameheight",
    "area": "area",
    "iscrowd": "iscrowd crowd",
    "group": "isgroupof groupof",
    "difficult": "difficult isdifficult",
    "angle": "angle rotation theta",
    "corner": "x3",
    **{name: name for name in ("y3", "x4", "y4")},
}
ROLES = {spelling: role for role, spellings in SPELLINGS.items() for spelling in spellings.split()}
OF_THE_BOX = {"w": "box_width", "width": "box_width", "h": "box_height", "height": "box_height"}
OF_THE_BOX |= {role: role for role in ("x", "y", "xmin", "ymin", "xmax", "ymax", "cx", "cy")}
OF_THE_BOX |= {"angle": "angle", "corner": "corner"}
# What an image's number may be counted within. Such a column's role is "within video", and so on.
WITHIN = re.compile(
    r"(video|vid|clip|movie|recording|sequence|seq|scene|camera|cam|view|folder|directory|dir|"
    r"split|subset|dataset|series|study|patient|scan|volume|slice|slide|tile|document|doc|page|"
    r"session|episode|flight|drive|site)(?:id|name|no|num|number|idx|index|file|path)?"
)
# What may tell several sets of detections apart.
RUN = re.compile(
    r"(?:model|detector|method|run|experiment|exp|trial|epoch|checkpoint|ckpt|weights|seed)"
    r"(?:id|name|no|num|number|idx|index|version|file|path)?"
)
COULD_BE_A_SIDE = re.compile(r"width|height|(?:^|[\W_])[wh](?:$|[\W_])", re.IGNORECASE)
LAST_CORNERS = ("corner", "y3", "x4", "y4")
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
    word = re.sub(r"[\W_]|\((px|pixels)\)", "", str(name).lower())
    if word in ROLES:
        return ROLES[word]
    if within := WITHIN.fullmatch(word):
        return f"within {within[1]}"
    if RUN.fullmatch(word):
        return f"run {name}"
    side = re.fullmatch(r"(?:b?box|bb|boundingbox)(.+)", word)
    return OF_THE_BOX.get(ROLES.get(side[1], "")) if side else None


def is_within(role: str | None) -> bool:
    return bool(role and role.startswith("within "))


def is_run(role: str | None) -> bool:
    return bool(role and role.startswith("run "))


def box_roles(roles: Sequence[str | None]) -> tuple[str, ...]:
    sides = {"box_width": "width", "w": "width", "box_height": "height", "h": "height"}
    present = {sides.get(role or "", role) for role in roles}
    return next((names for names in BOXES if set(names) <= present), ())


def is_header(names: Sequence[object]) -> bool:
    roles = list(map(role_of, names))
    return not set(IMAGE_ROLES).isdisjoint(roles) and bool(box_roles(roles))


def positions_of(names: Sequence[object], side: Side, source: str) -> dict[str, int]:
    """The column of each role that is read."""
    positions: dict[str, int] = {}
    for at, role in enumerate(map(role_of, names)):
        if role and positions.setdefault(role, at) != at and not is_within(role):
            raise same_meaning(names[positions[role]], names[at], source)
    if "corner" in positions and not side.iou_type.is_oriented:
        refuse_rotated(source, f"it has a third corner, {names[positions['corner']]!r}")
    box = box_roles(list(positions))
    for length in ("width", "height"):
        choose_side(length, positions, box, names, side, source)
    if side.is_detections and "score" not in positions:
        raise InputError(f"{source} has no column named score or confidence: add one; {SWAPPED}")
    if side.needs_classes and positions.keys().isdisjoint(CLASS_ROLES):
        raise no_class(f"{source}, by its header,")
    extras = ["area", "iscrowd", "group", "difficult", "image_width", "image_height"]
    read = [
        *IMAGE_ROLES,
        *CLASS_ROLES,
        *box,
        "angle",
        *LAST_CORNERS,
        *(["score"] if side.is_detections else extras),
    ]
    read += filter(is_within, positions)
    if side.is_detections and not side.is_as_given:
        read += filter(is_run, positions)
    return {role: positions[role] for role in read if role in positions}


def same_meaning(first: object, second: object, source: str) -> InputError:
    return InputError(
        f"{source}: the columns {first!r} and {second!r} mean the same: rename the one that is "
        "not to be read"
    )


def choose_side(
    length: str,
    positions: dict[str, int],
    box: tuple[str, ...],
    names: Sequence[object],
    side: Side,
    source: str,
) -> None:
    """A bare width is the box's, unless other columns give the box. Then it is the image's."""
    of_box, bare = positions.get(f"box_{length}"), positions.get(length, positions.get(length[0]))
    if bare is not None and (of_box is not None or "xmax" in box):
        # Beside corners it may also repeat the box's: see stated_sizes.
        positions.setdefault(f"image_{length}", bare)
    if length not in box:
        return
    if of_box is None and {length, length[0]} <= positions.keys():
        raise same_meaning(names[positions[length]], names[positions[length[0]]], source)
    if of_box is None and bare is not None:
        unknown = [
            each for each in names if not role_of(each) and COULD_BE_A_SIDE.search(str(each))
        ]
        if unknown and f"image_{length}" not in positions and not side.is_as_given:
            raise InputError(
                f"{source}: the box's size could be in {names[bare]!r} or in {unknown[0]!r}: name "
                f"the box's columns box_width and box_height, or to read {names[bare]!r}, add "
                f"{option('as_given')}"
            )
        of_box = bare
    assert of_box is not None
    positions[length] = of_box


def layout_of(box: tuple[str, ...], side: Side, source: str) -> str:
    if stated := BOXES[box]:
        return side.layout_that_fits(stated, source)
    if box == ("box",):
        return side.named_layout(source)
    return side.layout or "xywh"
