"""The other ways to join the two sides' images."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...dataset import Floats, Integers
from ..names import IMAGE_SPELLINGS, UNKNOWN, find_by_id, find_by_name
from ..options import option
from .sample import LEAST_DETECTIONS, Doubt, Reading, Sample, best_rows, evidence, gain_of, spread

MOST_IMAGES = 20  # whose own image is searched for among all
LEAST_MET = 3  # objects of one image, since one or two are met by chance somewhere


def doubt(reading: Reading, given: Sample) -> Doubt | None:
    if given.fits_well:
        return None
    detections = reading.dataset.detections
    for image, way, remedy in other_joins(reading, given):
        if gain := gain_of(given.with_detections(image, detections.score, detections.box), given):
            return Doubt(
                f"{reading.tables[1].source}: its images look joined to the wrong ones: "
                f"{evidence(gain, given)} {way}; if so, {remedy}",
                gain.is_beyond_chance and len(detections) >= LEAST_DETECTIONS,
            )
    if 3 * given.met < given.most_met and len(detections) >= LEAST_DETECTIONS:
        return in_another_order(reading)
    return None


def in_another_order(reading: Reading) -> Doubt | None:
    """As when a loader shuffles, or sorts 10 before 9. Each image's best detections find theirs."""
    dataset = reading.dataset
    counts = np.bincount(dataset.detections.image)
    [images] = (counts >= LEAST_MET).nonzero()
    images = images[spread(len(images), MOST_IMAGES)]
    quota = np.bincount(images, minlength=len(counts)) * 2 * LEAST_MET
    rows = best_rows(quota, dataset.detections.image, dataset.detections.score)
    probes = dataset.detections.take(rows)
    corners = np.ascontiguousarray(corners_of(dataset.objects.box).T)
    homes = {
        image: image_that_fits(probes.box[probes.image == image], corners, dataset.objects.image)
        for image in images.tolist()
    }
    moved = {home: image for image, home in homes.items() if home not in (None, image)}
    stayed = sum(image == home for image, home in homes.items())
    if len(moved) < max(3, len(homes) / 5, 2 * stayed):
        return None
    home, image = next(iter(moved.items()))
    names = dataset.images.names
    return Doubt(
        f"{reading.tables[1].source}: its images look joined to the wrong ones: of {len(homes)} "
        f"tried, {len(moved)} fit another image far better, as {names[image]!r} fits "
        f"{names[home or 0]!r}; if so, give each image the ground truth's own id or name",
        True,
    )


def corners_of(box: Floats) -> Floats:
    return np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])


def image_that_fits(boxes: Floats, object_corners: Floats, object_image: Integers) -> int | None:
    """The one in which several of these boxes lie on objects, and in no other nearly as many."""
    met: Counter[int] = Counter()
    is_free = np.ones(len(object_image), dtype=bool)  # so that repeats count once
    for corners, leeway in zip(corners_of(boxes), np.tile(boxes[:, 2:], 2) * 0.15, strict=True):
        [rows] = (np.abs(object_corners[0] - corners[0]) < leeway[0]).nonzero()
        rows = rows[(np.abs(object_corners[:, rows].T - corners) < leeway).all(axis=1)]
        met.update(set(object_image[rows[is_free[rows]]].tolist()))
        is_free[rows] = False
    (image, most), (_, next_most), *_ = *met.most_common(2), (0, 0), (0, 0)
    return image if most >= max(LEAST_MET, next_most + 2) else None


def other_joins(reading: Reading, given: Sample) -> Iterator[tuple[Integers, str, str]]:
    """Each detection's image, how it was found, and what the caller can do."""
    images, detections, keys = (
        reading.dataset.images,
        reading.dataset.detections,
        reading.tables[1].image,
    )
    if reading.options.get("images_by") is None:
        found = {
            "name": find_by_name(keys.values, images.names, IMAGE_SPELLINGS[-1:]),
            "id": find_by_id(keys.values, images.ids),
        }
        for key, positions in found.items():
            if key != reading.joins.images_by:
                image = np.maximum(positions, UNKNOWN)[keys.codes[detections.position]]
                yield image, f"by {key}", f"set {option('images_by')} to {key}"
    if 3 * given.met >= given.most_met:  # a tracker may lag by a frame
        return
    for step, which in ((1, "next"), (-1, "one before")):
        image = detections.image + step
        image[image == len(images.ids)] = UNKNOWN
        remedy = "number both sides' images alike, from 0 or from 1"
        yield image, f"if each image is taken for the {which}", remedy
