"""An evaluator's process: lines in and out against a deadline, and an end that leaves nothing."""

import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .tail import CHUNK, Tail

KEEPER = Path(__file__).with_name("keeper.py")
LONGEST_LINE = 16 << 20  # a reply with 100,000 classes has 3 MB
STDERR_KEPT = 2000
LONGEST_POLL = 3600.0  # seconds

Launch = Callable[[str], list[str]]  # from a scratch folder to the command's words


class LineTooLong(Exception):
    pass


class Process:
    """Reading and writing raise TimeoutError at the deadline, and EOFError if it has gone."""

    def __init__(self, launch: Launch) -> None:
        scratch = tempfile.mkdtemp(prefix="refmap-")
        self.lifeline, theirs = socket.socketpair()
        with theirs:
            keep = [sys.executable, "-I", "-S", str(KEEPER), str(theirs.fileno()), scratch]
            self.keeper = subprocess.Popen(
                [*keep, *launch(scratch)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for refmap, which then stops the evaluator
            )
        assert self.keeper.stdin and self.keeper.stdout and self.keeper.stderr
        self.stdin, self.stdout = self.keeper.stdin, self.keeper.stdout
        os.set_blocking(self.stdin.fileno(), False)
        self.stderr = Tail(self.keeper.stderr, STDERR_KEPT)
        self.unread = bytearray()

    def write(self, line: bytes, deadline: float) -> None:
        rest = memoryview(line)
        while rest:
            try:
                rest = rest[os.write(self.stdin.fileno(), rest) :]
            except BlockingIOError:
                wait_for(self.stdin.fileno(), select.POLLOUT, deadline)
            except BrokenPipeError:
                raise EOFError from None

    def read_line(self, deadline: float) -> bytes:
        """The next line that is not blank."""
        searched = 0
        while True:
            end = self.unread.find(b"\n", searched)
            if end >= 0:
                line, searched = bytes(self.unread[:end]), 0
                del self.unread[: end + 1]
                if line.strip():
                    return line
                continue
            searched = len(self.unread)
            if searched > LONGEST_LINE:
                raise LineTooLong
            wait_for(self.stdout.fileno(), select.POLLIN, deadline)
            chunk = os.read(self.stdout.fileno(), CHUNK)
            if not chunk:
                raise EOFError
            self.unread += chunk

    def stop(self, patience: float = 0) -> str:
        """Ends its input, kills it after `patience` seconds, and says how it ended."""
        self.stdin.close()
        with self.lifeline, self.stdout:
            with suppress(TimeoutError):
                wait_for(self.lifeline.fileno(), select.POLLIN, time.monotonic() + patience)
            with suppress(OSError):  # the keeper may have gone already
                self.lifeline.shutdown(socket.SHUT_WR)
            code = self.lifeline.recv(16)
        self.keeper.wait()
        return ending(int(code or self.keeper.returncode))


def wait_for(descriptor: int, event: int, deadline: float) -> None:
    poller = select.poll()
    poller.register(descriptor, event)
    while (left := deadline - time.monotonic()) > 0:
        if poller.poll(1000 * min(left, LONGEST_POLL)):
            return
    raise TimeoutError


def ending(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    names = {each.value: each.name for each in signal.Signals}
    return f"was killed by {names.get(-code, f'signal {-code}')}"
