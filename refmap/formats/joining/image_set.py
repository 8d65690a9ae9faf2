"""Lists of the images to score, such as VOC's val.txt."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...dataset import Identifier
from ...errors import InputError
from ..files import read_lines
from ..names import UNKNOWN, stem
from ..options import ReadOptions
from ..table import Table, brief
from .catalogue import Catalogue


def named_image_set(truth: Table, found: Table, options: ReadOptions) -> Path | None:
    """VOC's kit scores comp4_det_val_cat.txt on ImageSets/Main/val.txt, beside Annotations/."""
    if found.image_set is None or any(
        options.get(key) is not None for key in ("images", "image_set")
    ):
        return None
    path = Path(os.path.normpath(f"{truth.source}/../ImageSets/Main/{found.image_set}.txt"))
    return path if truth.format == "VOC XML" and os.path.isfile(path) else None  # noqa: PTH113


def image_set(catalogue: Catalogue, path: Path) -> list[int]:
    """The images of a list such as VOC's val.txt. It completes the ground truth's own."""
    lines = read_lines(path)
    if all(line.split()[1:] in (["-1"], ["0"], ["1"]) for line in lines):  # a list for one class
        lines = [line.split()[0] for line in lines]
    lines = list(dict.fromkeys(lines))
    found = find_named(catalogue, lines, str(path))
    if max(found, default=UNKNOWN) < 0:
        raise InputError(f"{path} names no image of the ground truth: it needs one name a line")
    for at, line in enumerate(lines):
        if found[at] == UNKNOWN and not catalogue.is_complete:
            found[at] = catalogue.add(line)
        elif found[at] < 0:
            raise InputError(f"{path}: {brief(line)} names no one image of the ground truth")
    catalogue.is_complete = True
    return sorted(set(found))


def find_named(catalogue: Catalogue, names: Sequence[Identifier], source: str) -> list[int]:
    """Files are named after their images. Only if none is may they be named after the ids."""
    stems = set(map(stem, catalogue.labels()))
    if any(stem(str(name)) in stems for name in names):
        return catalogue.by_name(names)
    return catalogue.by_either(names, source)
