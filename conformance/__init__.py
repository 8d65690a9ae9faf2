"""The conformance suite: does an evaluator give the right number, and if not, why not?"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import certify, identify

__all__ = ["certify", "identify"]


def __getattr__(name: str) -> Any:
    # pytest imports this package in every run, for the plugin, so numpy must wait until needed.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
