"""Joins the two sides' images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...dataset import Floats, Identifier, Images, Integers
from ...errors import InputError
from ..files import as_path, read_lines
from ..names import IMAGE_SPELLINGS, UNKNOWN, ascending, plain_image, stem
from ..options import IMAGES_BY, ReadOptions, chosen, ignored_unknowns, items, option
from ..table import Keys, Listing, Table, brief, keys
from .catalogue import (
    Catalogue,
    Kind,
    by_own_names,
    catalogue_of,
    final_ids,
    listed_names,
    renumbered,
)

IMAGE = Kind(
    "image",
    "images",
    IMAGE_SPELLINGS,
    plain_image,
    f"say whether images go by id or by name with {option('images_by')}",
)


def join_images(
    truth: Table, found: Table, options: ReadOptions
) -> tuple[Images, Integers, Integers]:
    """The images, and each object's and detection's index among them; negative if left out."""
    catalogue = catalogue_of(
        IMAGE, truth.images, truth.image, truth.source, ignored_unknowns(options)
    )
    objects = catalogue.place(truth, truth.image, catalogue.by_id(truth.image.values))
    labelled, kept = len(catalogue.ids), None
    if (path := options.get("image_set")) is not None:
        kept = image_set(catalogue, as_path(path, option("image_set")))
    images_by = chosen(options.get("images_by"), IMAGES_BY, "images_by")
    detections = catalogue.place(found, *find_images(catalogue, truth, found, images_by))
    warn_of_unlabelled(catalogue, labelled, truth, found, detections)

    count = len(catalogue.ids)
    if options.get("images") is not None:
        wanted = keys(items(options["images"]), "an image", lambda _: option("images")).values
        subset = catalogue.subset(wanted)
        kept = subset if kept is None else sorted(set(kept) & set(subset))
    order = sorted(
        range(count) if kept is None else kept, key=lambda at: ascending(catalogue.ids[at])
    )
    labels = catalogue.labels()
    images = Images(
        final_ids([catalogue.ids[at] for at in order]),
        tuple(labels[at] for at in order),
        stated_sizes(catalogue, truth, order),
        np.array(order, dtype=np.intp),
    )
    return images, renumbered(objects, order, count), renumbered(detections, order, count)


def stated_sizes(catalogue: Catalogue, truth: Table, order: Sequence[int]) -> Floats:
    if truth.images is None or truth.images.sizes is None:
        return np.full((len(order), 2), np.nan)
    listed_at = {key: at for at, key in enumerate(truth.images.ids)}
    rows = [listed_at.get(catalogue.ids[at], UNKNOWN) for at in order]
    sizes = truth.images.sizes
    if UNKNOWN in rows:
        sizes = np.concatenate([sizes, [(np.nan, np.nan)]])
    sizes = sizes.take(rows, axis=0)
    sizes[(sizes <= 0) | (sizes > 1e9)] = np.nan  # tools write 0 for a size that they do not know
    return sizes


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


def find_images(
    catalogue: Catalogue, truth: Table, found: Table, images_by: str | None
) -> tuple[Keys, list[int]]:
    image = found.image
    if "position" in (found.images_by, truth.images_by) and found.format == "per-image":
        return image, find_by_position(catalogue, truth, found)
    if images_by == "id":
        return image, catalogue.by_id(image.values)
    if found.images and any(found.images.names):
        is_named = catalogue.has_names or "name" in (truth.images_by, images_by)
        if is_named or goes_by_name(catalogue, truth, found, found.images):
            return by_own_names(catalogue, truth, found, image, found.images)
    if images_by == "name":
        return image, catalogue.by_name(image.values)
    if found.images_by == "name":
        return image, find_named(catalogue, image.values, found.source)
    if found.images_by == "id":
        return image, catalogue.by_id(image.values)
    return image, catalogue.by_either(image.values, found.source)


def goes_by_name(catalogue: Catalogue, truth: Table, found: Table, own: Listing) -> bool:
    """The detections have ids and names. Which of them are the ground truth's bare keys?"""
    by_name = catalogue.by_name(listed_names(found.image, own))
    if truth.images_by != "either" or max(by_name, default=UNKNOWN) < 0:
        return False
    by_id = catalogue.by_id(found.image.values)
    if max(by_id) >= 0 and by_id != by_name:
        raise InputError(
            f"the images of {truth.source} fit both the ids and the file names in {found.source}: "
            f"{IMAGE.remedy}"
        )
    return True


def find_by_position(catalogue: Catalogue, truth: Table, found: Table) -> list[int]:
    """Dicts with no image_id stand for the ground truth's images, in turn."""
    count = len(found.image.values)
    is_ordered = truth.format == "per-image" or catalogue.ids == sorted(
        catalogue.ids, key=ascending
    )
    if truth.images is None or not is_ordered:
        raise InputError(
            f"{found.source} has a dict for each image, and the order of the images in "
            f"{truth.source} is not certain: give each dict an image_id"
        )
    if count != len(catalogue.ids):
        raise InputError(
            f"{found.source} has {count} images, and {truth.source} has {len(catalogue.ids)}: "
            "give a dict for every image, in the same order, or give every dict an image_id"
        )
    return list(range(count))


def warn_of_unlabelled(
    catalogue: Catalogue, labelled: int, truth: Table, found: Table, detections: Integers
) -> None:
    """A background image often has no label file, but seldom lacks its XML."""
    added = catalogue.ids[labelled:]
    if not added or not labelled:
        return
    shared = int(np.count_nonzero(np.bincount(detections[detections >= 0])[:labelled]))
    is_most = len(added) > max(shared, 2)
    if truth.format == "VOC XML" or is_most or not shared:
        truth.warnings.append(
            f"{truth.source} lacks {len(added)} of the images ({brief(added[0])}, for one), so "
            f"they count as having no objects: if that is wrong, see how {found.source} names them"
        )
