"""Joins the two sides' classes."""

from collections.abc import Sequence

from ..dataset import Classes, Identifier, Integers
from ..errors import InputError
from .catalogue import (
    Catalogue,
    Kind,
    catalogue_of,
    distinct_labels,
    final_ids,
    renamed_in,
    renumbered,
)
from .names import CLASS_SPELLINGS, ascending, canonical, find_by_id, folded
from .options import ReadOptions, ignored_unknowns, items, option
from .table import Keys, Listing, Table, identifier, keys

CLASS = Kind(
    "class",
    "classes",
    CLASS_SPELLINGS,
    f"say what the detections' class numbers mean with {option('class_names')} or "
    f"{option('class_offset')}",
)


def join_classes(
    truth: Table, found: Table, options: ReadOptions
) -> tuple[Classes, Integers, Integers]:
    """The classes, and each object's and detection's index among them; negative if left out."""
    named = None
    if (given := options.get("class_names")) is not None:
        from .class_names import class_listing

        named = class_listing(given)
    listing = truth.classes
    has_own_names = truth.format == "VOC XML" or (listing and truth.format == "COCO")
    if named and not has_own_names and as_numbers(truth.category.values) is not None:
        listing = named
    catalogue = catalogue_of(
        CLASS, listing, truth.category, truth.source, ignored_unknowns(options)
    )
    objects = catalogue.place(
        truth, truth.category, find_by_id(truth.category.values, catalogue.ids)
    )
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


def find_classes(
    catalogue: Catalogue, truth: Table, found: Table, named: Listing | None, offset: object
) -> tuple[Keys, list[int]]:
    category = found.category
    numbers = as_numbers(category.values)
    has_numbers_only = not catalogue.has_names and as_numbers(catalogue.ids) is not None
    if numbers is None:
        if has_numbers_only and catalogue.ids and all(map(is_name, category.values)):
            raise InputError(
                f"{found.source} names its classes, and {truth.source} numbers them: "
                f"give the names in order with {option('class_names')}"
            )
        return category, catalogue.by_either(category.values, found.source)
    if not numbers:
        return category, []

    own = named or (found.classes if offset is None else None)
    if offset is not None:
        shift = canonical(identifier(offset) or 0)
        if identifier(offset) is None or not isinstance(shift, int):
            raise InputError(f"{option('class_offset')} must be a whole number, not {offset!r}")
    elif found.format == "COCO" and not found.classes and (named or truth.format == "YOLO"):
        shift = first_class(numbers, named or truth.classes, found.source)
    else:
        shift = 0
    category = Keys([number - shift for number in numbers], category.codes)
    by_id = catalogue.by_id(category.values)
    if own and any(own.names) and (truth.format == "VOC XML" or not has_numbers_only):
        if named and min(listed := find_by_id(category.values, named.ids)) < 0:
            code = listed.index(min(listed))
            if not catalogue.drops_unknown:
                raise InputError(
                    f"{found.locate(int((category.codes == code).argmax()))}: class "
                    f"{numbers[code]} has no name in {option('class_names')}: complete the list"
                )
            by_id = [
                min(pair) if pair[1] < 0 else pair[0] for pair in zip(by_id, listed, strict=True)
            ]
        return renamed_in(catalogue, found, category, own, by_id)
    is_index = found.format == "YOLO" and truth.format != "YOLO" and catalogue.has_names
    if (catalogue.ids and all(map(is_name, catalogue.ids))) or (is_index and offset is None):
        raise InputError(
            f"{found.source} numbers its classes, and {truth.source} names them: {CLASS.remedy}"
        )
    if found.format in ("text", "CSV", "VOC results") and offset is None:
        return category, catalogue.by_either(category.values, found.source)
    return category, by_id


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
    """With no list to hold them to, a misspelt class is simply another class."""
    if (
        labelled
        and len(labels) > labelled
        and not ((detections >= 0) & (detections < labelled)).any()
    ):
        truth.warnings.append(
            f"{truth.source} and {found.source} have no class in common ({labels[0]!r} against "
            f"{labels[labelled]!r}): check that both name their classes alike"
        )
    spelt: dict[str, str] = {}
    for label in labels:
        if (other := spelt.setdefault(folded(label), label)) != label:
            truth.warnings.append(
                f"{other!r} and {label!r} are scored as two classes: if they are one, spell it "
                "one way"
            )
