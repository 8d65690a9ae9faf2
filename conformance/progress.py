"""How a long job says where it has got to."""

from collections.abc import Callable

Progress = Callable[[str], None]


def quietly(message: str) -> None:
    """The progress of a run that nobody is watching."""
