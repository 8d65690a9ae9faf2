"""Starts a command so that its processes and its scratch folder go, however refmap ends."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO

from refmap.errors import CannotRun

KEEPER = Path(__file__).with_name("keeper.py")
WATCHDOG = Path(__file__).with_name("watchdog.py")


class Kept:
    """Where there is `fork`: the command is a child of keeper.py, which loses no descendant."""

    def __init__(self, command: list[str], scratch: str, stderr: IO[bytes]) -> None:
        self.lifeline, theirs = socket.socketpair()
        with theirs:
            self.process = Popen(
                [sys.executable, "-I", "-S", str(KEEPER), str(theirs.fileno()), scratch, *command],
                stdin=PIPE,
                stdout=PIPE,
                stderr=stderr,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for refmap, which then stops the evaluator
            )

    def stop(self, end_input: Callable[[], None], patience: float) -> int:
        end_input()
        with self.lifeline:
            self.lifeline.settimeout(patience)
            with suppress(OSError):
                self.lifeline.recv(1, socket.MSG_PEEK)
            self.lifeline.settimeout(None)
            with suppress(OSError):  # the keeper may have gone already
                self.lifeline.shutdown(socket.SHUT_WR)
            code = self.lifeline.recv(16)
        self.process.wait()
        return int(code or self.process.returncode)


class Watched:
    """On any system: the command is refmap's own child, and watchdog.py runs beside it."""

    def __init__(self, command: list[str], scratch: str, stderr: IO[bytes]) -> None:
        no_ctrl_c = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        try:
            self.process = Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=stderr, creationflags=no_ctrl_c
            )
        except OSError as error:
            shutil.rmtree(scratch)
            raise CannotRun(f"cannot run {command[0]}: {error.strerror}") from None
        watch = [sys.executable, str(WATCHDOG), str(self.process.pid), scratch]
        self.watchdog = Popen(watch, stdin=PIPE, stdout=PIPE, bufsize=0, creationflags=no_ctrl_c)

    def stop(self, end_input: Callable[[], None], patience: float) -> int:
        assert self.watchdog.stdin and self.watchdog.stdout
        with self.watchdog:
            with suppress(OSError):  # it must see the children while they have a parent
                self.watchdog.stdin.write(b"?")
                self.watchdog.stdout.read(1)
            end_input()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
        self.process.kill()
        return self.process.wait()
