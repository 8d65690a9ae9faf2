"""An evaluator's process: lines in and out against a deadline, and an end that leaves nothing."""

import os
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from .lifetime import Kept, Watched
from .tail import Tail

LONGEST_LINE = 16 << 20  # a reply with 100,000 classes has 3 MB
STDERR_KEPT = 2000
LONGEST_WAIT = 0.5  # seconds; Windows notices Ctrl-C only between waits
READ = b""  # among the lines to write, a request to read one

Launch = Callable[[str], list[str]]  # from a scratch folder to the command's words


class LineTooLong(Exception):
    pass


class Process:
    """Windows has no time limit for a pipe, so a thread does the reading and the writing."""

    def __init__(self, launch: Launch) -> None:
        scratch = tempfile.mkdtemp(prefix="refmap-")
        self.stderr = Tail(STDERR_KEPT)
        start = Kept if hasattr(os, "fork") else Watched
        self.running = start(launch(scratch), scratch, self.stderr.sink)
        self.jobs: SimpleQueue[bytes | None] = SimpleQueue()
        self.lines: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self.converse, daemon=True).start()

    def converse(self) -> None:
        stdin, stdout = self.running.process.stdin, self.running.process.stdout
        assert stdin and stdout
        with suppress(OSError), stdout, stdin:
            for job in iter(self.jobs.get, None):
                if job == READ:
                    self.lines.put(stdout.readline(LONGEST_LINE + 1))
                    continue
                with suppress(OSError):  # if it has gone, the next read says so
                    stdin.write(job)
                    stdin.flush()

    def write(self, line: bytes) -> None:
        self.jobs.put(line)

    def read_line(self, deadline: float) -> bytes:
        """The next that is not blank. Raises TimeoutError, or EOFError if the process has gone."""
        while True:
            self.jobs.put(READ)
            line = self.next_line(deadline)
            if not line.endswith(b"\n"):
                raise LineTooLong if len(line) > LONGEST_LINE else EOFError
            if line.strip():
                return line.rstrip(b"\r\n")

    def next_line(self, deadline: float) -> bytes:
        while (left := deadline - time.monotonic()) > 0:
            has_ended = self.running.process.poll() is not None
            with suppress(Empty):
                return self.lines.get(timeout=min(left, LONGEST_WAIT))
            if has_ended:  # and a child of it holds the pipe open
                raise EOFError
        raise TimeoutError

    def stop(self, patience: float = 0) -> str:
        """Ends its input, kills it after `patience` seconds, and says how it ended."""
        code = self.running.stop(lambda: self.jobs.put(None), patience)
        self.stderr.close()
        return ending(code)


def ending(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    names = {each.value: each.name for each in signal.Signals}
    return f"was killed by {names.get(-code, f'signal {-code}')}"
