"""The VOC kit's results: a file for each class, named for the set of images that it covers."""

import re
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ..options import Side
from ..table import Keys, Table, keys
from .text_rows import box_and_score, read_text_rows, refuse_extra_numbers, split_rows

# As in comp4_det_test_cat. Some tools add a run's id, or leave out the competition.
RESULTS_NAME = re.compile(
    r"(?:comp\d_(?:.*_)?det_([^_]+)|det_(train|val|trainval|test))_(.+)", re.IGNORECASE
)
OTHER_TASK = re.compile(r"comp\d+_(?:.*_)?(?:cls|action|layout)_[^_]+_", re.IGNORECASE)


def is_named_as_results(path: Path) -> bool:
    return RESULTS_NAME.fullmatch(path.stem) is not None


def without_other_tasks(files: list[Path]) -> list[Path]:
    """The kit keeps the results of classification in the same folder."""
    return [path for path in files if is_named_as_results(path) or not OTHER_TASK.match(path.stem)]


def read_voc_results(source: Path, files: list[Path], side: Side) -> Table:
    named = [RESULTS_NAME.fullmatch(path.stem) for path in files]
    classes = [each[3] if each else path.stem for each, path in zip(named, files, strict=True)]
    image_sets = sorted({each[1] or each[2] for each in named if each})
    if len(image_sets) > 1:
        raise InputError(
            f"{source} has results for the sets {' and '.join(image_sets[:2])}: keep only one in it"
        )
    table = read_class_files(source, files, classes, side, "xmin ymin xmax ymax")
    confidence = side.confidence or "first"
    box, score = box_and_score(table.box, confidence)
    return replace(
        table,
        box=box,
        score=score,
        layout=side.layout_that_fits("xyxy", str(source)),
        image_set=image_sets[0] if image_sets else None,
        layout_from="names",
        confidence=confidence,
    )


def read_class_files(
    source: Path, files: list[Path], classes: list[str], side: Side, coordinates: str
) -> Table:
    """As VOC and DOTA write them. For now, `box` holds all the numbers of a row."""
    if len(set(classes)) < len(classes):
        raise InputError(f"{source} has two results files for one class: keep only one run in it")
    rows, form = read_text_rows(files, side), f"an image, a confidence, and {coordinates}"
    names, values = split_rows(rows, rows.lines, 1 + len(coordinates.split()), form)
    image = keys(names, "the image", rows.locate)
    refuse_extra_numbers(rows, image, form)
    return Table(
        str(source),
        "VOC results",
        rows.locate,
        image,
        Keys([*classes], rows.file),
        values,
        "xywh",
        images_by="name",
        first_cell="image",
        warnings=rows.warnings,
    )
