"""Groups the cases that got no answer by where they crashed, and finds each group's trigger."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from ..adapters.interface import Declined, Failed, Reply
from ..cases.case import Case, CaseInput, box_count, reference_case
from ..cases.features import FEATURES
from ..shrinking.needs import only_with
from ..shrinking.search import shrink
from .examples import example, is_extreme
from .prober import Prober
from .record import Crash
from .triggers import strongest, tested_needs

SECONDS = 6.0  # for shrinking, over all groups
FRAME = re.compile(r'^\s*File "([^"<][^"]*)", line (\d+)', re.MULTILINE)
LIBRARY = re.compile(r"[\\/](site-packages|dist-packages|lib[\\/]python[\d.]*)[\\/]")
OURS = Path(__file__).parents[1]


def frames_of(reply: Failed) -> list[tuple[str, int]]:
    """Those of the last Python traceback, outermost first."""
    last = reply.stderr.rpartition("Traceback (most recent call last)")[2]
    frames = [(file, int(line)) for file, line in FRAME.findall(last)]
    return [(file, line) for file, line in frames if not Path(file).is_relative_to(OURS)]


def place_of(reply: Failed) -> tuple[str, int] | tuple[None, None]:
    """The innermost line of their own code or, if all are in libraries, the innermost."""
    frames = frames_of(reply)
    theirs = [each for each in frames if not LIBRARY.search(each[0])] or frames
    return theirs[-1] if theirs else (None, None)


def signature(reply: Reply) -> Hashable:
    """The same for crashes at one line or, without a traceback, with one message."""
    if not isinstance(reply, Failed):
        return None
    file, line = place_of(reply)
    if file:  # a script may run from a new copy each time, so only the file's name counts
        return Path(file).name, line, frames_of(reply)[-1][1], reply.message.partition(":")[0]
    return reply.cause, re.sub(r"-?[0-9][0-9.e+-]*", "N", reply.message)[:200]


def crashes_in(prober: Prober, crashed: Sequence[tuple[Case, Failed]]) -> list[Crash]:
    groups = defaultdict(list)
    for case, reply in sorted(crashed, key=lambda each: plainness(each[0])):
        groups[signature(reply)].append((case, reply))
    commonest_first = sorted(groups.values(), key=len, reverse=True)
    return [crash_of(prober, group, SECONDS / len(groups)) for group in commonest_first]


def plainness(case: Case) -> tuple[bool, int]:
    return is_extreme(case.question), box_count(case.question)


def crash_of(prober: Prober, group: Sequence[tuple[Case, Failed]], seconds: float) -> Crash:
    cases = [case for case, _ in group]
    smallest, reply = group[0]

    def crashes_so(case_input: CaseInput) -> bool | None:
        again = prober.reply(case_input)
        return None if isinstance(again, Declined) else signature(again) == signature(reply)

    # No case with one of these features was answered, and each case that crashed has it.
    in_common = frozenset.intersection(*(case.features for case in cases))
    answered = frozenset().union(*(each.case.features for each in prober.observations))
    unanswered = [words for feature, words in FEATURES.items() if feature in in_common - answered]
    trigger = list(map(only_with, strongest(unanswered))) if prober.observations else []

    if smallest.expected and reply.cause != "timed-out":  # each try would cost the time-out
        prober.progress("shrinking a crash")
        case_input = shrink(
            smallest.question, lambda each: bool(crashes_so(each)), seconds
        ).question
        if case_input is not smallest.question:
            smallest = reference_case(f"{smallest.name}, shrunk", case_input)
        tested = tested_needs(case_input, cases, crashes_so)
        trigger = [each for each in tested if each in trigger] or tested
    expected = smallest.expected.metrics["AP"] if smallest.expected else None
    shown = example(smallest, "AP", expected, reply.cause)
    return Crash(reply.message, [case.name for case in cases], trigger, shown, *place_of(reply))
