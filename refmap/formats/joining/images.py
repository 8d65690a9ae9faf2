"""Joins the two sides' images."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...dataset import Floats, Identifier, Images, Integers
from ...errors import InputError
from ..files import as_path
from ..names import IMAGE_SPELLINGS, UNKNOWN, ascending, folders_agree, plain_image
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
from .image_set import find_named, image_set

IMAGE = Kind(
    "image",
    "images",
    IMAGE_SPELLINGS,
    plain_image,
    f"say whether images go by id or by name with {option('images_by')}",
)


def join_images(
    truth: Table, found: Table, options: ReadOptions, named_set: Path | None
) -> tuple[Images, Integers, Integers, str]:
    """The images; each object's and detection's index, negative if left out; and the key used."""
    catalogue = catalogue_of(
        IMAGE, truth.images, truth.image, truth.source, ignored_unknowns(options)
    )
    objects = catalogue.place(truth, truth.image, catalogue.by_id(truth.image.values))
    labelled, kept = len(catalogue.ids), None
    path: object = named_set or options.get("image_set")
    if path is not None:
        kept = image_set(catalogue, as_path(path, option("image_set")))
    images_by = chosen(options.get("images_by"), IMAGES_BY, "images_by")
    shown, positions = find_images(catalogue, truth, found, images_by)
    refuse_two_files(found, positions)
    if not options.get("as_given"):
        refuse_two_folders(found, shown, positions)
    detections = catalogue.place(found, shown, positions)
    if named_set and kept and (is_outside := ~np.isin(detections, [*kept, UNKNOWN])).any():
        raise InputError(
            f"{found.locate(int(is_outside.argmax()))}: the file is named for {named_set}, which "
            f"lacks this image: name the images to score with {option('image_set')}, or to score "
            f"them all, add {option('as_given')}"
        )
    if kept is None:
        if not options.get("as_given"):
            refuse_other_images(catalogue, labelled, truth, found, positions)
        warn_of_unlabelled(catalogue, labelled, truth, found, detections)

    count = len(catalogue.ids)
    if options.get("images") is not None:
        wanted = keys(items(options["images"]), "an image", lambda _: option("images")).values
        subset = catalogue.subset(wanted)
        kept = subset if kept is None else sorted(set(kept) & set(subset))
    # C4: pycocotools sorts ids as they are written, so as text "10" comes before "9".
    are_text = truth.format == found.format == "COCO" and all(
        isinstance(key, str) for key in chain(catalogue.ids, found.image.values)
    )
    rank: Callable[[Identifier], Any] = str if are_text else ascending
    order = sorted(range(count) if kept is None else kept, key=lambda at: rank(catalogue.ids[at]))
    labels, ids = catalogue.labels(), [catalogue.ids[at] for at in order]
    images = Images(
        tuple(ids) if are_text and ids != sorted(ids, key=ascending) else final_ids(ids),
        tuple(labels[at] for at in order),
        stated_sizes(catalogue, truth, order),
        np.array(order, dtype=np.intp),
    )
    if images_by is None:
        is_named = shown is not found.image or "name" in (truth.images_by, found.images_by)
        images_by = "name" if is_named or catalogue.are_names(shown.values[:1]) else "id"
    key = "position" if is_by_position(truth, found) else images_by
    return images, renumbered(objects, order, count), renumbered(detections, order, count), key


def is_by_position(truth: Table, found: Table) -> bool:
    return "position" in (found.images_by, truth.images_by) and found.format == "per-image"


def refuse_two_files(found: Table, positions: list[int]) -> None:
    """Such as run1/a.txt and run2/a.txt, which would count each detection twice."""
    first_of: dict[int, Identifier] = {}
    if found.format in ("text", "YOLO"):
        for name, at in zip(found.image.values, positions, strict=True):
            if at >= 0 and (other := first_of.setdefault(at, name)) != name:
                raise InputError(
                    f"{found.source}: {brief(other)} and {brief(name)} are files for one image: "
                    "remove one, or give only its folder"
                )


def refuse_two_folders(found: Table, shown: Keys, positions: list[int]) -> None:
    """a/1.jpg and b/1.jpg are two images, although each of them alone would be 1.jpg."""
    first_of: dict[int, Identifier] = {}
    for name, at in zip(shown.values, positions, strict=True):
        other = first_of.setdefault(at, name)
        if at >= 0 and other != name and not folders_agree(str(other), str(name)):
            raise InputError(
                f"{found.source}: {brief(other)} and {brief(name)} would be scored as one image: "
                "name the ground truth's images with their folders too, or keep one folder's "
                f"detections; or if they are one image, add {option('as_given')}"
            )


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


def find_images(
    catalogue: Catalogue, truth: Table, found: Table, images_by: str | None
) -> tuple[Keys, list[int]]:
    image = found.image
    if is_by_position(truth, found):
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


def refuse_other_images(
    catalogue: Catalogue, labelled: int, truth: Table, found: Table, positions: list[int]
) -> None:
    """No image in common, and too many for a few false positives on background images."""
    added = catalogue.ids[labelled:]
    if not added or not labelled or any(0 <= at < labelled for at in positions):
        return
    if min(labelled, len(added)) < 3 and len(found.box) < 10:
        return
    remedy = "give the same split on both sides, with its images named alike"
    if found.format == "text" and 0 <= catalogue.by_name(found.category.values)[0] < labelled:
        remedy = f"with a file for each class, set {option('dt_layout')} to voc-results"
    raise InputError(
        f"{truth.source} and {found.source} have no image in common ({brief(catalogue.ids[0])} "
        f"against {brief(added[0])}): {remedy}; or to count every detection as false, add "
        f"{option('as_given')}"
    )


def warn_of_unlabelled(
    catalogue: Catalogue, labelled: int, truth: Table, found: Table, detections: Integers
) -> None:
    """A background image has no label file in YOLO, at times in others, and seldom in VOC."""
    added = catalogue.ids[labelled:]
    if not added or not labelled:
        return
    shared = int(np.count_nonzero(np.bincount(detections[detections >= 0])[:labelled]))
    is_most = len(added) > max(shared, 2)
    is_many = truth.format != "YOLO" and 10 * len(added) >= max(labelled, 20)
    if truth.format == "VOC XML" or is_most or is_many or not shared:
        truth.warnings.append(
            f"{truth.source} lacks {len(added)} of the images ({brief(added[0])}, for one), so "
            f"they count as having no objects: if that is wrong, see how {found.source} names them"
            + f", or to leave them out, set {option('ignore_unknown')} to images"
            * (truth.images is not None)
        )
