"""A literal reference for the average precision of VOC, COCO, LVIS, DOTA and Open Images."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import InputError
from .version import VERSION as __version__

__all__ = ["InputError", "Result", "__version__", "evaluate", "make_report"]

if TYPE_CHECKING:
    from .api import Result, evaluate
    from .report.building import make_report
else:

    def __getattr__(name: str) -> object:
        """numpy waits until it is needed, so that the command line starts at once."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = ".report.building" if name == "make_report" else ".api"
        return getattr(import_module(module, __name__), name)

    def __dir__() -> list[str]:
        return __all__
