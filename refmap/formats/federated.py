"""The ground truth of LVIS and Open Images, which has labels for whole images beside its boxes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..dataset import Dataset, Identifier, ImageLabels, Integers
from ..errors import InputError
from .files import as_path
from .joining.catalogue import first_found
from .names import CLASS_SPELLINGS, IMAGE_SPELLINGS, Spelling, find_by_id, find_by_name
from .options import ReadOptions, Side, option
from .table import Keys, Listing, Table

LARGEST_FRACTION = 2.0  # of an image's side: a box may stick out


def as_open_images(
    truth: Table, found: Table, sides: tuple[Side, Side], options: ReadOptions
) -> Table:
    """With its two other files, if they are given. Other ground truth is left as it is."""
    labels, hierarchy = options.get("image_labels"), options.get("hierarchy")
    if labels is not None:
        from .readers.image_labels import read_labels_file

        truth.labels = read_labels_file(as_path(labels, option("image_labels")), sides[0])
        truth.made_for, truth.frequencies = "Open Images", None
        flatten_inverted_boxes(found, sides[1])
    if hierarchy is not None:
        from .hierarchy import expanded

        if truth.classes:
            raise InputError(
                f"{option('hierarchy')} needs boxes that give their classes by LabelName, as in "
                f"Open Images' CSV files, and {truth.source} has a list of classes"
            )
        truth = expanded(truth, hierarchy, sides[0])
    if truth.made_for == "Open Images" and truth.format == "CSV":
        list_what_is_named(truth)
        for table, side in zip((truth, found), sides, strict=True):
            are_fractions = len(table.box) and np.median(table.box[:1000]) <= LARGEST_FRACTION
            if table.layout == "xyxy" and side.layout is None and are_fractions:
                table.layout = "normalised-xyxy"
    return truth


def flatten_inverted_boxes(found: Table, side: Side) -> None:
    """O4 drops such a detection, as it does a flat one. But if most are so, they are misread."""
    if not found.layout.endswith("xyxy"):
        return
    count = np.count_nonzero((found.box[:, 2:] < found.box[:, :2]).any(axis=1))
    if count and (side.is_as_given or count < 10 or 2 * count < len(found.box)):
        found.box[:, 2:] = np.maximum(found.box[:, 2:], found.box[:, :2])
        found.warnings.append(
            f"{found.source} has {count} box(es) with max < min, which Open Images drops"
        )


def list_what_is_named(truth: Table) -> None:
    """An image may have labels and no box. And /m/0kpt_ is not another spelling of /m/0kpt."""
    if truth.labels and truth.images and not any(truth.images.names) and truth.images.sizes is None:
        named = truth.labels.image.values
        known = find_by_id(named, truth.images.ids)
        ids = [*truth.images.ids, *(key for key, at in zip(named, known, strict=True) if at < 0)]
        truth.images = Listing(ids, [None] * len(ids), is_complete=False)
    if truth.classes is None:
        names = sorted(truth.category.values, key=str)
        truth.classes = Listing(names, [None] * len(names), is_complete=False)


def with_labels(dataset: Dataset, truth: Table) -> Dataset:
    """A label of an image or a class that is not scored changes nothing, and is left out."""
    if truth.labels is None:
        return dataset
    images, classes = dataset.images, dataset.classes
    labels = ImageLabels(
        positions(truth.labels.image, images.ids, images.names, IMAGE_SPELLINGS),
        positions(truth.labels.category, classes.ids, classes.names, CLASS_SPELLINGS),
        truth.labels.label,
    )
    if truth.frequencies:
        letters = list(truth.frequencies.values())
        found = find_by_id(classes.ids, list(truth.frequencies))
        classes = replace(classes, frequencies=tuple(letters[at] for at in found))
    is_scored = (labels.image >= 0) & (labels.category >= 0)
    if truth.made_for == "Open Images" and len(labels) >= 10 and not is_scored.any():
        truth.warnings.append(
            f"no image label is of an image and a class of {truth.source}: are they of one split?"
        )
    return replace(dataset, classes=classes, labels=labels.where(is_scored))


def positions(
    keys: Keys, ids: Sequence[Identifier], names: Sequence[str], spellings: Sequence[Spelling]
) -> Integers:
    """A number is an id. Text is an id, or else a name."""
    found = find_by_id(keys.values, ids)
    texts = [
        key if at < 0 and isinstance(key, str) else None
        for key, at in zip(keys.values, found, strict=True)
    ]
    found = first_found(found, find_by_name(texts, names, spellings))
    return np.array(found, dtype=np.intp)[keys.codes]
