"""Edits as a unified diff."""

import os
from collections.abc import Sequence
from difflib import diff_bytes, unified_diff
from io import BytesIO
from pathlib import Path

from .source import Edit, edited

NO_NEWLINE = b"\n\\ No newline at end of file\n"


def short_path(path: str) -> str:
    """From the current directory, for a file inside it."""
    here, file = Path.cwd().resolve(), Path(path)
    return (file.relative_to(here) if file.is_relative_to(here) else file).as_posix()


def patch_of(edits: Sequence[Edit]) -> bytes | None:
    """For `patch -p1` in the current directory, which reaches no file outside it."""
    lines: list[bytes] = []
    for source, text in edited(edits).items():
        if Path(name := short_path(source.path)).is_absolute():
            return None
        old, new = (BytesIO(each).readlines() for each in (source.content, text.encode("latin-1")))
        ending = "\t" * (" " in name)  # tells patch where such a name ends
        before, after = (os.fsencode(f"{side}/{name}{ending}") for side in "ab")
        lines += diff_bytes(unified_diff, old, new, before, after)
    return b"".join(line if line.endswith(b"\n") else line + NO_NEWLINE for line in lines)
