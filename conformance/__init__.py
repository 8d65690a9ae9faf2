"""The judge: does an evaluator give the right number, and if not, why not?"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import certify

__all__ = ["certify"]


def __getattr__(name: str) -> Any:
    # pytest imports this package in every run, for the plugin, so numpy must wait until needed.
    if name == "certify":
        from .api import certify

        return certify
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
