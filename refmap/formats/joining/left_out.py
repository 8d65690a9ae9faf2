"""Rows that stand for nothing: the padding of a batch, and lines that are commented out."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ...dataset import Flags, Identifier, Integers
from ...errors import InputError
from ..names import canonical, plain_class, stem
from ..table import Keys, Listing, Table, brief


def without_padding(table: Table, truth: Table) -> Table:
    """A class of -1 with a box of -1 or of 0, unless the ground truth lists such a class."""
    if {-1, "-1", "-1.0"}.isdisjoint(table.category.values):
        return table
    if truth.classes and truth.classes.is_complete and -1 in map(canonical, truth.classes.ids):
        return table
    is_unused = np.array([canonical(key) == -1 for key in table.category.values])
    is_empty = (table.box == -1).all(axis=1) | (table.box == 0).all(axis=1)
    table = rows_of(table, ~(is_unused[table.category.codes] & is_empty))
    table.category, table.classes = without_keys(table.category, table.classes, is_unused)
    return table


def without_comments(table: Table, other: Table) -> Table:
    """#cat is a comment if there is a class cat, and a name if the other side has it too."""
    if table.first_cell is None:
        return table
    is_image = table.first_cell == "image"
    keys = table.image if is_image else table.category
    is_marked = np.array([str(key).startswith("#") for key in keys.values], dtype=bool)
    if not is_marked.any():
        return table
    spelt = stem if is_image else plain_class
    others = {spelt(str(name)) for name in names_in(other, is_image)}
    known = others | {spelt(str(key)) for key in keys.values}
    for code in is_marked.nonzero()[0].tolist():
        name = str(keys.values[code])
        is_name = spelt(name) in others
        is_comment = spelt(name[1:]) in known
        is_marked[code] = is_comment and (not is_name or other.first_cell == table.first_cell)
        if not (is_name or is_comment or all(str(key).startswith("#") for key in keys.values)):
            raise InputError(
                f"{table.locate(keys.first_row(code))}: {brief(name)} could be a "
                f"name, or start a comment: for a comment, put a space after the #, and for a "
                f"name, leave the # out"
            )
    table = rows_of(table, ~is_marked[keys.codes])
    if is_image:
        table.image, table.images = without_keys(table.image, table.images, is_marked)
    else:
        table.category, table.classes = without_keys(table.category, table.classes, is_marked)
    return table


def names_in(table: Table, of_images: bool) -> list[Identifier | None]:
    keys, listing = (table.image, table.images) if of_images else (table.category, table.classes)
    return [*keys.values, *([*listing.ids, *listing.names] if listing else [])]


def rows_of(table: Table, is_kept: Flags) -> Table:
    return taken(table, is_kept.nonzero()[0])


def taken(table: Table, rows: Integers) -> Table:
    locate = table.locate
    columns: dict[str, Any] = {
        name: each[rows] for name, each in vars(table).items() if isinstance(each, np.ndarray)
    }
    return replace(
        table,
        locate=lambda row: locate(int(rows[row])),
        image=table.image.of(rows),
        category=table.category.of(rows),
        image_parts={role: keys.of(rows) for role, keys in table.image_parts.items()},
        **columns,
    )


def without_keys(
    keys: Keys, listing: Listing | None, is_asked: Flags
) -> tuple[Keys, Listing | None]:
    """Of those asked for, the ones that no row has any longer."""
    is_kept = ~is_asked | (np.bincount(keys.codes, minlength=len(is_asked)) > 0)
    values = list(compress(keys.values, is_kept))
    if listing and listing.ids == keys.values:
        sizes = None if listing.sizes is None else listing.sizes[is_kept]
        listing = Listing(
            values, list(compress(listing.names, is_kept)), sizes, listing.is_complete
        )
    return Keys(values, (is_kept.cumsum() - 1)[keys.codes]), listing
