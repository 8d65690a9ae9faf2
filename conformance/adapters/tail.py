"""Keeps the end of what a process writes to a pipe, however much it writes."""

import os
import select
import threading
from typing import IO

CHUNK = 1 << 16
MOST_WAITING_CHUNKS = 17  # more than the largest pipe holds


class Tail:
    """A thread reads all the time, so that the writer never waits. It closes the pipe."""

    def __init__(self, pipe: IO[bytes], size: int) -> None:
        self.pipe, self.size = pipe, size
        self.kept = b""
        self.lock = threading.Lock()
        os.set_blocking(pipe.fileno(), False)
        threading.Thread(target=self.follow, daemon=True).start()

    def follow(self) -> None:
        readable = select.poll()
        readable.register(self.pipe, select.POLLIN)
        while not self.pipe.closed:
            readable.poll()
            with self.lock:
                if self.read() == b"":
                    self.pipe.close()

    def read(self) -> bytes | None:
        """None if nothing is waiting, and empty at the end."""
        try:
            chunk = os.read(self.pipe.fileno(), CHUNK)
        except BlockingIOError:
            return None
        self.kept = (self.kept + chunk)[-self.size :]
        return chunk

    def take(self) -> str:
        """The end of what was written since the last call."""
        with self.lock:
            for _ in range(MOST_WAITING_CHUNKS):
                if self.pipe.closed or not self.read():
                    break
            kept, self.kept = self.kept, b""
        return kept.decode(errors="replace")
