"""Joins the two sides' classes."""

import numpy as np

from ...dataset import Classes, Identifier, Integers
from ..names import ascending, plain_class
from ..options import ReadOptions, ignored_unknowns, items, option
from ..table import Keys, Listing, Table, brief, keys
from .catalogue import (
    catalogue_of,
    distinct_labels,
    final_ids,
    renumbered,
)
from .class_keys import CLASS, ClassJoin, as_numbers, find_classes, has_own_names, is_name

Joined = tuple[Classes, Integers, Integers, ClassJoin]


def pool_classes(truth: Table, found: Table, options: ReadOptions, named: Listing | None) -> Joined:
    """For --class-agnostic: each row's index only says in which order its class comes."""
    if options.get("classes") is not None:
        return join_classes(truth, found, options, named)

    def order(category: Keys) -> Integers:
        ranked = sorted(set(map(ascending, category.values)))
        place = {key: at for at, key in enumerate(ranked)}
        return np.array([place[ascending(key)] for key in category.values], np.intp)[category.codes]

    return Classes((), ()), order(truth.category), order(found.category), ClassJoin("none")


def join_classes(truth: Table, found: Table, options: ReadOptions, named: Listing | None) -> Joined:
    """The classes, and each object's and detection's index among them; negative if left out."""
    listing = truth.classes
    names_itself = truth.format == "VOC XML" or has_own_names(truth)
    if named and not names_itself and as_numbers(truth.category.values) is not None:
        listing = named
    catalogue = catalogue_of(
        CLASS, listing, truth.category, truth.source, ignored_unknowns(options)
    )
    objects = catalogue.place(truth, truth.category, catalogue.by_id(truth.category.values))
    catalogue.hide_unused_duplicates(objects)
    labelled = len(catalogue.ids)
    shown, positions, join = find_classes(catalogue, truth, found, named, options)
    detections = catalogue.place(found, shown, positions)
    labels = catalogue.labels()
    if not catalogue.is_complete:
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
    join = join._replace(are_listed=catalogue.is_complete)
    return classes, renumbered(objects, kept, count), renumbered(detections, kept, count), join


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
            f"{labels[labelled]!r}): check that both name their classes alike, or add "
            f"{option('class_agnostic')}"
        )
    elif len(labels) > labelled:
        from difflib import get_close_matches

        is_detected = np.bincount(detections[detections >= 0], minlength=len(labels)) > 0
        missed = [name for at, name in enumerate(labels[:labelled]) if not is_detected[at]]
        for added in filter(is_name, labels[labelled:][:100]):
            truth.warnings += [
                f"{found.source} has the class {brief(added)}, and {truth.source} has "
                f"{brief(near)}: if they are one, set {option('class_map')} to {added}={near}"
                for near in get_close_matches(added, missed[:100], 1, 0.75)
            ]
    spelt: dict[Identifier, Identifier] = {}
    for name in filter(is_name, truth.category.values):
        if (other := spelt.setdefault(plain_class(str(name)), name)) != name:
            truth.warnings.append(
                f"{truth.source}: {brief(other)} and {brief(name)} are scored as one class: if "
                "they are two, name them apart"
            )
