"""What a run did not test, and which features account for it."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from ..cases.case import Answer
from ..cases.features import CUSTOM_SETTINGS, FEATURES, UNUSUAL
from ..cases.values import families_in, family, values_of
from ..suite.scope import Scope
from .grades import Graded


class Unanswered(Struct, frozen=True):
    """Cases that got no answer, and the feature that sets them apart."""

    tag: str | None  # None: no feature does
    cases: list[str]
    reason: str  # what the evaluator said of the first


class Untested(Struct, frozen=True):
    metrics: list[str]  # never returned
    declined: list[Unanswered]  # part of the protocol
    refused: list[Unanswered]  # unusual input
    optional: list[Unanswered]  # non-default settings, and conventions
    left_out: int  # cases, by `without`

    def lacks_ap(self, scope: Scope) -> bool:
        """AP is part of the protocol, so it must be returned or scoped out."""
        return "AP" in self.metrics and "AP" not in scope.without


def untested(graded: Sequence[Graded], left_out: int) -> Untested:
    valid = [each for each in graded if each.case.tier != "robustness"]
    answered = [each.case for each in valid if isinstance(each.reply, Answer)]

    def cases(outcome: str) -> list[Graded]:
        return [each for each in valid if each.outcome == outcome]

    # Reading every answered case's features takes a moment, so it waits until one is unanswered.
    supported = set()
    if len(answered) < len(valid):
        supported = {tag for case in answered for tag in case.features}
    unsupported = FEATURES.keys() - supported if answered else set()
    return Untested(
        metrics=never_returned(valid),
        declined=grouped(cases("declined"), unsupported),
        refused=grouped(cases("refused"), UNUSUAL),
        optional=grouped(cases("untested"), {*CUSTOM_SETTINGS, "negative-ids"}),
        left_out=left_out,
    )


def never_returned(graded: Sequence[Graded]) -> list[str]:
    returned = families_in(each.reply for each in graded if isinstance(each.reply, Answer))
    is_wanted: dict[str, bool] = {}
    for each in graded:
        for metric, value in values_of(each.case.expected or Answer({})).items():
            is_wanted[family(metric)] = is_wanted.get(family(metric), False) or value is not None
    return [metric for metric, wanted in is_wanted.items() if wanted and metric not in returned]


def grouped(graded: Sequence[Graded], tags: Collection[str]) -> list[Unanswered]:
    """Groups the cases under as few of the tags as will do, the commonest first."""
    if not graded:
        return []
    counts = Counter(tag for each in graded for tag in each.case.features if tag in tags)
    tag = max(FEATURES, key=counts.__getitem__) if counts else None
    group = [each for each in graded if tag is None or tag in each.case.features]
    rest = [each for each in graded if each not in group]
    return [
        Unanswered(tag, [each.case.name for each in group], group[0].reason),
        *grouped(rest, tags),
    ]
