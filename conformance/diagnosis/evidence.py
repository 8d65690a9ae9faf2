"""The evaluator's answers, and ways to choose among them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from ..cases.case import Answer, Case, box_count
from ..cases.values import Shown, values_of

SMALL = 400  # boxes

Values = dict[str, Shown]


@dataclass(frozen=True, eq=False)
class Observation:
    """A valid case, and what the evaluator answered."""

    case: Case
    answer: Answer
    is_fresh: bool = False  # made to test a fit, and not part of the suite

    @cached_property
    def values(self) -> Values:
        return values_of(self.answer)

    @cached_property
    def expected(self) -> Values:
        assert self.case.expected
        return values_of(self.case.expected)

    @cached_property
    def size(self) -> int:
        return box_count(self.case.question)


def small(observations: Iterable[Observation]) -> list[Observation]:
    return [each for each in observations if each.size <= SMALL]


def names_of(observations: Sequence[Observation]) -> set[str]:
    return {each.case.name for each in observations}


def by_topic_in_turn(observations: Sequence[Observation]) -> list[Observation]:
    """Each topic's cases in turn, so that one mistake's many cases do not hide another's few."""
    by_topic = defaultdict(list)
    for each in observations:
        by_topic[each.case.name.partition("/")[0]].append(each)
    return [each for turn in zip_longest(*by_topic.values()) for each in turn if each]


def sample_of(observations: Sequence[Observation], count: int) -> Sequence[Observation]:
    return observations[:: max(len(observations) // count, 1)][:count]
