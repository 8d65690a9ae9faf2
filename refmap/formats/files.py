"""Opening the files that readers read, within the stated limits."""

import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from .hashes import Seen, sha256, stamp_of
from .table import brief

MEGABYTE = 1 << 20
LARGEST_JSON = 4096 * MEGABYTE
LARGEST_TEXT = 1024 * MEGABYTE
LARGEST_UNPACKED = 1024 * MEGABYTE  # a .gz file's content
LARGEST_STREAM = 256 * MEGABYTE  # a pipe, whose size cannot be known beforehand
LARGEST_YAML = MEGABYTE
LARGEST_SMALL_FILE = 16 * MEGABYTE  # one image's XML, or a list of names
LARGEST_READ_WHOLE = 8 * MEGABYTE  # a larger file is read in pieces, and hashed only on request
STANDARD_INPUT = Path("-")
LEFT_OVER = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)


def as_path(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given) or "\0" in str(given):
        raise InputError(f"{what} must be a path, not {brief(given)}")
    return Path(given)


def suffix_of(path: Path) -> str:
    """That of the content: .json for results.JSON.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path, limit: int, seen: Seen | None = None) -> Iterator[BinaryIO]:
    """A stream that can be read more than once, and unpacked if it is gzip. `seen` records it."""
    try:
        if path == STANDARD_INPUT:
            yield in_memory(sys.stdin.buffer, path, min(limit, LARGEST_STREAM), limit, seen)
            return
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                yield in_memory(file, path, min(limit, LARGEST_STREAM), limit, seen)
            elif status.st_size > limit:
                raise past_limit(path, limit)
            elif status.st_size <= LARGEST_READ_WHOLE or path.suffix.lower() == ".gz":
                yield in_memory(file, path, None, limit, seen)
            else:
                yield file
                if stamp_of(os.fstat(file.fileno())) != stamp_of(status):
                    raise InputError(f"{path} changed while it was read: wait until it is written")
                if seen is not None:
                    seen[path] = stamp_of(status)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def in_memory(
    file: BinaryIO, path: Path, longest_stream: int | None, limit: int, seen: Seen | None
) -> BinaryIO:
    content = file.read() if longest_stream is None else at_most(file, longest_stream, path)
    if seen is not None:
        seen[path] = sha256(content)
    if content.startswith(b"\x1f\x8b"):
        import gzip

        try:
            with gzip.open(io.BytesIO(content)) as packed:
                content = at_most(packed, min(limit, LARGEST_UNPACKED), path)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path} is not valid gzip ({error}): write it again") from None
    return io.BytesIO(content)


def at_most(stream: BinaryIO | io.BufferedIOBase, limit: int, path: Path) -> bytes:
    if len(content := stream.read(limit + 1)) > limit:
        raise past_limit(path, limit)
    return content


def past_limit(path: Path, limit: int) -> InputError:
    return InputError(f"{path} is past the limit of {limit // MEGABYTE} MiB")


def text_of(stream: BinaryIO, path: Path) -> str:
    """With every kind of line end as a newline."""
    try:
        text = stream.read().decode("utf-8-sig")
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    except UnicodeDecodeError:
        pass
    raise InputError(f"{path} is not UTF-8 text: if it is the right file, save it as UTF-8")


def read_text(path: Path, limit: int = LARGEST_TEXT, seen: Seen | None = None) -> str:
    with opened(path, limit, seen) as stream:
        return text_of(stream, path)


def read_lines(path: Path) -> list[str]:
    """The lines of a short list, without the empty ones."""
    lines = (line.strip() for line in read_text(path, LARGEST_SMALL_FILE).split("\n"))
    return [line for line in lines if line]


def contents_of(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its files and its subfolders by name, without what systems and editors leave."""
    try:
        with os.scandir(folder) as entries:
            found = sorted((entry.name, entry.is_dir()) for entry in entries)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    kept = [(folder / name, is_folder) for name, is_folder in found if not LEFT_OVER.match(name)]
    return [path for path, it_is in kept if not it_is], [path for path, it_is in kept if it_is]


def files_in(folder: Path) -> list[Path]:
    return contents_of(folder)[0]


def files_below(folders: list[Path]) -> Iterator[Path]:
    """At any depth. Links are followed, each place once."""
    waiting, visited = folders[::-1], {os.path.realpath(each.parent) for each in folders}
    while waiting:
        if (place := os.path.realpath(folder := waiting.pop())) not in visited:
            visited.add(place)
            files, subfolders = contents_of(folder)
            yield from files
            waiting += subfolders[::-1]
