"""Names for class numbers: from a data set's YAML, a file with one a line, or the caller."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ..files import LARGEST_SMALL_FILE, LARGEST_YAML, as_path, read_text
from ..names import canonical
from ..options import items, option
from ..table import Listing, Skeleton, brief, identifier, number_or_nan

FILE_SUFFIXES = (".yaml", ".yml", ".txt", ".names", ".labels")


class Description(NamedTuple):
    """What a data set says of itself, beside its labels."""

    classes: Listing | None = None
    skeleton: Skeleton | None = None
    is_yaml: bool = False  # then no skeleton means that its labels are not poses


def given_description(given: Any) -> Description:
    """From --class-names."""
    if given is None:
        return Description()
    is_file = isinstance(given, os.PathLike) or (
        isinstance(given, str) and (given.lower().endswith(FILE_SUFFIXES) or os.path.isfile(given))  # noqa: PTH113
    )
    if not is_file:
        names = given if isinstance(given, Mapping) else items(given)
        return Description(listing_of(names, option("class_names")))
    description = read_description(path := as_path(given, option("class_names")))
    if not (description.classes or description.skeleton):
        listing_of(None, str(path))
    return description


def read_description(path: Path) -> Description:
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return Description(listing_of(names_by_line(path), str(path)))
    content = read_yaml(path)
    classes = listing_of(content["names"], str(path)) if "names" in content else None
    return Description(classes, skeleton_of(content, path), is_yaml=True)


def names_by_line(path: Path) -> dict[int, str]:
    """A blank line keeps a number that no class uses, unless the file is double spaced."""
    lines = [line.strip() for line in read_text(path, LARGEST_SMALL_FILE).rstrip().split("\n")]
    filled = [at for at, line in enumerate(lines) if line]
    if len(filled) > 1 and not any(lines[at + 1] for at in filled[:-1]):
        lines = list(filter(None, lines))
    return {at: line for at, line in enumerate(lines) if line}


def read_yaml(path: Path) -> dict[str, Any]:
    import yaml

    try:  # The base loader builds only text, lists and dicts, so a class called "no" stays one.
        content = yaml.load(read_text(path, LARGEST_YAML), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        return {"names": content}
    return {key.lower(): value for key, value in content.items()}


def skeleton_of(content: dict[str, Any], path: Path) -> Skeleton | None:
    if (shape := content.get("kpt_shape")) is None:
        return None
    values = list(map(number_or_nan, shape)) if isinstance(shape, list) else []
    if len(values) != 2 or not (values[0] >= 1 and values[0].is_integer() and values[1] in (2, 3)):
        raise InputError(f"{path}: kpt_shape is {brief(shape)}; it must be as in [17, 3] or [4, 2]")
    sigmas = content.get("kpt_oks_sigmas")
    listed = tuple(map(number_or_nan, sigmas)) if isinstance(sigmas, list) else None
    if listed and not all(1e-6 < each < 1e6 for each in listed):
        raise InputError(f"{path}: kpt_oks_sigmas must be positive numbers, one for each keypoint")
    return Skeleton(int(values[0]), int(values[1]), listed)


def listing_of(names: Any, source: str) -> Listing:
    """From names in order, or from a mapping of numbers to names."""
    if isinstance(names, list):
        names = dict(enumerate(names))
    if isinstance(names, Mapping) and names:
        ids = [canonical(key) for key in map(identifier, names) if key is not None]
        labels = [str(name) for name in map(identifier, names.values()) if name is not None]
        is_whole = len(set(ids)) == len(labels) == len(names)
        if is_whole and all(isinstance(key, int) for key in ids):
            return Listing(ids, labels)
    raise InputError(
        f"{source} must give the classes' names in order, as in names: [cat, dog], or by number, "
        "as in names: {0: cat, 1: dog}"
    )
