"""PASCAL VOC's annotations: an XML file for each image, which is known by the file's name."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from ...errors import InputError
from ..files import LARGEST_SMALL_FILE, opened
from ..names import label_stems
from ..options import Side
from ..table import Keys, Listing, Table, flags, keys, numbers, optional_numbers
from .decimals import with_decimal_points

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc_xml(source: Path, files: list[Path], side: Side) -> Table:
    if side.is_detections:
        raise InputError(f"{source} is VOC XML, which has no scores: give the ground truth first")
    counts, sizes, names, difficult, corners = [], [], [], [], []
    for path in files:
        root = parsed(path)
        sizes.append([text(root.find("size"), name) for name in ("width", "height")])
        # Only an object's own children are read, so the name and box of a <part> are not.
        objects = list(root.iter("object"))
        counts.append(len(objects))
        for number, element in enumerate(objects, start=1):
            boxes = element.findall("bndbox")
            if len(boxes) != 1:
                raise InputError(f"{path}, object {number}: it must have exactly one <bndbox>")
            names.append(text(element, "name"))
            difficult.append(text(element, "difficult"))
            corners += [text(boxes[0], corner) for corner in CORNERS]
    image = np.arange(len(files)).repeat(counts)

    def locate(row: int) -> str:
        return f"{files[image[row]]}, object {row - image.searchsorted(image[row]) + 1}"

    corners = with_decimal_points(corners, source)
    written = [corners[start : start + 4] for start in range(0, len(corners), 4)]
    stems = label_stems(files)
    return Table(
        str(source),
        "VOC XML",
        locate,
        Keys(stems, image),
        keys(names, "<name>", locate),
        numbers(written, "<bndbox>", locate, (4,)),
        side.layout_that_fits("xyxy", str(source)),
        is_difficult=flags(difficult, "<difficult>", locate),
        images_by="name",
        images=Listing(stems, [None] * len(stems), optional_numbers(sizes), is_complete=False),
        files=files,
    )


def parsed(path: Path) -> Element:
    with opened(path, LARGEST_SMALL_FILE) as stream:
        content = stream.read().lstrip()
    if b"<!ENTITY" in content.replace(b"\0", b""):  # they can expand without bound
        raise InputError(f"{path} declares entities, which VOC XML never has: write them out")
    try:
        root = fromstring(content)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid XML ({error}): correct it") from None
    for element in root.iter():  # without namespace or letter case
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise InputError(f"{path} is not VOC XML: it holds <{root.tag[:40]}>, not <annotation>")
    return root


def text(element: Element | None, name: str) -> str:
    found = [] if element is None else element.findall(name)
    return (found[-1].text or "").strip() if found else ""
