"""What refmap raises on purpose."""


class CannotRun(Exception):
    """The job could not be done. The message is one line: the cause, and the remedy."""


class InputError(CannotRun, ValueError):
    """Input or settings that have no meaning, or more than one."""
