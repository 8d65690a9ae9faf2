"""Calls a Python adapter, and turns whatever it does into JSON values."""

from __future__ import annotations

import hashlib
import reprlib
import traceback
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TextIO

from .stateful import driven, methods_of
from .their_files import globals_of, is_standard
from .views import CaseViews

if TYPE_CHECKING:
    from collections.abc import Callable

    Adapter = Callable[[Any], object]
else:
    Adapter = object  # Python 3.8 cannot subscript Callable

LONGEST_TEXT = 2000
ARRAY_LIBRARIES = ("numpy", "torch", "pandas")


def call(
    adapter: Adapter, case_input: dict[str, Any], log: TextIO, scratch: str | None = None
) -> object:
    """The adapter may change the input. Its traceback, if any, goes to the log."""
    case = CaseViews(case_input, scratch)
    try:
        return plain(driven(adapter, case) if methods_of(adapter) else adapter(case))
    except NotImplementedError as error:
        return {"declined": str(error)[:LONGEST_TEXT]}
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # from the adapter on
        lines = traceback.format_exception(type(error), error, frames)
        print("".join(lines)[-LONGEST_TEXT:], end="", file=log, flush=True)
        return {"error": one_line(error), "in_adapter": is_raised_in(adapter, error)}
    finally:
        case.remove_files()


def is_raised_in(adapter: object, error: BaseException) -> bool:
    """In the adapter's own file, or in a view or an array library that a line of it called."""
    own_file = globals_of(adapter).get("__file__")
    places = [frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__)]
    files = [names.get("__file__") for names in places if not is_plumbing(names)]
    # With none left, the call itself failed: the adapter takes other arguments.
    return files[-1:] in ([], [own_file])


def is_plumbing(names: dict[str, Any]) -> bool:
    package = str(names.get("__name__")).partition(".")[0]
    is_here = names.get("__package__") == __package__
    return is_here or package in ARRAY_LIBRARIES or is_standard(names.get("__file__"))


def one_line(error: BaseException) -> str:
    words = str(error)[:LONGEST_TEXT].split()
    return f"{type(error).__name__}: {' '.join(words)}" if words else type(error).__name__


def plain(value: Any, depth: int = 2) -> object:
    """Numbers of any library become Python's. What is no number becomes a description."""
    if isinstance(value, Mapping) and depth:
        return {str(plain(key, 0)): plain(each, depth - 1) for key, each in value.items()}
    with suppress(Exception):  # not a numpy or torch value, or one of several elements
        value = value.item()
    if value is None or isinstance(value, int):  # booleans too, which must not become numbers
        return value
    if isinstance(value, str):
        return value[:LONGEST_TEXT]
    if hasattr(value, "__float__"):
        with suppress(Exception):
            return float(value)
    return reprlib.repr(value)


def describe(module: ModuleType | None) -> dict[str, str | None]:
    version, file = getattr(module, "__version__", None), getattr(module, "__file__", None)
    source = Path(file).read_bytes() if file and Path(file).is_file() else None
    return {
        "version": None if version is None else str(version),
        "source_hash": None if source is None else hashlib.sha256(source).hexdigest(),
    }
