"""Runs a script on several cases at once. It saves time, and decides nothing.

Runs that share a file outside their scratch folders can spoil each other. So only a right answer
is taken from them: any other reply comes from a run alone. If that one is right, they did spoil
each other, and all the rest are run alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, cycle, islice

from ..adapters.interface import Failed, Reply
from ..adapters.lines import LineEvaluator
from ..cases.case import Answer, Case
from ..grading.differences import differences

CASES_IN_A_BATCH = 16  # for each job


def replies_side_by_side(
    evaluator: LineEvaluator, tolerance: float, cases: Iterable[Case]
) -> Iterator[Reply]:
    def is_right(case: Case, reply: Reply) -> bool:
        return isinstance(reply, Answer) and not differences(case, reply, tolerance)

    waiting, is_worth_it = iter(cases), False
    with ExitStack() as stack:
        copies = [stack.enter_context(closing(evaluator.copy())) for _ in range(evaluator.jobs - 1)]
        while batch := list(islice(waiting, CASES_IN_A_BATCH * evaluator.jobs)):
            early = at_once([evaluator, *copies], batch) if is_worth_it else {}
            taken = {case: reply for case, reply in early.items() if is_right(case, reply)}
            alone = evaluator.ask(case.question for case in batch if case not in taken)
            right = 0
            for done, case in enumerate(batch, start=1):
                yield (reply := taken[case] if case in taken else next(alone))
                right += is_right(case, reply)
                if case in early and case not in taken and is_right(case, reply):
                    yield from evaluator.ask(each.question for each in chain(batch[done:], waiting))
                    return
            # Where most would be run twice, it is quicker to run each alone in the first place.
            is_worth_it = right * evaluator.jobs > len(batch)


def at_once(evaluators: Sequence[LineEvaluator], cases: Sequence[Case]) -> dict[Case, Reply]:
    """Each evaluator works one case ahead. None is left working, and a time-out ends the batch."""
    count, replies = len(evaluators), {}
    streams = [
        each.ask(case.question for case in cases[first::count])
        for first, each in enumerate(evaluators)
    ]
    for case, stream in zip(cases, cycle(streams), strict=False):
        replies[case] = reply = next(stream)
        if isinstance(reply, Failed) and reply.cause == "timed-out":
            for each in evaluators:
                each.close()
            break
    return replies
