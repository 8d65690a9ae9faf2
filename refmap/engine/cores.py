"""Shares a long job among the processor's cores. It saves time, and decides nothing.

Decoding holds Python's lock, so the work goes to forked processes, which see the data with no
copy. Forking is safe only in a process that refmap owns: from Python, the same calls run in turn.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from itertools import chain
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Answers = dict[int, Any]  # by the item's position

MOST_PROCESSES = 4
MOST_PORTIONS = 256  # each is named by one byte
SECONDS_WORTH_SHARING = 0.04  # a fork costs about a quarter of this

process_count = ContextVar("process_count", default=1)


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@contextmanager
def on_every_core() -> Iterator[None]:
    """For the command line. Only on Linux is a fork safe whatever has been imported."""
    cores = usable_cores() if sys.platform == "linux" else 1
    before = process_count.set(min(cores, MOST_PROCESSES))
    try:
        yield
    finally:
        process_count.reset(before)


def each(
    function: Callable[[Item], Answer], items: Sequence[Item], is_long: bool = False
) -> list[Answer]:
    """`[function(item) for item in items]`, shared out once the job proves to be long.

    A caller with a few large items says that it `is_long`, so that the first is not done alone.
    The function must only compute its answer: anything else that it does may be lost.
    """
    answers: Answers = {}
    started = time.perf_counter()
    for done, item in enumerate(items):
        spent, left = time.perf_counter() - started, len(items) - done
        count = min(process_count.get(), left)
        is_long |= spent * left > SECONDS_WORTH_SHARING * done > 0
        if is_long and count > 1 and threading.active_count() == 1:
            with suppress(OSError):  # the system may have no process to spare
                answers |= shared_among(
                    count, lambda at: function(items[at]), range(done, len(items))
                )
            break
        answers[done] = function(item)
    # Whatever failed elsewhere, or was lost, is done here, so errors come in their turn.
    return [answers[at] if at in answers else function(item) for at, item in enumerate(items)]


def shared_among(count: int, answer_at: Callable[[int], Any], positions: range) -> Answers:
    """Each process starts on a portion of its own, and then takes the next from a queue."""
    owner, portions = os.getpid(), min(len(positions), MOST_PORTIONS)

    def work(own_portion: int) -> Answers:
        answers: Answers = {}
        process_count.set(1)  # every core is now busy
        with suppress(Exception):
            for [portion] in chain([[own_portion]], iter(partial(os.read, queue, 1), b"")):
                for at in positions[portion::portions]:
                    if owner not in (os.getpid(), os.getppid()):  # it has been killed
                        return answers
                    answers[at] = answer_at(at)
        return answers

    with ExitStack() as stack:
        queue, filling = os.pipe()
        stack.callback(os.close, queue)
        with os.fdopen(filling, "wb") as stream:
            stream.write(bytes(range(count, portions)))
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:  # Ctrl-C stays blocked in the others: this process ends them
            others = [stack.enter_context(forked(partial(work, own))) for own in range(count - 1)]
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        answers = copy_context().run(work, count - 1)
        for collect in others:
            with suppress(EOFError, pickle.UnpicklingError):
                answers |= collect()
        return answers


@contextmanager
def forked(work: Callable[[], Answers]) -> Iterator[Callable[[], Answers]]:
    """Starts the work in a process of its own, and gives the call that waits for its answers."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as incoming:
        with os.fdopen(writing, "wb") as outgoing:
            if (child := os.fork()) == 0:
                try:
                    incoming.close()
                    pickle.dump(work(), outgoing, protocol=5)
                    outgoing.flush()
                finally:
                    os._exit(0)  # the parent's buffers and exit handlers are not the child's
        try:
            yield partial(pickle.load, incoming)
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # if children are not kept
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
