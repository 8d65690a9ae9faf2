"""Images that a number alone does not name, such as the frames of several videos."""

from dataclasses import replace

import numpy as np

from ...dataset import Integers
from ...errors import InputError
from ..names import canonical, plain_image, without_suffix
from ..options import option
from ..table import Keys, Listing, Table, brief


def with_whole_names(truth: Table, found: Table, is_as_given: bool) -> tuple[Table, Table]:
    """Where a column such as video tells images apart, it goes before their names: a.mp4/7."""
    for role in dict.fromkeys([*truth.image_parts, *found.image_parts]):
        having = [table for table in (truth, found) if role in table.image_parts]
        placed = [places_of(table, role) for table in having]
        # Two sides may name their videos differently, and that matters only if frames repeat.
        if len(placed) == 2 and not {part for _, part in placed[0]}.isdisjoint(
            part for _, part in placed[1]
        ):
            placed = [placed[0] | placed[1]]
        if all(len(dict(pairs)) == len(pairs) for pairs in placed):
            continue
        if len(having) == 2 or has_folders(found if having[0] is truth else truth):
            truth, found = (
                prefixed(each, role) if each in having else each for each in (truth, found)
            )
        elif not is_as_given:
            what = role.removeprefix("within ")
            repeated = min(placed[0] - dict(placed[0]).items(), key=str)[0]
            raise InputError(
                f"{having[0].source} has the image {brief(repeated)} in more than one {what}, and "
                f"the other side has no {what} column: add it there, or if they are one image, "
                f"add {option('as_given')}"
            )
    return truth, found


def pairs_in(table: Table, role: str) -> tuple[list[tuple[int, int]], Integers]:
    """The codes of each distinct image and part, and which of those pairs each row has."""
    parts = table.image_parts[role]
    distinct, codes = np.unique(
        table.image.codes * len(parts.values) + parts.codes, return_inverse=True
    )
    return [divmod(each, len(parts.values)) for each in distinct.tolist()], codes


def places_of(table: Table, role: str) -> set[tuple[object, object]]:
    parts = table.image_parts[role].values
    return {
        (plain_image(without_suffix(str(table.image.values[image]))), canonical(parts[part]))
        for image, part in pairs_in(table, role)[0]
    }


def has_folders(table: Table) -> bool:
    names = [*table.image.values, *(table.images.names if table.images else [])]
    return any("/" in str(name) for name in names)


def prefixed(table: Table, role: str) -> Table:
    pairs, codes = pairs_in(table, role)
    parts, images = table.image_parts[role].values, table.image.values
    names = [f"{canonical(parts[part])}/{images[image]}" for image, part in pairs]
    sizes = table.images.sizes if table.images else None
    sizes = None if sizes is None else sizes[[image for image, _ in pairs]]
    return replace(
        table,
        image=Keys([*names], codes),
        images=Listing(names, [None] * len(names), sizes, is_complete=False),
        images_by="name",
    )
