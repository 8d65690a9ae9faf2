"""What every reader gives: one side's records as plain columns, not yet checked or joined."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from reprlib import Repr
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..columns import NOT_NUMBERS, plain
from ..dataset import Flags, Floats, Identifier, Integers
from ..errors import InputError
from .names import plain_class, plain_image

Locate = Callable[[int], str]  # from a row to words such as "dt.json, record 7"


class Keys(NamedTuple):
    """A column of ids or names: its distinct values, and which of them each row has."""

    values: list[Identifier]
    codes: Integers

    def of(self, rows: Integers) -> "Keys":
        return Keys(self.values, self.codes[rows])

    def first_row(self, code: int) -> int:
        return int((self.codes == code).argmax())


class Listing(NamedTuple):
    """An input's own list of images or classes."""

    ids: Sequence[Identifier]
    names: Sequence[str | None]
    sizes: Floats | None = None  # of images
    is_complete: bool = True  # a folder is not: an image with no objects may have no file


class Skeleton(NamedTuple):
    """As a YOLO data set describes its poses."""

    points: int
    numbers: int  # for each: x and y, and perhaps a visibility
    sigmas: tuple[float, ...] | None = None

    @property
    def width(self) -> int:
        return self.points * self.numbers


class WrittenLabels(NamedTuple):
    """Of whole images, as LVIS and Open Images have them."""

    image: Keys
    category: Keys
    label: Integers  # a Label


@dataclass(eq=False)
class Table:
    source: str
    format: str
    locate: Locate
    image: Keys
    category: Keys
    box: Floats  # the four numbers as written
    layout: str
    score: Floats | None = None
    area: Floats | None = None  # NaN where a record has none
    is_crowd: Flags | None = None
    is_difficult: Flags | None = None
    has_ignore_key: Flags | None = None
    shape: NDArray[Any] | None = None  # masks or keypoints as written, if those are scored
    shapes_in: Callable[[Floats], NDArray[Any]] | None = None  # the same, given each image's size
    identifier: Integers | None = None  # COCO's annotation ids, if all are integers
    has_box: Flags | None = None  # only beside shapes may a box be missing
    images_by: Literal["id", "name", "either", "position"] = "either"
    images: Listing | None = None
    classes: Listing | None = None
    image_parts: dict[str, Keys] = field(default_factory=dict)  # such as video, beside frame
    image_folder: Path | None = None  # where the format keeps the images themselves
    image_set: str | None = None  # the name of the set of images that it says it covers
    made_for: str | None = None  # the family of protocols that it plainly belongs to
    labels: WrittenLabels | None = None
    frequencies: dict[Any, str] | None = None  # by class id
    skeleton: Skeleton | None = None
    has_polygons: bool = False
    # "names": the input names each number, so no option can say otherwise. "habit": nothing does.
    layout_from: Literal["names", "format", "habit"] = "format"
    confidence: str | None = None  # "first" or "last", where only its place tells it from the box
    first_cell: Literal["image", "class"] | None = None  # of a line of text, where # may stand
    warnings: list[str] = field(default_factory=list)

    @property
    def is_normalised(self) -> bool:
        return self.layout == "yolo" or self.layout.startswith("normalised-")


def one_class(count: int) -> Keys:
    """For records that have none."""
    return Keys([0], np.zeros(count, dtype=np.intp))


def own_list(ids: Keys, names: Keys, what: str, locate: Locate) -> Listing | None:
    """A column of names beside a column of ids is a list of its own."""
    spelt = plain_class if what == "class" else plain_image
    name_of = np.zeros(len(ids.values), dtype=np.intp)
    name_of[ids.codes[::-1]] = names.codes[::-1]
    labels = [str(names.values[code]) for code in name_of.tolist()]
    for row in (name_of[ids.codes] != names.codes).nonzero()[0].tolist():
        key = ids.values[ids.codes[row]]
        name = str(names.values[names.codes[row]])
        if spelt(name) != spelt(labels[ids.codes[row]]):
            raise InputError(
                f"{locate(row)}: {what} {key!r} is named {name!r} here and "
                f"{labels[ids.codes[row]]!r} above: give each its own id"
            )
    if labels == list(map(str, ids.values)):  # some tools write the id again, for want of a name
        return None
    return Listing(ids.values, labels, is_complete=False)


def numbered(source: str, noun: str) -> Locate:
    """For rows that are simply counted, from 1."""
    return lambda row: f"{source}, {noun} {row + 1}"


def identifier(value: Any) -> Identifier | None:
    """A whole number or a name; None for anything else."""
    if type(value) is int and abs(value) < 1e40:
        return value
    if hasattr(value, "ndim") and hasattr(value, "tolist"):  # from numpy or torch
        value = value.tolist()
    if isinstance(value, list) and len(value) == 1:
        [value] = value
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value) if abs(value) < 1e40 else None
    return None


def coded_keys(distinct: Sequence[Any], codes: Integers, what: str, locate: Locate) -> Keys:
    values = []
    for code, value in enumerate(distinct):
        checked = identifier(value)
        if checked is None:
            where = locate(int((codes == code).argmax()))
            raise InputError(f"{where}: {wrong(what, value)}; it must be a whole number or a name")
        values.append(checked)
    return Keys(values, codes)


def keys(column: Sequence[Any], what: str, locate: Locate) -> Keys:
    codes: defaultdict[Any, int] = defaultdict(count().__next__)  # numbers each key as it is met
    try:
        rows = np.fromiter(map(codes.__getitem__, column), np.intp, len(column))
    except TypeError:  # arrays and lists cannot be looked up
        return coded_keys(column, np.arange(len(column)), what, locate)
    return coded_keys(list(codes), rows, what, locate)


def numeric_keys(column: Floats, what: str, locate: Locate) -> Keys:
    """The same for an array."""
    if len(column) and 0 <= column.min() <= column.max() < 4 * len(column):
        whole = column.astype(np.intp)
        if (whole == column).all():  # small whole numbers can be looked up, with no sorting
            is_used = np.zeros(whole.max() + 1, dtype=bool)
            is_used[whole] = True
            used = is_used.nonzero()[0]
            code_of = np.empty(len(is_used), dtype=np.intp)
            code_of[used] = np.arange(len(used))
            return Keys([*used.tolist()], code_of[whole])
    distinct, codes = np.unique(column, return_inverse=True)
    return coded_keys(distinct.tolist(), codes, what, locate)


def brief(value: Any) -> str:
    """Short enough for a message, whatever it is."""
    shortener = Repr()
    shortener.maxstring, shortener.maxlevel = 100, 2
    try:
        return shortener.repr(value)
    except ValueError:  # Python refuses to spell thousands of digits
        return "too long to show"


def wrong(what: str, value: Any) -> str:
    return f"{what} is missing" if value is None else f"{what} is {brief(value)}"


def numbers(column: Any, what: str, locate: Locate, each: tuple[int, ...] = ()) -> Floats:
    """A new array with one number a row, or `each` of them. A missing number becomes NaN."""
    try:
        values = np.array(column, dtype=float)
        if values.shape[1:] == each:
            return values
    except NOT_NUMBERS:
        pass
    values = np.empty((len(column), *each))
    for row, value in enumerate(column):
        try:
            values[row] = np.array(plain(value), dtype=float).reshape(each)
        except NOT_NUMBERS:
            needed = f"{each[0]} numbers" if each else "a number"
            raise InputError(f"{locate(row)}: {wrong(what, value)}; it must be {needed}") from None
    return values


def optional_numbers(rows: Sequence[Sequence[Any]]) -> Floats:
    """For what is seldom needed, such as images' sizes: NaN for anything that is not a number."""
    try:
        if (values := np.array(rows, dtype=float)).ndim == 2:
            return values
    except NOT_NUMBERS:
        pass
    return np.array([[number_or_nan(value) for value in row] for row in rows])


def number_or_nan(value: Any) -> float:
    try:
        return float(value)
    except NOT_NUMBERS:
        return np.nan


FLAG_WORDS = {
    "": False,
    "0": False,
    "no": False,
    "false": False,
    "1": True,
    "yes": True,
    "true": True,
}


def flag(value: Any) -> bool | None:
    if value is None or isinstance(value, str):
        if (word := (value or "").strip().lower()) in FLAG_WORDS:
            return FLAG_WORDS[word]
        value = number_or_nan(word)
    return bool(number) if (number := identifier(value)) in (0, 1) else None


def flags(column: Sequence[Any], what: str, locate: Locate) -> Flags:
    try:
        distinct = set(column)
        if distinct <= {0, None}:
            return np.zeros(len(column), dtype=bool)
        if distinct <= {0, 1, None}:
            return np.array(column, dtype=bool)
    except TypeError:
        pass
    meanings = [flag(value) for value in column]
    if None in meanings:
        row = meanings.index(None)
        raise InputError(f"{locate(row)}: {wrong(what, column[row])}; it must be 0 or 1")
    return np.array(meanings, dtype=bool)
