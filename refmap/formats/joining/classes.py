"""Joins the two sides' classes."""

from collections.abc import Sequence

from ...dataset import Classes, Identifier, Integers
from ...errors import InputError
from ..names import CLASS_SPELLINGS, ascending, canonical, plain_class
from ..options import ReadOptions, ignored_unknowns, items, option
from ..table import Keys, Listing, Table, brief, identifier, keys
from .catalogue import (
    Catalogue,
    Kind,
    by_own_names,
    catalogue_of,
    distinct_labels,
    final_ids,
    listed_names,
    renumbered,
)

CLASS = Kind(
    "class",
    "classes",
    CLASS_SPELLINGS,
    plain_class,
    f"say what the detections' class numbers mean with {option('class_names')} or "
    f"{option('class_offset')}",
)


def join_classes(
    truth: Table, found: Table, options: ReadOptions
) -> tuple[Classes, Integers, Integers]:
    """The classes, and each object's and detection's index among them; negative if left out."""
    named = None
    if (given := options.get("class_names")) is not None:
        from ..readers.class_names import class_listing

        named = class_listing(given)
    listing = truth.classes
    names_itself = truth.format == "VOC XML" or has_own_names(truth)
    if named and not names_itself and as_numbers(truth.category.values) is not None:
        listing = named
    catalogue = catalogue_of(
        CLASS, listing, truth.category, truth.source, ignored_unknowns(options)
    )
    objects = catalogue.place(truth, truth.category, catalogue.by_id(truth.category.values))
    labelled = len(catalogue.ids)
    detections = catalogue.place(
        found, *find_classes(catalogue, truth, found, named, options.get("class_offset"))
    )
    labels = catalogue.labels()
    if listing is None:
        warn_of_spelling(labels, labelled, truth, found, detections)

    count = len(labels)
    kept = list(range(count))
    if options.get("classes") is not None:
        wanted = keys(items(options["classes"]), "a class", lambda _: option("classes")).values
        kept = catalogue.subset(wanted)
    if listing is None:
        kept.sort(key=lambda at: ascending(catalogue.ids[at]))
    ids = final_ids([catalogue.ids[at] for at in kept])
    classes = Classes(ids, distinct_labels([labels[at] for at in kept], ids))
    return classes, renumbered(objects, kept, count), renumbered(detections, kept, count)


def as_numbers(values: Sequence[Identifier]) -> list[int] | None:
    numbers = [key for key in map(canonical, values) if isinstance(key, int)]
    return numbers if len(numbers) == len(values) else None


def has_own_names(table: Table) -> bool:
    """Names that are in the input itself, and not merely in a file beside it."""
    return table.format in ("COCO", "CSV") and bool(table.classes and any(table.classes.names))


def find_classes(
    catalogue: Catalogue, truth: Table, found: Table, named: Listing | None, offset: object
) -> tuple[Keys, list[int]]:
    category = found.category
    are_numbered = as_numbers(catalogue.ids) is not None
    has_names = catalogue.has_names or not are_numbered or truth.format == "VOC XML"
    if has_names and has_own_names(found) and found.classes and offset is None:
        return by_own_names(catalogue, truth, found, category, found.classes)

    numbers = as_numbers(category.values)
    if not numbers:
        if (
            category.values
            and catalogue.ids
            and not has_names
            and all(map(is_name, category.values))
        ):
            raise InputError(
                f"{found.source} names its classes, and {truth.source} numbers them: "
                f"give the names in order with {option('class_names')}"
            )
        return category, catalogue.by_either(category.values, found.source)

    shift = 0
    if offset is not None:
        shift = checked_offset(offset)
    elif found.format == "COCO" and (named or truth.format == "YOLO"):
        shift = first_class(numbers, named or truth.classes, found.source)
    category = Keys([number - shift for number in numbers], category.codes)
    if has_names and (index := named or (found.classes if offset is None else None)):
        return by_index(catalogue, found, category, index)
    if offset is None and catalogue.ids:
        is_index = found.format == "YOLO" and truth.format != "YOLO" and catalogue.has_names
        if is_index or all(map(is_name, catalogue.ids)):
            raise InputError(
                f"{found.source} numbers its classes, and {truth.source} names them: {CLASS.remedy}"
            )
        if found.format in ("text", "CSV", "VOC results"):  # where a name may be all digits
            return category, catalogue.by_either(found.category.values, found.source)
    return category, catalogue.by_id(category.values)


def by_index(
    catalogue: Catalogue, found: Table, category: Keys, index: Listing
) -> tuple[Keys, list[int]]:
    """Each number stands for the name that the list gives it."""
    names = listed_names(category, index)
    if None in names and not catalogue.drops_unknown:
        code = names.index(None)
        raise InputError(
            f"{found.locate(int((category.codes == code).argmax()))}: unknown class "
            f"{category.values[code]}: the list of names has {len(index.ids)}; {CLASS.remedy}"
        )
    return catalogue.by_listed_name(category, names)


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
        f"set {option('class_offset')} to the number that it gives the first class"
    )


def warn_of_spelling(
    labels: list[str], labelled: int, truth: Table, found: Table, detections: Integers
) -> None:
    """With no list of classes, these mistakes cannot be refused."""
    if (
        labelled
        and len(labels) > labelled
        and not ((detections >= 0) & (detections < labelled)).any()
    ):
        truth.warnings.append(
            f"{truth.source} and {found.source} have no class in common ({labels[0]!r} against "
            f"{labels[labelled]!r}): check that both name their classes alike"
        )
    spelt: dict[Identifier, Identifier] = {}
    for name in filter(is_name, truth.category.values):
        if (other := spelt.setdefault(plain_class(str(name)), name)) != name:
            truth.warnings.append(
                f"{truth.source}: {brief(other)} and {brief(name)} are scored as one class: if "
                "they are two, name them apart"
            )
