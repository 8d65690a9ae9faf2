"""A case as rows, which can be grouped by image, by class, or by both."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from . import files
from .images import Image, index_in, indices_of, is_difficult, laid_out

REORDERED = {"yxyx": (1, 0, 3, 2), "xxyy": (0, 2, 1, 3)}  # as places in xyxy


@dataclass(eq=False)
class Row:
    """An object or a detection."""

    given: dict[str, Any]  # as in the case
    image: Group
    category: Group
    difficult: bool

    @property
    def score(self) -> Any:
        return self.given["score"]

    @property
    def area(self) -> Any:
        return self.given["area"]

    @property
    def crowd(self) -> bool:
        """COCO's flag. Under VOC a crowd is difficult instead."""
        return bool(self.given.get("iscrowd")) and not self.difficult

    @property
    def ignored(self) -> bool:
        return self.crowd or self.difficult

    def box(self, layout: str = "xyxy", normalised: bool = False) -> list[float]:
        if "bbox" not in self.given:
            raise NotImplementedError("it needs a box for each detection")
        box = laid_out(self.given["bbox"], "xyxy" if layout in REORDERED else layout)
        if normalised:
            sides = (self.image.width, self.image.height)
            box = [value / sides[place % 2] for place, value in enumerate(box)]
        return [box[place] for place in REORDERED.get(layout, range(4))]

    def keypoints(self, values: int = 3) -> list[list[float]]:
        """[x, y, visibility] for each keypoint, or with 2 values [x, y]."""
        flat = self.given["keypoints"]
        return [flat[start : start + values] for start in range(0, len(flat), 3)]

    def rle(self) -> dict[str, Any]:
        """The mask in COCO's compressed form."""
        shape = run_lengths(self.given, self.image)
        counts = shape["counts"]
        return {**shape, "counts": counts.decode() if isinstance(counts, bytes) else counts}

    def bitmap(self) -> Any:
        return mask_codec().decode(self.rle())

    def spans(self) -> str:
        """The mask as "start length ...", with pixels counted from 1 down the columns."""
        import numpy as np

        pixels = np.pad(self.bitmap().ravel(order="F"), 1)
        edges = np.flatnonzero(np.diff(pixels)) + 1
        edges[1::2] -= edges[::2]
        return " ".join(map(str, edges))

    def mask_area(self) -> int:
        return int(mask_codec().area(self.rle()))


@dataclass(eq=False)
class Group:
    """The rows of a case, an image or a class, in the case's order."""

    id: int = 0
    index: int = 0  # among the images or the classes, by ascending id
    name: str = ""  # as in the files
    width: int = 0
    height: int = 0
    objects: list[Row] = field(default_factory=list, repr=False)
    detections: list[Row] = field(default_factory=list, repr=False)
    listed: dict[str, list[Group]] = field(default_factory=dict, repr=False)

    @cached_property
    def images(self) -> list[Group]:
        """These rows image by image, empty images included."""
        return self.split("image")

    @cached_property
    def categories(self) -> list[Group]:
        return self.split("category")

    def split(self, by: str) -> list[Group]:
        parts = [replace(each, objects=[], detections=[]) for each in self.listed[by]]
        for row in self.objects:
            parts[getattr(row, by).index].objects.append(row)
        for row in self.detections:
            parts[getattr(row, by).index].detections.append(row)
        return parts


def grouped(case: dict[str, Any]) -> Group:
    truth = case["ground_truth"]
    places, labels = indices_of(case, "images"), indices_of(case, "categories")
    stems, names = files.image_stems(case), files.class_names(case)
    whole = Group()
    images = whole.listed["image"] = [
        Group(each["id"], n, stems[n], each.get("width", 0), each.get("height", 0))
        for n, each in enumerate(sorted(truth["images"], key=lambda each: each["id"]))
    ]
    categories = whole.listed["category"] = [Group(key, n, names[n]) for key, n in labels.items()]
    for group in (*images, *categories):
        group.listed = whole.listed

    def row_of(given: dict[str, Any]) -> Row:
        image = images[index_in(places, given, "image_id")]
        category = categories[index_in(labels, given, "category_id")]
        return Row(given, image, category, is_difficult(case, given))

    whole.objects = [row_of(each) for each in truth["annotations"]]
    whole.detections = [row_of(each) for each in case["detections"]]
    return whole


def mask_codec() -> Any:
    try:
        from pycocotools import mask
    except ImportError:
        raise NotImplementedError("to decode masks, run `pip install pycocotools`") from None
    return mask


def run_lengths(row: dict[str, Any], image: Image | Group) -> Any:
    """A row's mask, compressed as pycocotools gives it."""
    codec, shape = mask_codec(), row["segmentation"]
    if isinstance(shape, list):
        return codec.merge(codec.frPyObjects(shape, image.height, image.width))
    return codec.frPyObjects(shape, *shape["size"]) if isinstance(shape["counts"], list) else shape
