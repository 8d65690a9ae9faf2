"""Runs a command, and sees that nothing of it outlives its run: keeper.py LIFELINE SCRATCH CMD...

The lifeline is a pipe that only refmap holds open. However refmap ends, even by SIGKILL, the
pipe closes; the keeper then kills the command with its descendants, and removes the scratch
folder. It does the same when the command ends, and writes the exit code to the lifeline.
"""

from __future__ import annotations

import os
import select
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
NOT_STARTED = 127


def main() -> None:
    lifeline, scratch, command = int(sys.argv[1]), sys.argv[2], sys.argv[3:]
    os.set_inheritable(lifeline, False)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    adopt_orphans()
    try:
        code = supervise(start(command), lifeline, woken)
        os.write(lifeline, str(code).encode())
    finally:
        import shutil  # only now, to start the command sooner

        shutil.rmtree(scratch, ignore_errors=True)


def adopt_orphans() -> None:
    """On Linux a descendant that leaves the process group still comes back to this process."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def start(command: list[str]) -> int:
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it
            os.execvp(command[0], command)
        except OSError as error:
            os.write(2, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
        finally:
            os._exit(NOT_STARTED)
    os.close(0)
    os.close(1)
    return child


def supervise(child: int, lifeline: int, woken: int) -> int:
    """The command's exit code, negative for a signal."""
    while True:
        ready = select.select([lifeline, woken], [], [])[0]
        if lifeline in ready or set(os.read(woken, 4096)) != {signal.SIGCHLD}:
            kill(child)
            status = os.waitpid(child, 0)[1]
            break
        ended = dict(iter(reap_one, (0, 0)))
        if child in ended:
            status = ended[child]
            break
    kill(-child)
    while orphans := children():
        for orphan in orphans:
            kill(orphan)
            os.waitpid(orphan, 0)
    return os.waitstatus_to_exitcode(status)


def reap_one() -> tuple[int, int]:
    try:
        return os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return 0, 0


def kill(process: int) -> None:
    try:
        os.kill(process, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def children() -> list[int]:
    """Where the system lists them."""
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:  # noqa: PTH123
            return [int(each) for each in listing.read().split()]
    except OSError:
        return []


if __name__ == "__main__":
    main()
