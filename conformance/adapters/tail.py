"""Keeps the end of what a process writes to a pipe, however much it writes."""

import os
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

CHUNK = 1 << 16


class Tail:
    """Give the process `sink`. A thread reads all the time, so that the writer never waits."""

    def __init__(self, size: int) -> None:
        source, sink = os.pipe()
        self.source, self.sink = os.fdopen(source, "rb", 0), os.fdopen(sink, "wb", 0)
        self.size = size
        self.mark = os.urandom(16).hex().encode()
        self.taken: SimpleQueue[bytes] = SimpleQueue()
        self.last = ""
        Thread(target=self.follow, daemon=True).start()

    def follow(self) -> None:
        kept = b""
        with self.source, suppress(OSError):
            while chunk := self.source.read(CHUNK):
                *ended, kept = (kept + chunk).split(self.mark)
                for each in ended:
                    self.taken.put(each[-self.size :])
                kept = kept[-self.size - len(self.mark) :]

    def take(self) -> str:
        """The end of what was written since the last call.

        Windows cannot ask a pipe whether it is empty, so a mark is sent through it.
        """
        if self.sink.closed:
            last, self.last = self.last, ""
            return last
        self.sink.write(self.mark)
        return self.taken.get().decode(errors="replace")

    def close(self) -> None:
        """What was written until now can still be taken."""
        self.last = self.take()
        self.sink.close()
