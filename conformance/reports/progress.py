"""One line of progress on stderr, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from refmap.terminal import console, printable

from ..progress import Progress, quietly


@contextmanager
def progress_line() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich.text import Text

    with console(stderr=True).status("starting") as status:
        yield lambda message: status.update(Text(printable(message)))
