"""What refmap raises on purpose."""

from collections.abc import Sequence


class CannotRun(Exception):
    """The job could not be done. The message is one line: the cause, and the remedy."""

    details: Sequence[str] = ()  # lines to show under it, such as a traceback


class InputError(CannotRun, ValueError):
    """Input or settings that have no meaning, or more than one."""
