"""What a run did not test, and which features account for it."""

from collections import Counter
from collections.abc import Collection, Sequence

from .certificate import Gap, Untested
from .differences import family, values_of
from .grading import Graded
from .suite.case import Answer, Case
from .suite.features import CUSTOM_SETTINGS, FEATURES, UNUSUAL


def untested(graded: Sequence[Graded], left_out: int) -> Untested:
    valid = [each for each in graded if each.case.tier != "robustness"]
    answered = [each.case for each in valid if isinstance(each.reply, Answer)]

    def cases(outcome: str) -> list[Case]:
        return [each.case for each in valid if each.outcome == outcome]

    # Reading every answered case's features takes a moment, so it waits until one is unanswered.
    supported = set()
    if len(answered) < len(valid):
        supported = {tag for case in answered for tag in case.features}
    unsupported = FEATURES.keys() - supported if answered else set()
    return Untested(
        metrics=never_returned(valid),
        declined=gaps(cases("declined"), unsupported),
        refused=gaps(cases("refused"), UNUSUAL),
        optional=gaps(cases("untested"), CUSTOM_SETTINGS),
        left_out=left_out,
    )


def never_returned(graded: Sequence[Graded]) -> list[str]:
    answers = [each.reply for each in graded if isinstance(each.reply, Answer)]
    returned = {family(metric) for answer in answers for metric in values_of(answer)}
    wanted = (
        family(metric)
        for each in graded
        if each.case.expected
        for metric, value in values_of(each.case.expected).items()
        if value is not None
    )
    return [metric for metric in dict.fromkeys(wanted) if metric not in returned]


def gaps(cases: Sequence[Case], tags: Collection[str]) -> list[Gap]:
    """Groups the cases under as few of the tags as will do, the commonest first."""
    counts = Counter(tag for case in cases for tag in tags if tag in case.features)
    if not counts:
        return [Gap(None, [case.name for case in cases])] if cases else []
    tag = max(FEATURES, key=counts.__getitem__)
    rest = [case for case in cases if tag not in case.features]
    return [Gap(tag, [case.name for case in cases if tag in case.features]), *gaps(rest, tags)]
