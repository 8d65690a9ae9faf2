"""Writing a file whole, or not at all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .errors import CannotRun, InputError


def write_whole(path: Path, content: bytes) -> None:
    """A failure or an interruption leaves whatever was at the path before."""
    target = path.resolve()  # write through a link, not over it
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if target.exists():  # a private file stays private, from the first byte
                draft.touch(target.stat().st_mode & 0o777 | 0o200)
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error


def refuse_to_overwrite(path: Path, given: Iterable[object]) -> None:
    """`given` holds a command's other arguments. Any of them may name a file that it needs."""
    for other in (each for each in given if isinstance(each, str | Path)):
        with suppress(OSError):  # one of the two is no file
            if os.path.realpath(path) == os.path.realpath(other) or path.samefile(other):
                raise InputError(
                    f"that would overwrite {path}, which the command also uses: "
                    "write to another name"
                )
