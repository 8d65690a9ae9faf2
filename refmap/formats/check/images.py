"""The other ways to join the two sides' images."""

from collections.abc import Iterator

import numpy as np

from ...dataset import Integers
from ..names import IMAGE_SPELLINGS, UNKNOWN, find_by_id, find_by_name
from ..options import option
from .sample import LEAST_DETECTIONS, Doubt, Reading, Sample, evidence, gain_of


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
    return None


def other_joins(reading: Reading, given: Sample) -> Iterator[tuple[Integers, str, str]]:
    """Each detection's image, how it was found, and what the caller can do."""
    images, detections, keys = (
        reading.dataset.images,
        reading.dataset.detections,
        reading.tables[1].image,
    )
    if reading.options.get("images_by") is None:
        found = {
            "name": find_by_name(keys.values, images.names, IMAGE_SPELLINGS),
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
