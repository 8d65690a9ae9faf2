"""PASCAL VOC's annotations: an XML file for each image, which is known by the file's name."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from ...errors import InputError
from ..files import LARGEST_SMALL_FILE, opened
from ..names import label_stems
from ..options import Side
from ..table import Keys, Listing, Table, flags, keys, numbers, optional_numbers
from .decimals import cells_with_decimal_points

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc_xml(source: Path, files: list[Path], side: Side) -> Table:
    if side.is_detections:
        raise InputError(f"{source} is VOC XML, which has no scores: give the ground truth first")
    counts, sizes, names, difficult, corners = [], [], [], [], []
    for path in files:
        root = parsed(path)
        size = children(children(root).get("size"))
        sizes.append([text(size, "width"), text(size, "height")])
        # Only an object's own children are read, so the name and box of a <part> are not.
        objects = [each for each in root.iter() if tag(each) == "object"]
        counts.append(len(objects))
        for number, element in enumerate(objects, start=1):
            if [tag(each) for each in element].count("bndbox") != 1:
                raise InputError(f"{path}, object {number}: it must have exactly one <bndbox>")
            fields = children(element)
            box = children(fields["bndbox"])
            names.append(text(fields, "name"))
            difficult.append(text(fields, "difficult"))
            corners += [text(box, corner) for corner in CORNERS]
    image = np.arange(len(files)).repeat(counts)

    def locate(row: int) -> str:
        return f"{files[image[row]]}, object {row - image.searchsorted(image[row]) + 1}"

    corners = cells_with_decimal_points(corners, source)
    boxes = [corners[start : start + 4] for start in range(0, len(corners), 4)]
    stems = label_stems(files)
    return Table(
        str(source),
        "VOC XML",
        locate,
        Keys(stems, image),
        keys(names, "<name>", locate),
        numbers(boxes, "<bndbox>", locate, (4,)),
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
    if tag(root) != "annotation":
        raise InputError(f"{path} is not VOC XML: it holds <{tag(root)[:40]}>, not <annotation>")
    return root


def tag(element: Element) -> str:
    """Without namespace or letter case."""
    return element.tag.rpartition("}")[2].lower()


def children(element: Element | None) -> dict[str, Element]:
    return {} if element is None else {tag(child): child for child in element}


def text(elements: dict[str, Element], name: str) -> str:
    return (elements[name].text or "").strip() if name in elements else ""
