"""What is particular to YOLO's labels: their place in a data set, and rows that are not boxes."""

import os
from pathlib import Path

from ...errors import InputError
from ..options import Side
from ..table import Listing
from .class_names import listing_of, read_names_file, read_yaml
from .decimals import is_number
from .text_rows import TextRows, wrong_row

DESCRIPTIONS = ("data.yaml", "data.yml", "dataset.yaml")


def labels_root(folder: Path) -> Path | None:
    """Labels are kept in labels/, or in labels/SPLIT/."""
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (a link's target is not its place)
    return next((each for each in (folder, folder.parent) if each.name.lower() == "labels"), None)


def description_file(folder: Path) -> Path | None:
    """data.yaml is beside labels/, or beside SPLIT/ in SPLIT/labels/."""
    places = [folder]
    if root := labels_root(folder):
        places += root.parents[:2]
    paths = (place / name for place in places for name in DESCRIPTIONS)
    return next(filter(os.path.isfile, paths), None)


def image_folder(folder: Path) -> Path | None:
    """The same place under images/."""
    if root := labels_root(folder):
        images = root.with_name("images") / os.path.relpath(folder, root)
        return images if os.path.isdir(images) else None  # noqa: PTH112 (never raises)
    return None


def is_label_folder(folder: Path, rows: TextRows, side: Side, names_file: Path | None) -> bool:
    """Kept where YOLO keeps its labels, and with rows that begin as YOLO's do."""
    has_names = not side.is_detections and (names_file or description_file(folder))
    if not (labels_root(folder) or has_names):
        return False
    first_rows = (line.split() for line in rows.lines[:100])
    return all(
        is_number(row[0]) and all(abs(float(each)) <= 2 for each in filter(is_number, row[1:5]))
        for row in first_rows
    )


def listed_classes(folder: Path, names_file: Path | None, looks_for_yaml: bool) -> Listing | None:
    if looks_for_yaml and (path := description_file(folder)):
        content = read_yaml(path)
        return listing_of(content["names"], str(path)) if "names" in content else None
    return read_names_file(names_file) if names_file else None


def has_keypoints(folder: Path) -> bool | None:
    """None if there is no data.yaml to say."""
    path = description_file(folder)
    return "kpt_shape" in read_yaml(path) if path else None


def box_lines(
    rows: TextRows, confidence: str | None, has_keypoints: bool | None, form: str
) -> list[str]:
    """A polygon stands for the box around it. In a pose's row, the box comes first."""
    lines = list(rows.lines)
    polygons: dict[int, list[str]] = {}
    for row, line in enumerate(lines):
        name, *values = line.split()
        if len(values) <= 4 + bool(confidence):
            continue
        before = [values.pop(0)] if confidence == "first" else []
        after = [values.pop()] if confidence == "last" else []
        if has_keypoints:
            box = values[:4]
        elif len(values) >= 6 and len(values) % 2 == 0 and (around := box_around(values)):
            box, polygons[row] = around, values
        else:
            raise wrong_row(rows, row, form)
        lines[row] = " ".join([name, *before, *box, *after])
    is_uniform = len(polygons) == len(lines) and len(set(map(len, polygons.values()))) == 1
    if has_keypoints is None and is_uniform and all(map(may_be_a_pose, polygons.values())):
        raise InputError(
            f"{rows.files[0].parent}: the rows could be polygons, or boxes followed by keypoints; "
            "put the data set's data.yaml in that folder (for poses it has kpt_shape)"
        )
    return lines


def may_be_a_pose(values: list[str]) -> bool:
    """A box, and then points of two or three numbers that lie about it or are unlabelled."""
    x, y, width, height, *rest = map(float, values)

    def is_about_the_box(across: float, down: float) -> bool:
        is_near = abs(across - x) <= 0.6 * width and abs(down - y) <= 0.6 * height
        return is_near or across == down == 0

    is_in_image = max(abs(x - 0.5) + width / 2, abs(y - 0.5) + height / 2) <= 0.51
    return is_in_image and any(
        len(rest) % step == 0 and all(map(is_about_the_box, rest[::step], rest[1::step]))
        for step in (2, 3)
    )


def box_around(polygon: list[str]) -> list[str] | None:
    """None unless every value is a number near 0..1, which a keypoint's visibility of 2 is not."""
    try:
        values = list(map(float, polygon))
    except ValueError:
        return None
    if not all(-1 < value < 2 for value in values):
        return None
    left, right, top, bottom = (pick(values[at::2]) for at in (0, 1) for pick in (min, max))
    return list(map(repr, ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)))
