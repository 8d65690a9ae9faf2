"""The check of a reading against the data.

A poor detector is not a misread file. So a reading is refused only when another one fits far
better, or when the numbers of one side cannot be what they are read as.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...dataset import Dataset
from ...errors import InputError
from ..options import option
from . import boxes, classes, images, scale, structure
from .sample import Doubt, Reading, sample_of


def checked(reading: Reading) -> tuple[Dataset, list[str]]:
    """The data set to score, and a warning for each doubt that is too weak for a refusal."""
    warnings = []
    for doubt in doubts(reading):
        if doubt.is_certain:
            raise InputError(f"{doubt.message}; or to score it as it is, add {option('as_given')}")
        warnings.append(doubt.message)
    dataset = reading.dataset
    if structure.has_no_pixels(reading):
        dataset = replace(dataset, is_in_pixels=False)
    return dataset, warnings


def doubts(reading: Reading) -> Iterator[Doubt]:
    """The fit comes first, since it can name the right option and not only the wrong one."""
    sample = sample_of(reading.dataset)
    misfit = None
    if reading.sides[0].iou_type.scores_boxes:
        misfit = sample and (boxes.doubt(reading, sample) or scale.doubt(reading, sample))
        if misfit:
            yield misfit
        yield from (
            each for each in structure.doubts(reading, sample) if each.is_certain or not misfit
        )
    else:
        yield from structure.shapes_as_fractions(reading)
        if sample and reading.sides[0].iou_type.has_skeleton:
            from . import poses

            if misfit := poses.doubt(reading, sample):
                yield misfit
    if sample and not misfit:
        yield from filter(None, (check(reading, sample) for check in (images.doubt, classes.doubt)))
