"""From the failed state cases to their causes: one for each fault, with its shortest calls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..adapters.interface import Failed
from ..diagnosis.record import Cause, first_difference
from ..grading.grades import Graded
from .calls import Call
from .faults import FAULTS
from .naming import exact_fault
from .own_answers import RULES, OwnAnswers
from .sequences import BATCHES, CHECKS, COMPUTING, EMPTY_BATCHES, MERGING, SHARING
from .shortest import shortest

SHARED, BATCHED, EMPTIED, COMPUTED, MERGED = (
    group[0].fault for group in (SHARING, BATCHES, EMPTY_BATCHES, COMPUTING, MERGING)
)
FAULT_OF = {f"state/{check.name}": check.fault for check in CHECKS}
MOST_NAMED_BY = 4  # failed cases: each costs a few more answers


def by_fault(own: OwnAnswers, graded: Sequence[Graded]) -> dict[str, list[Graded]]:
    """A failure goes to an earlier fault that would account for it, so none is invented."""
    failed = [each for each in graded if each.outcome == "failed"]
    names = {each.case.name for each in failed}
    groups: dict[str, list[Graded]] = defaultdict(list)
    for each in failed:
        fault, case_input = FAULT_OF[each.case.name], each.case.question
        calls = case_input["calls"]
        methods = [call["method"] for call in calls[:-1]]
        is_batched = own.fails_in_batches(case_input)
        earlier = {
            SHARED: methods.count("new") > 1 or "other" in case_input,
            BATCHED: is_batched and (fault != EMPTIED or fails_on_batches(names, calls)),
            COMPUTED: "compute" in methods,
            MERGED: "merge" in methods,
        }
        accounting = (name for name, could in earlier.items() if could and name in groups)
        groups[fault if fault in groups else next(accounting, fault)].append(each)
    return groups


def fails_on_batches(failed_names: set[str], calls: list[Call]) -> bool:
    """A batch of no images is a short one too. The other empty batches have the usual length."""
    is_short = any(call.get("images") == [] for call in calls)
    return is_short or not failed_names.isdisjoint({"state/two-batches", "state/three-batches"})


def causes_of(own: OwnAnswers, graded: Sequence[Graded]) -> list[Cause]:
    return [cause_of(own, fault, failed) for fault, failed in by_fault(own, graded).items()]


def shortest_failures(own: OwnAnswers, graded: Sequence[Graded]) -> Iterator[Graded]:
    """One for each fault, with its name and its mistake as the title."""
    for general, failed in by_fault(own, graded).items():
        name, smallest = named(own, general, failed)
        yield replace(smallest, case=replace(smallest.case, title=f"{name}: {FAULTS[name][0]}"))


def named(own: OwnAnswers, general: str, failed: list[Graded]) -> tuple[str, Graded]:
    its_own = [each for each in failed if FAULT_OF[each.case.name] == general]
    inputs = [each.case.question for each in its_own[:MOST_NAMED_BY]]
    name = exact_fault(own, general, inputs)

    def shows(tried: Graded) -> bool:
        case_input = tried.case.question
        if general not in (BATCHED, EMPTIED) and own.is_due_to_batches(case_input):
            return False
        return name == general or exact_fault(own, general, [case_input]) == name

    by_length = sorted(its_own, key=lambda each: len(each.case.question["calls"]))
    return name, shortest(own, next(filter(shows, by_length), its_own[0]), shows)


def cause_of(own: OwnAnswers, general: str, failed: list[Graded]) -> Cause:
    name, smallest = named(own, general, failed)
    mistake, fix = FAULTS[name]
    if isinstance(smallest.reply, Failed):
        mistake += f" It gives no answer: {smallest.reply.message}"
    # Its updates alone are wrong too, so the other calls may have no part in it.
    is_in_doubt = general not in (BATCHED, EMPTIED) and all(
        own.fails_in_batches(each.case.question) for each in failed
    )
    return Cause(
        name=name,
        kind="state",
        parameter=None,
        mistake=mistake,
        fix=fix,
        rules=list(RULES),
        status="likely" if is_in_doubt else "confirmed",
        alternatives=[],
        failures=len(failed),
        example=first_difference(smallest),
    )
