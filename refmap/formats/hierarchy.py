"""O1: Open Images' hierarchy of classes, and the ground truth as it expands it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..dataset import Identifier, Integers, Label
from ..errors import InputError
from .files import LARGEST_SMALL_FILE, as_path, opened
from .joining.left_out import taken
from .options import Side, option
from .readers.json_file import decode_leniently
from .table import Keys, Table, WrittenLabels, brief

Relatives = Mapping[Identifier, list[Identifier]]  # of each class: itself, and then the others
MOST_DEPTH = 100
MANY = 10  # copies, to show that they are there already


def lines_of_descent(given: Any, side: Side) -> tuple[Relatives, Relatives]:
    """The ancestors and the descendants."""
    source = option("hierarchy")
    if not isinstance(given, Mapping):
        with opened(path := as_path(given, source), LARGEST_SMALL_FILE, side.seen) as stream:
            source, given = str(path), decode_leniently(stream.read(), str(path))
    up: dict[Identifier, dict[Identifier, None]] = defaultdict(dict)
    down: dict[Identifier, dict[Identifier, None]] = defaultdict(dict)

    def visit(entry: Any, above: tuple[Identifier, ...] | None) -> None:
        name = entry.get("LabelName") if isinstance(entry, Mapping) else None
        if not (isinstance(name, str) and isinstance(entry.get("Subcategory", []), list)):
            raise InputError(
                f"{source}: {brief(entry)} needs a LabelName, and perhaps a list Subcategory"
            )
        if above is not None and (name in above or len(above) > MOST_DEPTH):
            raise InputError(f"{source}: {name!r} is inside itself, or over {MOST_DEPTH} deep")
        line = () if above is None else (name, *above)  # the root is no class
        for each in line:
            up[name][each] = down[each][name] = None
        for child in entry.get("Subcategory", []):
            visit(child, line)

    visit(given, None)
    return {key: [*up[key]] for key in up}, {key: [*down[key]] for key in down}


def copies(
    category: Keys, relatives: Relatives, code_of: Mapping[Identifier, int]
) -> tuple[Integers, Integers]:
    """The row that each copy is of, and the code of its class."""
    lists = [[code_of[each] for each in relatives[key]] for key in category.values]
    lengths = np.array(list(map(len, lists)), dtype=np.intp)
    counts = lengths[category.codes]
    rows = np.arange(len(counts)).repeat(counts)
    starts = (lengths.cumsum() - lengths)[category.codes] - (counts.cumsum() - counts)
    codes = np.array([code for each in lists for code in each], dtype=np.intp)
    return rows, codes[np.arange(len(rows)) + starts[rows]]


def expanded(truth: Table, given: Any, side: Side) -> Table:
    ancestors, descendants = lines_of_descent(given, side)
    labels = truth.labels
    for name in (*truth.category.values, *(labels.category.values if labels else ())):
        if name not in ancestors:
            raise InputError(
                f"the ground truth has the class {brief(name)}, which {option('hierarchy')} lacks: "
                "give the hierarchy that was published with these boxes and labels"
            )
    names = list(ancestors)
    code_of = {name: code for code, name in enumerate(names)}
    rows, codes = copies(truth.category, ancestors, code_of)
    if not side.is_as_given:
        refuse_expanding_twice(truth, rows, codes)
    truth = replace(taken(truth, rows), category=Keys(names, codes), identifier=None)
    if labels:
        parts = []
        for label, relatives in ((Label.POSITIVE, ancestors), (Label.NEGATIVE, descendants)):
            [own] = (labels.label == label).nonzero()
            rows, codes = copies(labels.category.of(own), relatives, code_of)
            parts.append((own[rows], codes))
        rows, codes = map(np.concatenate, zip(*parts, strict=True))
        truth.labels = WrittenLabels(labels.image.of(rows), Keys(names, codes), labels.label[rows])
    return truth


def refuse_expanding_twice(truth: Table, rows: Integers, codes: Integers) -> None:
    """Every copy that would be made is in the file already."""
    is_own = np.diff(rows, prepend=-1) > 0
    if np.count_nonzero(~is_own) < MANY:
        return
    records = np.column_stack([truth.image.codes[rows], codes, truth.box[rows]])
    records = records.view(f"V{records[0].nbytes}").ravel()
    if np.isin(records[~is_own][: MANY**2], records[is_own]).all():
        raise InputError(
            f"{truth.source} is already expanded, and expanding it twice lowers AP: leave out "
            f"{option('hierarchy')}; or to expand it again, add {option('as_given')}"
        )
