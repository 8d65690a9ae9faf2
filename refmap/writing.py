"""Writing a file whole, or not at all."""

import os
from pathlib import Path

from .errors import CannotRun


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
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error
