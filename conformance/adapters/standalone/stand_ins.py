"""What their code gets in place of a missing module. It never gives a value that could be scored.

While a file is being imported, whatever is made from a stand-in is a stand-in: a constant, a
decorated function, an annotation. Any other use of one ends the run.
"""

from __future__ import annotations

import sys
from abc import ABCMeta
from collections.abc import Iterator
from opcode import opname
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from .their_files import is_theirs

uses: list[str] = []  # kept here too, since a bare `except` would swallow the exception

ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
DERIVING = "call getitem setitem neg pos abs invert enter"
DECIDING = "bool len iter next contains int float index round lt le gt ge array"


class MissingModuleUsed(BaseException):
    """Not an Exception, which the evaluator might catch and then give a wrong number."""

    def __init__(self, message: str, module: str) -> None:
        super().__init__(message)
        self.module = module


def frames_from(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def their_frames() -> list[FrameType]:
    return [each for each in frames_from(sys._getframe()) if is_theirs(each.f_code.co_filename)]


def is_importing() -> bool:
    return any(frame.f_code.co_name == "<module>" for frame in their_frames())


def used(module: str) -> NoReturn:
    places = [f" ({Path(f.f_code.co_filename).name}, line {f.f_lineno})" for f in their_frames()]
    uses.append(
        f"it uses the module {module!r}{''.join(places[:1])}, which is missing: "
        f"install it for {sys.executable}, or name its environment with --python"
    )
    raise MissingModuleUsed(uses[-1], module)


class StandIn:
    __all__ = ()

    def __init__(self, module: str) -> None:
        self._missing_module = module

    def _derive(self, *arguments: Any, **keywords: Any) -> StandIn:
        return self if is_importing() else used(self._missing_module)

    def _derive_nothing(self, *arguments: Any, **keywords: Any) -> None:
        self._derive()

    def _decide(self, *arguments: Any, **keywords: Any) -> NoReturn:
        used(self._missing_module)

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        is_class = name[0].isupper() and not name.isupper()  # as in isinstance(x, torch.Tensor)
        caller = sys._getframe(1)
        is_imported_here = opname[caller.f_code.co_code[caller.f_lasti]] == "IMPORT_FROM"
        return self if is_class or is_imported_here else self._derive()

    def __instancecheck__(self, instance: object) -> bool:
        return False  # nothing is an instance of a class that does not exist

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (str, int, float)) or not is_importing():
            self._decide()
        return self is other  # typing compares annotations

    def __hash__(self) -> int:
        return id(self._derive())

    def __fspath__(self) -> str:
        return f"<missing module {self._derive()._missing_module}>"

    __str__ = __fspath__

    def __exit__(self, *error: object) -> None:
        return None

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type]:
        """As a base class, it is used when a subclass falls back on it."""

        def attribute(instance: object, name: str) -> StandIn:
            return self.__getattr__(name)._derive()

        def class_attribute(subclass: type, name: str) -> StandIn:
            if name.startswith("_"):  # libraries look for marks of their own
                raise AttributeError(name)
            return attribute(subclass, name)

        members = {"__init__": self._derive_nothing, "__call__": self, "__getattr__": attribute}
        register = property(lambda subclass: attribute(subclass, "register"))  # not ABCMeta's
        kind = type("Kind", (ABCMeta,), {"__getattr__": class_attribute, "register": register})
        return (kind("Missing", (), members),)


for operator in (*DERIVING.split(), *(r + each for each in ARITHMETIC.split() for r in ("", "r"))):
    setattr(StandIn, f"__{operator}__", StandIn._derive)
for operator in DECIDING.split():
    setattr(StandIn, f"__{operator}__", StandIn._decide)
