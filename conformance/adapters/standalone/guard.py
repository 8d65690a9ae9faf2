"""Keeps edited code from doing harm by accident: an edit could aim a `rmtree` anywhere.

It is no sandbox. It sees only what Python reports to an audit hook, and not what C code does.
"""

from __future__ import annotations

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

MOST_MEMORY = 8 << 30  # bytes
WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
FORBIDDEN = (
    *("subprocess.", "os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn"),
    *("os.startfile", "os.kill", "_winapi.CreateProcess", "socket."),
)
# For each event, the positions of the paths that it changes.
CHANGED_PATHS = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"), (0,)),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "os.chdir", "sqlite3.connect"), (0,)),
    **dict.fromkeys(("os.rename", "os.link", "shutil.move"), (0, 1)),
    **dict.fromkeys(("os.symlink", "shutil.copyfile", "shutil.copytree"), (1,)),
}


def confine_to(scratch: str) -> None:
    """For the rest of this process's life."""
    folder = Path(scratch).resolve()
    os.chdir(folder)
    tempfile.tempdir, sys.dont_write_bytecode = str(folder), True
    with suppress(ImportError, ValueError):  # Windows has no limit, and a lower one may be set
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith(FORBIDDEN):
            raise PermissionError(f"edited code may not call {event}")
        is_writing = event == "open" and arguments[2] & WRITING
        for position in (0,) if is_writing else CHANGED_PATHS.get(event, ()):
            path = arguments[position]
            if isinstance(path, int) or path == os.devnull:  # a descriptor was checked when opened
                continue
            target = Path(os.fsdecode(path)).resolve()
            if folder not in (target, *target.parents):
                raise PermissionError(f"edited code may not change {path}")

    sys.addaudithook(check)
