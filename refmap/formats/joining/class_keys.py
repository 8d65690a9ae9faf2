"""Which of the ground truth's classes each class of the detections means."""

from collections.abc import Sequence
from typing import NamedTuple

from ...dataset import Identifier
from ...errors import InputError
from ..names import CLASS_SPELLINGS, canonical, plain_class
from ..options import ReadOptions, option
from ..table import Keys, Listing, Table, brief, identifier
from .catalogue import (
    Catalogue,
    Kind,
    by_own_names,
    listed_names,
)
from .class_map import COCO_IDS, NAMED_MAPS, class_map_of

CLASS = Kind(
    "class",
    "classes",
    CLASS_SPELLINGS,
    plain_class,
    f"say what the detections' classes mean with {option('class_names')}, "
    f"{option('class_offset')} or {option('class_map')}, as in coco80-to-91 or coco91-to-80; or "
    f"score without classes, with {option('class_agnostic')}",
)


class ClassJoin(NamedTuple):
    """The last fields of Joins."""

    by: str
    offset: int = 0
    are_named: bool = False
    are_listed: bool = False


def as_numbers(values: Sequence[Identifier]) -> list[int] | None:
    numbers = [key for key in map(canonical, values) if isinstance(key, int)]
    return numbers if len(numbers) == len(values) else None


def has_own_names(table: Table) -> bool:
    """Names that are in the input itself, and not merely in a file beside it."""
    return table.format not in ("YOLO", "text") and bool(table.classes and any(table.classes.names))


def find_classes(
    catalogue: Catalogue, truth: Table, found: Table, named: Listing | None, options: ReadOptions
) -> tuple[Keys, list[int], ClassJoin]:
    category, offset = found.category, options.get("class_offset")
    are_numbered = as_numbers(catalogue.ids) is not None
    has_names = catalogue.has_names or not are_numbered or truth.format == "VOC XML"
    if options.get("class_map") is not None:
        if offset is not None:
            raise InputError(f"give {option('class_map')} or {option('class_offset')}, not both")
        own = found.classes if has_own_names(found) else named or found.classes
        mapping = class_map_of(options["class_map"])
        return by_map(catalogue, found, mapping, "the class map", own if has_names else None)
    if has_names and has_own_names(found) and found.classes and offset is None:
        shown, positions = by_own_names(catalogue, truth, found, category, found.classes)
        return shown, positions, ClassJoin("name", are_named=True)

    numbers = as_numbers(category.values)
    if not numbers:
        are_names = category.values and all(map(is_name, category.values))
        if are_names and catalogue.ids and not has_names:
            raise InputError(
                f"{found.source} names its classes, and {truth.source} numbers them: give the "
                f"names in order with {option('class_names')}; or score without classes, with "
                f"{option('class_agnostic')}"
            )
        join = ClassJoin("name" if category.values else "id", are_named=True)
        return category, catalogue.by_either(category.values, found.source), join

    shift = 0
    if offset is not None:
        shift = checked_offset(offset)
    elif found.format == "COCO" and (named or truth.format == "YOLO"):
        if truth.format == "YOLO" and are_coco_ids(numbers, named or truth.classes):
            return by_map(catalogue, found, NAMED_MAPS["coco91-to-80"], "coco91-to-80")
        shift = first_class(numbers, named or truth.classes, found.source)
    category = Keys([number - shift for number in numbers], category.codes)
    less = f" less {shift}" * (shift != 0)
    if has_names and (index := named or (found.classes if offset is None else None)):
        join = ClassJoin(f"number{less} in the list of names", shift)
        return *by_index(catalogue, found, category, index), join
    join = ClassJoin(f"id{less}", shift)
    if offset is None and catalogue.ids:
        is_index = found.format == "YOLO" and truth.format != "YOLO" and catalogue.has_names
        if is_index or all(map(is_name, catalogue.ids)):
            raise InputError(
                f"{found.source} numbers its classes, and {truth.source} names them: {CLASS.remedy}"
            )
        if found.format in ("text", "CSV", "VOC results"):  # where a name may be all digits
            return category, catalogue.by_either(found.category.values, found.source), join
    return category, catalogue.by_id(category.values), join


def by_map(
    catalogue: Catalogue,
    found: Table,
    mapping: dict[Identifier, Identifier],
    name: str,
    own: Listing | None = None,
) -> tuple[Keys, list[int], ClassJoin]:
    """A class that the map leaves out goes by its `own` name, unless the map is of all COCO's."""
    written = found.category.values
    others: list[Identifier] = [f"{key}, which the map lacks" for key in written]
    if mapping not in NAMED_MAPS.values():
        names = listed_names(found.category, own) if own else written
        others = [each or key for each, key in zip(names, written, strict=True)]
    meant = [
        mapping.get(canonical(key), mapping.get(other, other))
        for key, other in zip(written, others, strict=True)
    ]
    positions = catalogue.by_either(meant, found.source)
    return Keys(meant, found.category.codes), positions, ClassJoin(name)


def by_index(
    catalogue: Catalogue, found: Table, category: Keys, index: Listing
) -> tuple[Keys, list[int]]:
    """Each number stands for the name that the list gives it."""
    names = listed_names(category, index)
    if None in names and not catalogue.drops_unknown:
        code = names.index(None)
        raise InputError(
            f"{found.locate(category.first_row(code))}: unknown class "
            f"{category.values[code]}: the list has {len(index.ids)} names, and a blank line in it "
            f"keeps its number; {CLASS.remedy}"
        )
    return catalogue.by_listed_name(category, index)


def are_coco_ids(numbers: list[int], indexed: Listing | None) -> bool:
    """On COCO, Ultralytics writes ids up to 90 for the 80 classes of the labels."""
    is_coco = indexed is not None and len(indexed.ids) == 80 and indexed.names[0] == "person"
    return is_coco and max(numbers) > 80 and set(numbers) <= set(COCO_IDS)


def checked_offset(given: object) -> int:
    if (key := identifier(given)) is not None and isinstance(offset := canonical(key), int):
        return offset
    raise InputError(f"{option('class_offset')} must be a whole number, not {brief(given)}")


def is_name(key: Identifier) -> bool:
    return isinstance(canonical(key), str)


def first_class(numbers: list[int], indexed: Listing | None, source: str) -> int:
    """Ultralytics' JSON counts classes from 0 or from 1, by version. Often only one can fit."""
    if min(numbers) < 1 or (indexed and 0 not in indexed.ids):
        return 0
    if indexed and max(numbers) == len(indexed.ids):
        return 1
    raise InputError(
        f"{source} may count its classes from 0 or from 1, as Ultralytics does by version: "
        f"set {option('class_offset')} to the number that it gives the first class; on COCO it "
        f"writes the 91 ids, which need {option('class_map')} coco91-to-80"
    )
