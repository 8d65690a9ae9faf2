"""Names for class numbers: from data.yaml, from a file with one a line, or from the caller."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..files import LARGEST_YAML, as_path, read_lines, read_text
from ..names import canonical
from ..options import items, option
from ..table import Listing, identifier

FILE_SUFFIXES = (".yaml", ".yml", ".txt", ".names")


def class_listing(given: Any) -> Listing:
    is_file = isinstance(given, os.PathLike) or (
        isinstance(given, str) and (given.lower().endswith(FILE_SUFFIXES) or os.path.isfile(given))  # noqa: PTH113
    )
    if is_file:
        return read_names_file(as_path(given, option("class_names")))
    return listing_of(given if isinstance(given, Mapping) else items(given), option("class_names"))


def read_names_file(path: Path) -> Listing:
    is_yaml = path.suffix.lower() in (".yaml", ".yml", ".json")
    return listing_of(read_yaml(path).get("names") if is_yaml else read_lines(path), str(path))


def read_yaml(path: Path) -> dict[str, Any]:
    import yaml

    try:  # The base loader builds only text, lists and dicts, so a class called "no" stays one.
        content = yaml.load(read_text(path, LARGEST_YAML), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        return {"names": content}
    return {key.lower(): value for key, value in content.items()}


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
