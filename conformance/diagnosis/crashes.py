"""Groups the cases that got no answer, and finds what triggers each group."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..adapters.interface import Failed, Reply
from ..cases.case import Case, box_count, reference_case
from ..cases.features import FEATURES
from ..shrinking.needs import only_with
from ..shrinking.search import shrink
from .examples import example, needs_in_words
from .inquiry import Inquiry
from .record import Crash

SECONDS = 6.0  # for shrinking, over all groups


def signature(reply: Reply) -> str | None:
    """The same for crashes that differ only in the numbers that they quote."""
    if not isinstance(reply, Failed):
        return None
    return f"{reply.cause}: {re.sub(r'-?[0-9][0-9.e+-]*', 'N', reply.message)[:200]}"


def crashes_in(inquiry: Inquiry, crashed: Sequence[tuple[Case, Failed]]) -> list[Crash]:
    groups = defaultdict(list)
    for case, reply in sorted(crashed, key=lambda each: box_count(each[0].question)):
        groups[signature(reply)].append((case, reply))
    return [crash_of(inquiry, group, SECONDS / len(groups)) for group in groups.values()]


def crash_of(inquiry: Inquiry, group: Sequence[tuple[Case, Failed]], seconds: float) -> Crash:
    cases = [case for case, _ in group]
    smallest, reply = group[0]
    in_common = frozenset.intersection(*(case.features for case in cases))
    answered = frozenset().union(*(each.case.features for each in inquiry.sightings))
    trigger = [only_with(FEATURES[feature]) for feature in sorted(in_common - answered)]

    if smallest.expected and reply.cause != "timed-out":  # each try would cost the time-out
        inquiry.progress("shrinking a crash")
        question, is_smallest = shrink(
            smallest.question,
            lambda each: signature(inquiry.reply(each)) == signature(reply),
            seconds,
        )
        if question is not smallest.question:
            smallest = reference_case(f"{smallest.name}, shrunk", question)
        trigger = trigger or needs_in_words(question, cases, is_smallest)
    expected = smallest.expected.metrics["AP"] if smallest.expected else None
    shown = example(smallest, "AP", expected, reply.cause)
    return Crash(reply.message, [case.name for case in cases], trigger, shown)
