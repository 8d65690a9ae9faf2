"""Puts cases to an evaluator while later ones are still being built."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import tee

from refmap.plain_text import counted

from ..cases.case import Case
from ..progress import Progress
from .interface import Evaluator, Failed, Reply

CaseReply = tuple[Case, Reply]

FAILURES_TO_GIVE_UP = 20  # with no other reply yet
TIME_OUTS_TO_GIVE_UP = 3  # with no other reply yet, or once they have cost:
SECONDS_TO_WAIT = 120


def ask_all(
    evaluator: Evaluator,
    cases: Iterable[Case],
    progress: Progress,
    seconds: dict[str, float] | None = None,
    replies_to: Callable[[Iterable[Case]], Iterable[Reply]] | None = None,
) -> tuple[list[CaseReply], str | None]:
    """The replies, and the reason if it was no use going on to the last case.

    `seconds` is filled with the wait for each case's reply. `replies_to` is another way to ask.
    """
    case_replies: list[CaseReply] = []
    to_ask, asked = tee(cases)
    waits: list[float] = []  # for each time-out
    only_fails = True
    started = time.monotonic()
    for reply in replies_to(to_ask) if replies_to else evaluator.ask(c.question for c in to_ask):
        case = next(asked)
        case_replies.append((case, reply))
        if seconds is not None:
            seconds[case.name] = time.monotonic() - started
        progress(f"case {len(case_replies):,}: {case.name}")
        if not isinstance(reply, Failed):
            only_fails = False
        elif case.tier != "robustness":
            if reply.cause == "timed-out":
                waits.append(time.monotonic() - started)
            if reason := reason_to_stop(len(case_replies), only_fails, waits):
                return case_replies, reason
        started = time.monotonic()
    return case_replies, None


def reason_to_stop(asked: int, only_fails: bool, waits: Sequence[float]) -> str | None:
    if len(waits) >= TIME_OUTS_TO_GIVE_UP and (only_fails or sum(waits) > SECONDS_TO_WAIT):
        return f"it timed out on {len(waits)} of {counted(asked, 'case')}, so the run ended early"
    if only_fails and asked >= FAILURES_TO_GIVE_UP:
        return f"it failed on each of the first {asked} cases, so the run ended early"
    return None
