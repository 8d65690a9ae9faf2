"""Where a YOLO data set keeps its labels, its pictures and its description.

Ultralytics, CVAT   data.yaml    labels/SPLIT/     images/SPLIT/
Roboflow            data.yaml    SPLIT/labels/     SPLIT/images/
Label Studio        classes.txt  labels/           images/
CVAT's YOLO 1.1     obj.names    obj_SPLIT_data/, with the pictures
Darknet, LabelImg   one folder, with _darknet.labels or classes.txt and the pictures
"""

import os
from contextlib import suppress
from pathlib import Path

from ....errors import InputError
from ...files import files_in
from ...options import option
from ..class_names import Description, read_description, read_yaml

USUAL_YAML = ("data.yaml", "data.yml", "dataset.yaml")
NAMES_FILES = ("classes.txt", "_darknet.labels", "obj.names", "classes.names")
SPLITS = ("train", "val", "valid", "validation", "test")


def absolute(folder: Path) -> Path:
    return Path(os.path.abspath(folder))  # noqa: PTH100 (a link's target is not its place)


def labels_root(folder: Path) -> Path | None:
    """Labels are kept in labels/, or in labels/SPLIT/."""
    folder = absolute(folder)
    return next((each for each in (folder, folder.parent) if each.name.lower() == "labels"), None)


def is_darknet_folder(folder: Path) -> bool:
    name = absolute(folder).name
    return name.startswith("obj_") and name.endswith("_data")


def is_place_of_labels(folder: Path) -> bool:
    return labels_root(folder) is not None or is_darknet_folder(folder)


def picture_folder(folder: Path) -> Path:
    """The same place under images/, or else the labels' own folder."""
    if root := labels_root(folder):
        pictures = root.with_name("images") / os.path.relpath(folder, root)
        if os.path.isdir(pictures):  # noqa: PTH112 (never raises)
            return pictures
    return folder


def description_of(folder: Path, own_files: list[Path]) -> Description:
    """The nearest YAML file of a data set, or else the nearest list of names."""
    root = labels_root(folder)
    above = [absolute(folder).parent] if is_darknet_folder(folder) else []
    places = [own_files, *map(files_or_none, root.parents[:2] if root else above)]
    described = Description()
    for distance, files in enumerate(places):
        # Two folders above labels/ is outside the data set, unless its YAML names our folder.
        if paths := yaml_files(files, root.parent.name if root and distance == 2 else ""):
            described = only_description(paths)
            break
    lists = (path for files in places[:2] for path in files if path.name.lower() in NAMES_FILES)
    if not described.classes and (path := next(lists, None)):
        return described._replace(classes=read_description(path).classes)
    return described


def files_or_none(folder: Path) -> list[Path]:
    with suppress(InputError):  # a folder above the labels may be closed to us
        return files_in(folder)
    return []


def yaml_files(files: list[Path], split: str) -> list[Path]:
    found = [path for path in files if path.suffix.lower() in (".yaml", ".yml")]
    usual = [path for path in found if path.name in USUAL_YAML]
    return usual[:1] or [path for path in found if describes_a_data_set(path, split)]


def describes_a_data_set(path: Path, split: str) -> bool:
    with suppress(InputError):  # any other YAML file is not ours to refuse
        content = read_yaml(path)
        splits = [content[key] for key in ("path", *SPLITS) if isinstance(content.get(key), str)]
        if isinstance(content.get("names"), list | dict) and (len(content) > 1 or not split):
            return not split or any(split in Path(each).parts for each in splits)
    return False


def only_description(paths: list[Path]) -> Description:
    first, *others = map(read_description, paths)
    for path, other in zip(paths[1:], others, strict=True):
        if other != first:
            raise InputError(
                f"{paths[0]} and {path} describe the data set differently: choose one with "
                f"{option('class_names')}"
            )
    return first
