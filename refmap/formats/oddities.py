"""What the settings make meaningless, and what has one meaning but is probably a mistake."""

from collections.abc import Iterator

import numpy as np

from ..dataset import Dataset, Detections, Objects
from ..errors import InputError
from ..protocols.record import ProtocolRecord
from .check.structure import ABOUT_ONE, are_fractions
from .options import option


def refuse_extra_pixel(dataset: Dataset, sources: list[str], is_as_given: bool) -> None:
    sides = dataset.objects.box, dataset.detections.box
    for box, other, source in zip(sides, sides[::-1], sources, strict=True):
        # Beside boxes in pixels, one or two may really be specks in the corner.
        sample = box if len(box) >= 3 else np.concatenate([box, other[:3]])
        is_normalised = (
            len(box)
            and are_fractions(sample)
            and (sample[:, :2] + sample[:, 2:] <= ABOUT_ONE).all()
        )
        if not dataset.is_in_pixels or (is_normalised and not is_as_given):
            raise InputError(
                f"{source}: every box lies within 0..1, where VOC's extra pixel has no "
                f"meaning: give a normalised layout with {option('image_sizes')}, or set "
                f"{option('coordinates')} to continuous"
            )


def oddities(dataset: Dataset, truth: str, found: str) -> Iterator[str]:
    objects, names = dataset.objects, dataset.images.names
    for rows, source, noun, cause in (
        (objects, truth, "object", ""),
        (dataset.detections, found, "detection", ", as when a distributed run pads its last batch"),
    ):
        if len(copies := exact_repeats(rows)):
            yield (
                f"{source} repeats {len(copies)} {noun}(s) exactly (in image "
                f"{names[rows.image[copies[0]]]!r}, for one){cause}: each copy counts, so remove "
                "them if they are not meant"
            )
    yield from few_images(dataset, found)
    if len(objects) > 1 and objects.is_crowd.all():
        yield (
            f"{truth} marks every object as a crowd, as some tools do for masks: if they are "
            "single objects, set iscrowd to 0"
        )
    is_token = (objects.area <= 1) & (objects.box[:, 2] * objects.box[:, 3] > 100)
    is_token &= (objects.area > 0) | (objects.shape is None)  # keypoints have their own for 0
    if 2 * np.count_nonzero(is_token) > len(objects):
        yield (
            f"{truth} gives most objects an area of 1 or less, far under their boxes', and the "
            "area decides an object's size and scales OKS: correct it, or leave it out"
        )


def unread_ignore_keys(dataset: Dataset, record: ProtocolRecord) -> Iterator[str]:
    objects = dataset.objects
    if objects.has_ignore_key is None or record.ignore_flag == "ignore":
        return
    if len(
        marked := objects.where(objects.has_ignore_key & ~(objects.is_crowd | objects.is_difficult))
    ):
        yield (
            f"the ignore key has no effect, as in pycocotools, so the objects that carry it "
            f"({len(marked)}, from annotation {marked.position[0] + 1}) count; use iscrowd to "
            "leave one out"
        )


def exact_repeats(rows: Objects | Detections) -> list[int]:
    """Each row that is the same as an earlier one."""
    score = rows.score if isinstance(rows, Detections) else rows.area
    mixed = rows.box[:, 0] * 0.7548776662  # equal for equal rows, and seldom for others
    mixed += rows.box[:, 3] * 0.5698402910
    mixed += score
    mixed += rows.image * 3.1415926536
    mixed += rows.category * 0.2718281828
    ordered = np.sort(mixed)
    if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        return []
    near = repeated[np.minimum(repeated.searchsorted(mixed), len(repeated) - 1)]
    [alike] = (near == mixed).nonzero()
    columns = [each[alike] for each in (rows.image, rows.category, score, rows.box)]
    _, firsts = np.unique(np.column_stack(columns), axis=0, return_index=True)
    copies: list[int] = np.delete(alike, firsts).tolist()
    return copies


def few_images(dataset: Dataset, found: str) -> Iterator[str]:
    count = len(dataset.images.ids)
    has_objects = np.bincount(dataset.objects.image, minlength=count) > 0
    has_detections = np.bincount(dataset.detections.image, minlength=count) > 0
    total, covered = has_objects.sum(), (has_objects & has_detections).sum()
    if len(dataset.detections) and total - covered >= max(covered, 4):
        yield (
            f"{found} has detections for only {covered:,} of the {total:,} images that have "
            f"objects, and the others' objects count as missed: if the model saw only some "
            f"images, name them with {option('image_set')}"
        )
