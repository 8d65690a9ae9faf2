"""From the columns of a spreadsheet, by their roles, to a Table."""

from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from ....dataset import Floats
from ....errors import InputError
from ...names import canonical
from ...options import Side, option, plain_layout
from ...table import (
    Keys,
    Listing,
    Locate,
    Table,
    brief,
    flags,
    keys,
    numbers,
    one_class,
    optional_numbers,
    own_list,
)
from ..packed import Box, box_array
from ..rotated import refuse_rotated
from .headers import (
    BOXES,
    CLASS_ROLES,
    IMAGE_ROLES,
    LAST_CORNERS,
    box_roles,
    is_run,
    is_within,
    layout_of,
)


def table_of(columns: dict[str, Any], side: Side, source: str, locate_any: Locate) -> Table:
    box = box_roles(list(columns))
    image, images = keys_and_listing(columns, IMAGE_ROLES, "image", locate_any)
    images = images or Listing(image.values, [None] * len(image.values), is_complete=False)
    sizes = stated_sizes(columns, image, locate_any)

    # A row with only an image says that the image has no objects.
    contents = [columns[role] for role in (*box, *CLASS_ROLES, "score") if role in columns]
    rows = np.arange(len(image.codes))
    first_cells = [] if isinstance(contents[0], np.ndarray) else contents[0]
    if bare := [
        row
        for row, cell in enumerate(first_cells)
        if is_empty(cell) and all(is_empty(cells[row]) for cells in contents)
    ]:
        rows = np.delete(rows, bare)
        columns = {role: [cells[row] for row in rows.tolist()] for role, cells in columns.items()}

    def locate(row: int) -> str:
        return locate_any(int(rows[row]))

    def number_column(role: str) -> Floats | None:
        return numbers(columns[role], role, locate) if role in columns else None

    if (
        "angle" in columns
        and not side.iou_type.is_oriented
        and (turned := np.nan_to_num(optional_numbers([columns["angle"]])[0])).any()
    ):
        if_not = "; if that is not the box's angle, rename its column"
        refuse_rotated(locate(int((turned != 0).argmax())), "it has an angle", if_not)
    category, classes = one_class(len(rows)), None
    if not columns.keys().isdisjoint(CLASS_ROLES):
        category, classes = keys_and_listing(columns, CLASS_ROLES, "class", locate)
    for role in filter(is_run, columns):
        runs = text_keys(columns[role], role, locate)
        refuse_several_runs(role.removeprefix("run "), runs, image.of(rows), category, locate)
    table = Table(
        source,
        "CSV",
        locate,
        image.of(rows),
        category,
        boxes(columns, box, locate),
        layout_of(box, side, source),
        number_column("score"),
        number_column("area"),
        images_by="name" if columns.keys() & set(IMAGE_ROLES) == {"image_name"} else "either",
        images=images._replace(sizes=sizes),
        classes=classes,
        image_parts={
            role: text_keys(cells, role, locate)
            for role, cells in columns.items()
            if is_within(role)
        },
        layout_from="names" if BOXES[box] else "format" if side.layout else "habit",
    )
    table.is_crowd, table.is_difficult = (
        flags(list(columns[role]), role, locate) if role in columns else None
        for role in ("iscrowd", "difficult")
    )
    if "group" in columns:
        table.is_crowd = flags(list(columns["group"]), "IsGroupOf", locate)
        table.made_for = "Open Images"
    if side.iou_type.is_oriented:
        table.shape = oriented_boxes(columns, table)
    return table


def oriented_boxes(columns: dict[str, Any], table: Table) -> Floats:
    """The box's four numbers, and then the other two corners or the angle."""
    more = {"xyxy": LAST_CORNERS, "cxcywh": ("angle",)}.get(plain_layout(table.layout), ())
    if not more or not columns.keys() >= set(more):
        raise InputError(
            f"{table.source} has no oriented boxes: it needs the columns x1, y1, ..., x4, y4, or "
            "cx, cy, width, height and angle"
        )
    return np.column_stack([table.box, *(numbers(columns[r], r, table.locate) for r in more)])


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def text_keys(cells: Any, role: str, locate: Locate) -> Keys:
    return keys(["-" if is_empty(cell) else str(cell) for cell in cells], role, locate)


def refuse_several_runs(name: str, runs: Keys, image: Keys, category: Keys, locate: Locate) -> None:
    """One detector may have a model for each class, or for each part of the images."""
    group = image.codes * len(category.values) + category.codes
    _, firsts, codes = np.unique(group, return_index=True, return_inverse=True)
    usual = runs.codes[firsts[codes]]
    for row in (usual != runs.codes).nonzero()[0][:1].tolist():
        raise InputError(
            f"{locate(row)}: one image and class has detections from the {name} "
            f"{brief(runs.values[usual[row]])} and from {brief(runs.values[runs.codes[row]])}: "
            f"score each by itself, or to score them together, add {option('as_given')}"
        )


def boxes(columns: dict[str, Any], roles: tuple[str, ...], locate: Locate) -> Floats:
    if roles != ("box",):
        return np.column_stack([numbers(columns[role], role, locate) for role in roles])
    with suppress(TypeError, msgspec.DecodeError):  # as a list is printed, in one call
        listed = msgspec.json.decode(f"[{','.join(columns['box'])}]", type=list[Box])
        if len(listed) == len(columns["box"]) and all(cell[-1:] == "]" for cell in columns["box"]):
            return box_array(listed)
    cells = [
        cell.strip("[]() ").replace(",", " ").split() if isinstance(cell, str) else cell
        for cell in columns["box"]
    ]
    return numbers(cells, "the box", locate, (4,))


def keys_and_listing(
    columns: dict[str, Any], roles: tuple[str, ...], what: str, locate: Locate
) -> tuple[Keys, Listing | None]:
    """A column of ids beside a column of names is a list of its own."""
    given = [keys(columns[role], f"the {what}", locate) for role in roles if role in columns]
    ids, names = given[0], given[-1]
    if roles[0] in columns:  # in a column of ids, 7 is a number, while 007 may be a file's name
        values = [n if str(n := canonical(key)) == key else key for key in ids.values]
        ids = Keys(values, ids.codes)
    if len(given) == 1:
        return ids, None
    return ids, own_list(ids, names, what, locate)


def stated_sizes(columns: dict[str, Any], image: Keys, locate: Locate) -> Floats | None:
    """Of each image; None if the columns turn out to be the boxes' own width and height."""
    if not ({"image_width", "image_height"} <= columns.keys() and image.values):
        return None
    stated = optional_numbers([columns["image_width"], columns["image_height"]]).T
    if "xmax" in columns:
        corners = boxes(columns, ("xmin", "ymin", "xmax", "ymax"), locate)
        with np.errstate(all="ignore"):
            if np.isclose(stated, corners[:, 2:] - corners[:, :2], 0.01, 1).mean(dtype=float) > 0.9:
                return None
    sizes = np.empty((len(image.values), 2))
    sizes[image.codes] = stated
    return sizes
