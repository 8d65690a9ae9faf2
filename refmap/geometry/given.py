"""Overlaps that the caller has computed, such as those of rotated or 3D boxes.

They travel in the `shape` columns, so the dataset can be scored under any protocol: an object's
shape is a key, and a detection's is a function from such a key to their overlap.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..dataset import Dataset, Detections, Floats, Identifier, Integers, Objects
from ..engine.ordering import places_within
from ..engine.pairs import everywhere
from ..engine.protocol import Protocol
from ..errors import InputError
from . import GIVEN
from .record import IouType

# For each image id, its detections × its objects; or a function of the two records' positions.
GivenOverlaps = Mapping[Any, Any] | Callable[[int, int], float]
LookUp = Callable[[int], float]

ROUNDING = 1e-6  # how far float32 arithmetic may carry an overlap outside 0..1


def given_overlap(dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
    look_ups, keys = dataset.detections.shape, dataset.objects.shape
    assert look_ups is not None and keys is not None
    pairs = zip(look_ups[detections].tolist(), keys[objects].tolist(), strict=True)
    return np.array([look_up(key) for look_up, key in pairs], dtype=np.float64)


def measure(boxes: Protocol, has_crowds: bool) -> Protocol:
    return replace(boxes, windows=everywhere, overlap=given_overlap)


IOU_TYPE = IouType(name=GIVEN, measure=measure)


def with_overlaps(dataset: Dataset, given: GivenOverlaps) -> Dataset:
    objects, detections = dataset.objects, dataset.detections
    look_ups: list[LookUp]
    if isinstance(given, Mapping):
        matrices = checked_matrices(given, dataset)
        rows = zip(detections.image.tolist(), input_places(detections).tolist(), strict=True)
        look_ups = [matrices[image][row].item for image, row in rows]
        keys = input_places(objects)
    elif callable(given):
        look_ups = [partial(checked_call, given, each) for each in detections.position.tolist()]
        keys = objects.position
    else:
        raise InputError(
            "overlaps must map each image id to a matrix of its detections × its objects, or be "
            "a function of a detection's and an object's position in the input"
        )
    has_sizes = not (np.isnan(objects.area).any() or np.isnan(detections.area).any())
    return replace(
        dataset,
        objects=replace(objects, shape=keys),
        detections=replace(detections, shape=np.fromiter(look_ups, object, len(look_ups))),
        is_in_pixels=dataset.is_in_pixels and has_sizes,
    )


def input_places(rows: Objects | Detections) -> Integers:
    """Of each row among those of its image."""
    order = rows.position.argsort()
    places = np.empty_like(order)
    places[order] = places_within(rows.image[order])
    return places


def checked(values: Any, name: str) -> Floats:
    try:
        overlaps = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers, in rows of equal length") from None
    is_valid = (overlaps >= -ROUNDING) & (overlaps <= 1 + ROUNDING)
    if not is_valid.all():
        raise InputError(f"{name} must be from 0 to 1, not {overlaps[~is_valid][0]:g}")
    return overlaps


def checked_call(function: Callable[[int, int], float], detection: int, candidate: int) -> float:
    value = function(detection, candidate)
    if isinstance(value, float) and 0 <= value <= 1:
        return value
    name = f"overlaps({detection}, {candidate})"
    if value is None or (overlap := checked(value, name)).size != 1:
        raise InputError(f"{name} must return one number, from 0 to 1")
    return overlap.item()


def checked_matrices(given: Mapping[Any, Any], dataset: Dataset) -> list[Floats]:
    """One for each image. Ids are compared as text, since JSON turns the key 7 into "7"."""
    ids = dataset.images.ids
    matrices = {str(image): matrix for image, matrix in given.items()}
    if len(matrices) < len(given):
        raise InputError("overlaps has one image id both as a number and as text: keep one")
    if unknown := matrices.keys() - map(str, ids):
        raise InputError(
            f"overlaps has the image id {min(unknown)!r}, which the ground truth lacks: "
            "key each matrix by its image's id"
        )
    rows = np.bincount(dataset.detections.image, minlength=len(ids)).tolist()
    columns = np.bincount(dataset.objects.image, minlength=len(ids)).tolist()
    return [
        checked_matrix(matrices.get(str(image)), image, (rows[index], columns[index]))
        for index, image in enumerate(ids)
    ]


def checked_matrix(matrix: Any, image: Identifier, shape: tuple[int, int]) -> Floats:
    """An image with no detection or no object needs no matrix."""
    name = f"the overlaps of image {image!r}"
    overlaps = np.zeros(0) if matrix is None else checked(matrix, name)
    if overlaps.shape != shape and (overlaps.size or 0 not in shape):
        found = "missing" if matrix is None else f"of shape {overlaps.shape}"
        raise InputError(
            f"{name} are {found}: give a row for each of its {shape[0]} detection(s) and a column "
            f"for each of its {shape[1]} object(s), of all classes and in input order"
        )
    return overlaps.reshape(shape)
