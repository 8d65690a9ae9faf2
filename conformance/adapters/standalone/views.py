"""The case as a Python adapter gets it: a dict, with the forms that evaluators commonly take."""

from __future__ import annotations

import copy
import os
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import files, official_files
from .groups import Group, grouped
from .images import Image, ids_of, images_of, index_in, indices_of, is_difficult, laid_out

if TYPE_CHECKING:
    JsonObject = dict[str, Any]
else:
    JsonObject = dict  # Python 3.8 cannot subscript it


def by_place_or_key(paths: Any, key: Any) -> Any:
    return paths._asdict()[key] if isinstance(key, str) else tuple(paths)[key]


class Paths(NamedTuple):
    ground_truth: str
    detections: str

    def __getitem__(self, key: Any) -> Any:
        return by_place_or_key(self, key)


class VocPaths(NamedTuple):
    annotations: str  # a folder of <image>.xml
    results: str  # a folder of <class>.txt
    image_set: str  # a file of the images' names

    def __getitem__(self, key: Any) -> Any:
        return by_place_or_key(self, key)


class OpenImagesPaths(NamedTuple):
    boxes: str
    image_labels: str
    predictions: str


class CaseViews(JsonObject):
    """Each call builds its view afresh. Files last until the adapter returns."""

    def __init__(self, case_input: dict[str, Any], scratch: str | None = None) -> None:
        super().__init__(case_input)
        self._scratch = scratch
        self._folders: list[str] = []
        self._left: list[Path] = []  # working directories to go back to

    def __missing__(self, key: str) -> Any:
        """`case["class_ids"]` is `case.class_ids`."""
        if key not in vars(CaseViews):
            raise KeyError(key)
        return getattr(self, key)

    def __getattr__(self, name: str) -> Any:
        """`case.detections` is `case["detections"]`."""
        if name not in self:
            raise AttributeError(f"a case has no {name!r}: see docs/adapters.md for its views")
        return self[name]

    @property
    def class_ids(self) -> list[int]:
        """Category ids, ascending. A view's label is an index into this list."""
        return ids_of(self, "categories")

    @property
    def class_names(self) -> list[str]:
        """The names that the VOC and text files use, in the same order."""
        return files.class_names(self)

    def images(self, layout: str = "xyxy") -> list[Image]:
        """Every image, empty ones too, by ascending id. Rows keep the case's order."""
        return images_of(self, layout)

    def object_rows(self, layout: str = "xyxy") -> list[list[float]]:
        """[image id, label, *box, difficult, crowd], in the case's order."""
        labels = indices_of(self, "categories")
        return [
            [
                row["image_id"],
                index_in(labels, row, "category_id"),
                *laid_out(row["bbox"], layout),
                int(is_difficult(self, row)),
                int(row.get("iscrowd", 0)),
            ]
            for row in self["ground_truth"]["annotations"]
        ]

    def detection_rows(self, layout: str = "xyxy") -> list[list[float]]:
        """[image id, label, *box, score], in the case's order."""
        labels = indices_of(self, "categories")
        return [
            [
                row["image_id"],
                index_in(labels, row, "category_id"),
                *laid_out(row["bbox"], layout),
                row["score"],
            ]
            for row in self["detections"]
        ]

    def grouped(self) -> Group:
        """Its objects and detections, which can be taken image by image or class by class."""
        return grouped(self)

    def coco_files(self) -> Paths:
        folder = self.new_folder()
        return Paths(
            str(files.write_json(folder / "ground_truth.json", self["ground_truth"])),
            str(files.write_json(folder / "detections.json", self["detections"])),
        )

    def voc_folders(self) -> VocPaths:
        folder = self.new_folder()
        return VocPaths(
            str(files.write_voc_objects(self, folder / "Annotations")),
            str(files.write_voc_detections(self, folder / "results")),
            str(files.write_lines(folder / "ImageSets/Main/test.txt", files.image_stems(self))),
        )

    def text_folders(self, layout: str = "xyxy") -> Paths:
        folder = self.new_folder()
        return Paths(
            str(files.write_text_objects(self, folder / "ground-truth", layout)),
            str(files.write_text_detections(self, folder / "detections", layout)),
        )

    def dota_folders(self) -> VocPaths:
        """labelTxt, a folder of Task1_<class>.txt, and the list of images."""
        folder = self.new_folder()
        return VocPaths(
            str(official_files.write_dota_objects(self, folder / "labelTxt")),
            str(official_files.write_dota_detections(self, folder / "results")),
            str(files.write_lines(folder / "images.txt", files.image_stems(self))),
        )

    def open_images_files(self) -> OpenImagesPaths:
        folder = self.new_folder()
        return OpenImagesPaths(
            str(official_files.write_open_images_objects(self, folder / "boxes.csv")),
            str(official_files.write_open_images_labels(self, folder / "labels.csv")),
            str(official_files.write_open_images_detections(self, folder / "predictions.csv")),
        )

    def new_folder(self) -> Path:
        """An empty folder, for whatever else the evaluator must write."""
        self._folders.append(tempfile.mkdtemp(prefix="refmap-", dir=self._scratch))
        return Path(self._folders[-1])

    def new_files(self, contents: dict[str, Any], separator: str = " ") -> str:
        """A folder with these files. Each is given as rows or, if it ends in .json, as a value."""
        folder = self.new_folder()
        for name, content in contents.items():
            files.write_content(folder / name, content, separator)
        return str(folder)

    def new_file(self, name: str, content: Any, separator: str = " ") -> str:
        return str(Path(self.new_files({name: content}, separator), name))

    def enter_new_folder(self) -> None:
        """Until the adapter returns, what the evaluator writes by a relative path goes there."""
        self._left.append(Path.cwd())
        os.chdir(self.new_folder())

    def remove_files(self) -> None:
        while self._left:
            os.chdir(self._left.pop())
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)

    def __copy__(self) -> CaseViews:
        return self.holding(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> CaseViews:
        return self.holding(copy.deepcopy(dict(self), memo))

    def holding(self, values: dict[str, Any]) -> CaseViews:
        """Another case, whose files last as long as this one's."""
        twin = CaseViews(values, self._scratch)
        twin._folders, twin._left = self._folders, self._left
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # the process that unpickles it cannot import this class
