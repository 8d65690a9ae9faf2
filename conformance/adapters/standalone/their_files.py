"""Which files are the user's own, as against Python's, refmap's and installed libraries'."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

CONFORMANCE = Path(__file__).resolve().parents[2]
OUR_FOLDERS = {CONFORMANCE, CONFORMANCE.with_name("refmap")}
STANDARD_LIBRARY = Path(os.__file__).resolve().parent
INSTALL_FOLDERS = ("site-packages", "dist-packages")

edited_sources: dict[str, str] = {}  # by path: what editing.py reads in place of the file


@lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8)
def is_theirs(file: str | None) -> bool:
    """A package that was installed from their own folder or repository is theirs too."""
    if not file:
        return False
    path = Path(file).resolve()
    if not path.is_file() or OUR_FOLDERS.intersection(path.parents):
        return False
    for folder in path.parents:
        if folder.name in INSTALL_FOLDERS:
            return path.relative_to(folder).as_posix() in installed_from_source(folder)
    return not is_standard(file)


def is_standard(file: str | None) -> bool:
    folders = Path(file).resolve().parents if file else ()
    return STANDARD_LIBRARY in folders and not any(at.name in INSTALL_FOLDERS for at in folders)


@lru_cache(maxsize=None)  # noqa: UP033
def installed_from_source(folder: Path) -> set[str]:
    files = set()
    for origin in folder.glob("*.dist-info/direct_url.json"):  # PEP 610
        with suppress(OSError, ValueError):
            source = json.loads(origin.read_bytes())
            # conda's packages were built from a folder too, on another machine.
            is_conda = origin.with_name("INSTALLER").read_text().startswith("conda")
            is_editable = source.get("dir_info", {}).get("editable")  # its code is elsewhere
            if not (is_conda or is_editable or "archive_info" in source):
                lines = origin.with_name("RECORD").read_text(encoding="utf-8").splitlines()
                files |= {line.rsplit(",", 2)[0] for line in lines}
    return files


def globals_of(value: object) -> dict[str, Any]:
    """Of a module, or of the module that defined a function, a class or an instance's class."""
    kind = type(value)  # isinstance would wake a lazy object
    if issubclass(kind, ModuleType):
        return object.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    if kind in (MethodType, partial):
        return globals_of(getattr(value, "__func__", None) or getattr(value, "func", None))
    if kind is FunctionType:
        return value.__globals__  # type: ignore[attr-defined, no-any-return]
    module = sys.modules.get(str((value if issubclass(kind, type) else kind).__module__))
    return globals_of(module) if issubclass(type(module), ModuleType) else {}


def files_reached(*values: object) -> set[str]:
    """Their files that define these values, and those that such a file takes a name from."""
    files, waiting = set(), list(values)
    while waiting:
        names = globals_of(waiting.pop())
        file = names.get("__file__")
        if isinstance(file, str) and file not in files and is_theirs(file):
            files.add(file)
            waiting += names.values()
    return files


def hashes_of(files: set[str], folder: Path) -> dict[str, str]:
    """SHA-256 by path, from the folder where the file is inside it."""
    hashes = {}
    for path in sorted(Path(file).resolve() for file in files):
        name = path.relative_to(folder) if folder in path.parents else path
        with suppress(OSError):  # code that was written for one case, and removed
            hashes[name.as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    return hashes


def code_of(file: str) -> CodeType:
    """Not through cached bytecode, which misses an edit made within the second."""
    return compiled(file, edited_sources.get(resolved(file)))


@lru_cache(maxsize=None)  # noqa: UP033
def resolved(file: str) -> str:
    return str(Path(file).resolve())


@lru_cache(maxsize=1000)
def compiled(file: str, edited: str | None) -> CodeType:
    content = Path(file).read_bytes() if edited is None else edited.encode("latin-1")
    return compile(content, file, "exec", dont_inherit=True)
