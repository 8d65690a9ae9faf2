"""PASCAL VOC's annotations: an XML file for each image, which is known by the file's name."""

from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from ...engine.cores import each
from ...errors import InputError
from ..files import LARGEST_SMALL_FILE, opened
from ..names import label_stems
from ..options import SWAPPED, Side
from ..table import Keys, Listing, Table, flags, keys, numbers, optional_numbers
from .decimals import with_decimal_points
from .other_formats import not_read
from .rotated import refuse_rotated

CORNERS = ("xmin", "ymin", "xmax", "ymax")
FILES_IN_A_PIECE = 32


class Written(NamedTuple):
    """The texts of some files."""

    counts: list[int]  # of objects, for each file
    sizes: list[list[str | None]]
    names: list[str]  # for each object
    difficult: list[str]
    corners: list[str]  # four for each object
    hashes: list[Any]  # for each file


def written_in(files: list[Path], side: Side) -> Written:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    counts, sizes, names, difficult, corners = [], [], [], [], []
    for path in files:
        root = parsed(path, parser, side)
        size = texts(root.find("size"))
        sizes.append([size.get("width"), size.get("height")])
        objects = list(root.iter("object"))
        counts.append(len(objects))
        for number, element in enumerate(objects, start=1):
            own = texts(element)  # so the name and the box of a <part> are not read
            boxes = list(element.iterchildren("bndbox"))
            if "robndbox" in own:
                refuse_rotated(f"{path}, object {number}", "it has a <robndbox>")
            if len(boxes) != 1:
                if "polygon" in own and root.find("imagesize") is not None:
                    raise not_read(path, "LabelMe XML")
                raise InputError(f"{path}, object {number}: it must have exactly one <bndbox>")
            names.append(own.get("name", ""))
            difficult.append(own.get("difficult", ""))
            box = texts(boxes[0])
            corners += [box.get(corner, "") for corner in CORNERS]
    return Written(counts, sizes, names, difficult, corners, [side.seen[path] for path in files])


def read_voc_xml(source: Path, files: list[Path], side: Side) -> Table:
    starts = range(0, len(files) or 1, FILES_IN_A_PIECE)
    pieces = each(lambda start: written_in(files[start : start + FILES_IN_A_PIECE], side), starts)
    counts, sizes, names, difficult, corners, hashes = (
        list(chain.from_iterable(column)) for column in zip(*pieces, strict=True)
    )
    for path in files:  # in order, whichever process read them
        side.seen.pop(path, None)
    side.seen.update(zip(files, hashes, strict=True))
    image = np.arange(len(files)).repeat(counts)

    def locate(row: int) -> str:
        return f"{files[image[row]]}, object {row - image.searchsorted(image[row]) + 1}"

    corners = with_decimal_points(corners, source)
    written = [corners[start : start + 4] for start in range(0, len(corners), 4)]
    stems = label_stems(files, source)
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
        made_for="VOC",
        images=Listing(stems, [None] * len(stems), optional_numbers(sizes), is_complete=False),
        layout_from="names",
    )


def parsed(path: Path, parser: Any, side: Side) -> Any:
    """In the encoding that it declares, with its tags in lower case and without namespaces."""
    with opened(path, LARGEST_SMALL_FILE, side.seen) as stream:
        content = stream.read().lstrip()
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path} is not valid XML ({error.msg[:200]}): correct it") from None
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
        raise InputError(f"{path} declares entities, which VOC XML never has: write them out")
    for element in root.iter():
        if not (tag := str(element.tag)).islower() or "}" in tag:
            element.tag = tag.rpartition("}")[2].rpartition(":")[2].lower()
    if root.tag == "annotations" and {"version", "meta", "image", "track"} & texts(root).keys():
        raise not_read(path, "CVAT XML")
    if root.tag != "annotation":
        raise InputError(f"{path} is not VOC XML: it holds <{root.tag[:40]}>, not <annotation>")
    if side.is_detections:
        raise InputError(f"{path} is VOC XML, which has no scores: {SWAPPED}")
    return root


def texts(element: Any) -> dict[str, str]:
    """Of each of its own children, by tag."""
    return {} if element is None else {own.tag: (own.text or "").strip() for own in element}
