"""Opening the files that readers read, within the stated limits."""

import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from .table import brief

MEGABYTE = 1 << 20
LARGEST_JSON = 4096 * MEGABYTE
LARGEST_TEXT = 1024 * MEGABYTE
LARGEST_STREAM = 256 * MEGABYTE  # a pipe, whose size cannot be known beforehand
LARGEST_YAML = MEGABYTE
LARGEST_SMALL_FILE = 16 * MEGABYTE  # one image's XML, or a list of names


def as_path(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given) or "\0" in str(given):
        raise InputError(f"{what} must be a path, not {brief(given)}")
    return Path(given)


@contextmanager
def opened(path: Path, limit: int) -> Iterator[BinaryIO]:
    """A stream that can be read more than once."""
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            stream: BinaryIO = file
            size = status.st_size
            if not stat.S_ISREG(status.st_mode):
                limit = min(limit, LARGEST_STREAM)
                stream = io.BytesIO(file.read(limit + 1))
                size = len(stream.getvalue())
            if size > limit:
                raise InputError(f"{path} is past the limit of {limit // MEGABYTE} MiB")
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def text_of(stream: BinaryIO, path: Path) -> str:
    """With every kind of line end as a newline."""
    try:
        text = stream.read().decode("utf-8-sig")
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    except UnicodeDecodeError:
        pass
    raise InputError(f"{path} is not UTF-8 text: if it is the right file, save it as UTF-8")


def read_text(path: Path, limit: int = LARGEST_TEXT) -> str:
    with opened(path, limit) as stream:
        return text_of(stream, path)


def read_lines(path: Path) -> list[str]:
    """The lines of a short list, without the empty ones."""
    lines = (line.strip() for line in read_text(path, LARGEST_SMALL_FILE).split("\n"))
    return [line for line in lines if line]


def files_in(folder: Path) -> list[Path]:
    """By name, without the hidden files that systems and editors leave."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if not entry.is_dir()]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    is_left_over = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini)$", re.IGNORECASE).match
    return [folder / name for name in sorted(names) if not is_left_over(name)]


def digest(paths: list[Path]) -> str | None:
    """The SHA-256 of a file; for several, of the lines that sha256sum prints for them."""
    import hashlib

    if not paths or not all(path.is_file() for path in paths):
        return None
    digests = []
    for path in paths:
        hashed = hashlib.sha256()
        with opened(path, LARGEST_JSON) as stream:
            while block := stream.read(MEGABYTE):
                hashed.update(block)
        digests.append(hashed.hexdigest())
    if len(paths) == 1:
        return digests[0]
    lines = (f"{each}  {path.name}\n" for each, path in zip(digests, paths, strict=True))
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
