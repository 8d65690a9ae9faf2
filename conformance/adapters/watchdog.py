"""Ends a process with its descendants, by portable calls alone: watchdog.py PID SCRATCH

Only refmap holds this program's stdin open, so it closes however refmap ends. The processes are
then killed, and the scratch folder is removed. Descendants are listed every second, and for each
byte read, which is then sent back. One whose parent ends before it is listed is lost.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from threading import Lock, Thread

import psutil

SECONDS_BETWEEN_LISTS = 1.0
SECONDS_TO_END = 2.0


class Family:
    def __init__(self, first: int) -> None:
        self.members: list[psutil.Process] = []  # a Process knows when its id has been reused
        self.lock = Lock()
        with suppress(psutil.Error):
            self.members.append(psutil.Process(first))

    def living(self) -> list[psutil.Process]:
        with self.lock:
            found: dict[psutil.Process, None] = {}
            for member in self.members:
                with suppress(psutil.Error):
                    if member not in found and member.status() != psutil.STATUS_ZOMBIE:
                        found.update(dict.fromkeys([member, *member.children(recursive=True)]))
            self.members = list(found)
            return self.members

    def follow(self) -> None:
        while self.living():
            time.sleep(SECONDS_BETWEEN_LISTS)

    def end(self) -> None:
        """Waits, since Windows cannot remove a file that a process still has open."""
        deadline = time.monotonic() + SECONDS_TO_END
        while (members := self.living()) and time.monotonic() < deadline:
            for member in members:
                with suppress(psutil.Error):
                    member.kill()
            time.sleep(0.01)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    family = Family(int(sys.argv[1]))
    Thread(target=family.follow, daemon=True).start()
    with suppress(OSError):
        while byte := os.read(0, 1):
            family.living()
            os.write(1, byte)
    family.end()
    shutil.rmtree(sys.argv[2], ignore_errors=True)


if __name__ == "__main__":
    main()
