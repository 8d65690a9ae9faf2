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
from .prober import Prober
from .record import Crash

SECONDS = 6.0  # for shrinking, over all groups


def signature(reply: Reply) -> str | None:
    """The same for crashes that differ only in the numbers that they quote."""
    if not isinstance(reply, Failed):
        return None
    return f"{reply.cause}: {re.sub(r'-?[0-9][0-9.e+-]*', 'N', reply.message)[:200]}"


def crashes_in(prober: Prober, crashed: Sequence[tuple[Case, Failed]]) -> list[Crash]:
    groups = defaultdict(list)
    for case, reply in sorted(crashed, key=lambda each: box_count(each[0].question)):
        groups[signature(reply)].append((case, reply))
    return [crash_of(prober, group, SECONDS / len(groups)) for group in groups.values()]


def crash_of(prober: Prober, group: Sequence[tuple[Case, Failed]], seconds: float) -> Crash:
    cases = [case for case, _ in group]
    smallest, reply = group[0]
    in_common = frozenset.intersection(*(case.features for case in cases))
    answered = frozenset().union(*(each.case.features for each in prober.observations))
    trigger = [only_with(FEATURES[feature]) for feature in sorted(in_common - answered)]

    if smallest.expected and reply.cause != "timed-out":  # each try would cost the time-out
        prober.progress("shrinking a crash")
        case_input, is_smallest = shrink(
            smallest.question,
            lambda each: signature(prober.reply(each)) == signature(reply),
            seconds,
        )
        if case_input is not smallest.question:
            smallest = reference_case(f"{smallest.name}, shrunk", case_input)
        trigger = trigger or needs_in_words(case_input, cases, is_smallest)
    expected = smallest.expected.metrics["AP"] if smallest.expected else None
    shown = example(smallest, "AP", expected, reply.cause)
    return Crash(reply.message, [case.name for case in cases], trigger, shown)
