"""Cuts a JSON file between records.

A cut inside a record or a string leaves a piece that is not JSON, so it cannot go unnoticed.
"""

import codecs
import io
import os
import re
import sys
from itertools import pairwise
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

BLOCK = 1 << 17  # its records fit in the processor's cache
LOOK_AHEAD = 4096
BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
NOT_DECODED = (msgspec.DecodeError, ValueError, RecursionError)

Arrays = dict[str, NDArray[Any]]  # by the name of a field


class Piece(NamedTuple):
    """The bytes from start to end. Between two pieces stands a comma."""

    start: int
    end: int


def pieces_of(stream: BinaryIO, blocks: int = 1) -> list[Piece]:
    size = stream.seek(0, io.SEEK_END)
    commas = {
        start + cut.start(1)
        for start in range(blocks * BLOCK, size, blocks * BLOCK)
        if (cut := BETWEEN_RECORDS.search(content_of(stream, start, start + LOOK_AHEAD)))
    }
    mark = len(codecs.BOM_UTF8) if content_of(stream, 0, 3) == codecs.BOM_UTF8 else 0
    return [Piece(after + 1, end) for after, end in pairwise([mark - 1, *sorted(commas), size])]


def content_of(stream: BinaryIO, start: int, end: int) -> bytes:
    """Forked processes share their place in a file, so it is not used where they can exist."""
    if sys.platform == "linux" and not isinstance(stream, io.BytesIO):
        return os.pread(stream.fileno(), end - start, start)
    stream.seek(start)
    return stream.read(end - start)


def end_to_end(parts: list[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def are_exact(ids: NDArray[Any]) -> bool:
    """Whole numbers that a float has not rounded."""
    return bool(np.abs(ids).max(initial=0) < 2**53 and (ids == np.floor(ids)).all())
