"""The sizes of images, where the ground truth does not state them."""

import os
import re
import struct
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...columns import NOT_NUMBERS, plain
from ...dataset import Identifier, Images
from ...errors import InputError
from ..files import LARGEST_TEXT, as_path, contents_of, files_below, opened
from ..names import IMAGE_SPELLINGS, IMAGE_SUFFIX, UNKNOWN, find_by_id, find_by_name
from ..options import option
from ..readers.json_file import decode_leniently
from ..table import identifier, wrong

ONE_SIZE = re.compile(r"\s*([0-9.]+)\s*[x×,]\s*([0-9.]+)\s*", re.IGNORECASE)
PICTURE_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF", "JPEG2000")
EXIF_ORIENTATION = 274
QUARTER_TURNS = (5, 6, 7, 8)


def with_sizes(images: Images, given: Any, is_asked_for: bool) -> Images:
    """`given` is one size for all, sizes by image, a JSON file of those, or the images' folder."""
    source = option("image_sizes")
    if isinstance(given, str) and (written := ONE_SIZE.fullmatch(given)):
        given = written.groups()
    size_of: Callable[[Any], Any] = plain
    if isinstance(given, str | os.PathLike):
        path, source = as_path(given, source), str(given)
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            given = pictures_in(path, images)
            size_of = picture_size
        else:
            with opened(path, LARGEST_TEXT) as stream:
                given = decode_leniently(stream.read(), source)
    if not isinstance(given, Mapping):
        return replace(images, sizes=np.tile(checked_size(given, source), (len(images.ids), 1)))

    names: list[Identifier] = [identifier(key) or 0 for key in given]
    found = find_by_name(images.names, list(map(str, names)), IMAGE_SPELLINGS)
    if set(found) <= {UNKNOWN}:
        found = find_by_id(images.ids, names)
    if is_asked_for and found and max(found) < 0:
        raise InputError(f"{source} has the size of no image here, such as {images.names[0]!r}")
    sizes, values = images.sizes.copy(), list(given.values())
    for index, at in enumerate(found):
        if at < 0:
            continue
        # A picture that cannot be read has no size, which is refused only where it is needed.
        if (size := size_of(values[at])) is not None or size_of is not picture_size:
            sizes[index] = checked_size(size, f"{source}, {names[at]!r}")
    return replace(images, sizes=sizes)


def pictures_in(folder: Path, images: Images) -> dict[str, Path]:
    """By their names within it. Subfolders are read only for images that are named with one."""
    files, subfolders = contents_of(folder)
    if any("/" in name for name in images.names):
        files += files_below(subfolders)
    return {
        "/".join(each.parts[len(folder.parts) :]): each
        for each in files
        if IMAGE_SUFFIX.search(each.name)
    }


def checked_size(given: Any, where: str) -> tuple[float, float]:
    size = (given.get("width"), given.get("height")) if isinstance(given, Mapping) else given
    try:
        width, height = np.array(size, dtype=float).reshape(2).tolist()
        if 0 < width < 1e9 and 0 < height < 1e9:
            return width, height
    except NOT_NUMBERS:
        pass
    raise InputError(f"{where}: {wrong('the size', given)}; it must be a width and a height")


def picture_size(path: Path) -> tuple[int, int] | None:
    """From the header alone, and as displayed: labels are drawn on the upright picture."""
    from PIL import Image

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of damaged EXIF data
            picture = header_of(file)
            # A PNG's own getexif would decode every pixel.
            turn = Image.Image.getexif(picture).get(EXIF_ORIENTATION)
            tags = getattr(picture, "tag_v2", None)  # only some versions turn a TIFF's size
            width, height = (tags[256], tags[257]) if tags else picture.size
    except (OSError, ValueError, SyntaxError, LookupError, RuntimeError, struct.error):
        return None
    return (height, width) if turn in QUARTER_TURNS else (width, height)


def header_of(file: BinaryIO) -> Any:
    """As Image.open, which refuses a very large picture although its pixels are never read here."""
    from PIL import Image

    Image.init()
    start = file.read(16)
    file.seek(0)
    for name in filter(Image.OPEN.__contains__, PICTURE_FORMATS):
        make, accepts = Image.OPEN[name]
        if accepts and accepts(start) is True:
            return make(file, "")
    raise ValueError("not a picture")
