"""Grades a state case against what the same evaluator says of the same images in one batch."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter

from ..adapters.interface import Declined, Evaluator, Failed, Reply
from ..adapters.messages import encode
from ..cases.case import Answer, Case, CaseInput
from ..cases.edits import ids_of, part_of, with_ids, with_parts
from ..cases.values import distance, values_of
from ..grading.differences import Difference
from ..grading.grades import Graded
from ..suite.scope import DEFAULT_TOLERANCE
from .calls import batches_of, call_lines, in_one_batch, may_be_refused, only_updates

RULES = ("S8",)
MOST_CALLS_SHOWN = 12


def state_case(name: str, case_input: CaseInput, expected: Answer | None, title: str = "") -> Case:
    lines = call_lines(case_input["calls"])
    if len(lines) > MOST_CALLS_SHOWN:
        lines[4:-2] = [f"({len(lines) - 6} more calls)"]
    working = "\n".join([*lines, "The expected value is its own, for these images in one batch."])
    return Case(name, "required", case_input, expected, title, rules=RULES, working=working)


@dataclass(eq=False)
class OwnAnswers:
    evaluator: Evaluator
    tolerance: float
    known: dict[bytes, Reply] = field(default_factory=dict)

    @cached_property
    def methods(self) -> tuple[str, ...]:
        return self.evaluator.identity.methods

    def ask(self, case_input: CaseInput) -> Reply:
        [reply] = self.evaluator.ask([case_input])
        return reply

    def to(self, case_input: CaseInput) -> Reply:
        """Each input is asked once."""
        key = encode(case_input)
        if key not in self.known:
            self.known[key] = self.ask(case_input)
        return self.known[key]

    def differences(self, expected: Answer, reply: Answer) -> list[Difference]:
        """A value left out is undefined. Sums in another order may differ a little."""
        one, other = values_of(expected), values_of(reply)
        pairs = [Difference(name, one.get(name), other.get(name)) for name in one | other]
        allowed = max(self.tolerance, DEFAULT_TOLERANCE)
        return [each for each in pairs if distance(each.expected, each.actual) > allowed]

    def agree(self, one: Reply, other: Reply) -> bool:
        if isinstance(one, Answer) and isinstance(other, Answer):
            return not self.differences(one, other)
        return isinstance(one, Failed) and isinstance(other, Failed) and one.cause == other.cause

    def graded(self, name: str, case_input: CaseInput, title: str = "") -> Graded:
        calls = case_input["calls"]
        case = state_case(name, case_input, None, title)
        if not self.methods:
            return untested(case, "it is not a stateful adapter")
        if lacking := sorted({call["method"] for call in calls} - {"new", *self.methods}):
            return untested(case, f"it has no {' or '.join(lacking)}")
        own = self.to(in_one_batch(case_input))
        if not isinstance(own, Answer):
            return untested(case, "it gives no answer for these images in one batch")

        case, reply = replace(case, expected=own), self.to(case_input)
        if isinstance(reply, Declined):
            return Graded(case, reply, "untested")
        if self.agree(own, reply):
            return Graded(case, reply, "passed")
        if isinstance(reply, Answer):
            if self.is_explained_by_order(case_input):
                return untested(case, "even in one batch, the order of images changes its answer")
            return Graded(case, reply, "failed", self.differences(own, reply))
        if reply.cause == "raised" and may_be_refused(calls):
            return untested(case, f"it refuses these calls: {reply.message}")
        return Graded(case, reply, "failed", [Difference("AP", own.metrics.get("AP"), reply.cause)])

    def is_explained_by_order(self, case_input: CaseInput) -> bool:
        """Faulty arithmetic may depend on the order of images, which these calls may change."""
        given = list(chain(*batches_of(case_input["calls"])))
        is_merged = any(call["method"] == "merge" for call in case_input["calls"])
        if given == sorted(given) and not is_merged:
            return False
        whole = in_one_batch(case_input)
        orders = (given, given[::-1], list(chain(*batches_of(case_input["calls"])[::-1])))
        return not all(self.agree(self.to(whole), self.to(reordered(whole, at))) for at in orders)

    def fails_in_batches(self, case_input: CaseInput) -> bool:
        """Whether the updates alone, with none of the other calls, change the answer."""
        return not self.agree(self.to(in_one_batch(case_input)), self.to(only_updates(case_input)))

    def is_due_to_batches(self, case_input: CaseInput) -> bool:
        """Whether the updates alone, with none of the other calls, give the same reply."""
        return self.agree(self.to(case_input), self.to(only_updates(case_input)))


def untested(case: Case, reason: str) -> Graded:
    return Graded(case, Declined(reason), "untested")


def reordered(case_input: CaseInput, image_ids: list[int]) -> CaseInput:
    """The images take one another's ids, so as to come in this order in every view."""
    new_id = dict(zip(image_ids, sorted(image_ids), strict=True))
    moved = with_ids(case_input, "images", [new_id[old] for old in ids_of(case_input, "images")])
    keys = {"images": "id", "annotations": "image_id", "detections": "image_id"}
    parts = {part: sorted(part_of(moved, part), key=itemgetter(key)) for part, key in keys.items()}
    return with_parts(moved, **parts)
