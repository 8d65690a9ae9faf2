"""A protocol as the engine runs it: a frozen record of its settings and its steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..dataset import Columns, Dataset, Flags, Floats, Integers
from ..settings import Settings
from .curves import Outcomes, Ranked, Terms
from .ordering import Groups, SortKey
from .pairs import Pairs, Windows


class SizeRange(NamedTuple):
    """Areas from lowest to highest, both included."""

    name: str
    lowest: float
    highest: float


class Metric(NamedTuple):
    name: str
    kind: Literal["precision", "recall"]
    size: SizeRange
    threshold: float | None = None  # None: the mean over all thresholds
    cap: int | None = None  # None: the largest
    frequency: str | None = None  # L6: only the classes that have it. None: every class


class Drop(NamedTuple):
    """A rule that takes records out before anything is ranked."""

    reason: Literal["limit", "empty", "unverified"]
    of: Literal["objects", "detections"]
    is_dropped: Callable[[Dataset], Flags]


@dataclass(frozen=True, eq=False)
class Matches(Columns):
    threshold: Integers  # index into the protocol's thresholds
    detection: Integers
    object: Integers


@dataclass(frozen=True, eq=False)
class Matching:
    """What is known once detections have been matched for one size range."""

    protocol: "Protocol"
    dataset: Dataset  # detections in ranked order, curve after curve
    places: Integers  # of each detection among those that share its cap, from 0
    pairs: Pairs
    size: SizeRange
    is_ignored: Flags  # of each object
    matches: Matches


@dataclass(frozen=True, eq=False)
class Classified:
    """The outcomes for one size range, ready to be read as curves."""

    matching: Matching
    outcomes: Outcomes  # threshold × detection
    curves: Groups
    boundaries: list[int]  # curve i holds detections boundaries[i] to boundaries[i + 1]
    object_counts: list[int]  # of each curve

    def ranked(self, curve: int) -> Ranked:
        span = slice(self.boundaries[curve], self.boundaries[curve + 1])
        scores = self.matching.dataset.detections.score
        return Ranked(self.outcomes[:, span], scores[span], self.object_counts[curve])


Value = float | None  # None: undefined


class Numbers(NamedTuple):
    metrics: dict[str, Value]
    by_curve: dict[str, list[Value]]  # each metric, for each class


Candidates = Iterable[tuple[int, int, float]]  # detection, object, overlap
Matcher = Callable[[Candidates, float, list[bool]], dict[int, int]]
Overlap = Callable[[Dataset, Integers, Integers], Floats]
Ranking = Callable[[Dataset], SortKey]
Preference = Callable[[Dataset, Pairs, Flags], SortKey]


@dataclass(frozen=True, eq=False, kw_only=True)
class Protocol:
    settings: Settings  # with the protocol's own values filled in
    thresholds: tuple[float, ...]
    cap: int | None
    metrics: tuple[Metric, ...]

    # The steps, in the order in which they run.
    select: Callable[[Dataset], Dataset]
    drops: tuple[Drop, ...] = ()  # each sees what those before it left
    curve_groups: Callable[[Dataset], Groups]
    ranking: tuple[Ranking, ...]  # sort keys; full ties stay in file order
    places: Callable[[Dataset], Integers]
    match_groups: Callable[[Dataset], Groups]
    passing_overlap: Callable[[float], float]  # the least overlap that passes a threshold
    lowest_overlap: Callable[[list[float]], float]  # pairs below it cannot matter
    windows: Callable[[Dataset, float], Windows]
    overlap: Overlap
    ignored: Callable[[Dataset, SizeRange], Flags]
    reusable: Callable[[Dataset], Flags]
    preference: tuple[Preference, ...]  # sort keys for the pairs
    match: Matcher
    excused: Callable[[Dataset, SizeRange], Flags]  # detections that are ignored if unmatched
    classify: Callable[[Matching], Outcomes]
    to_find: Callable[[Matching], Flags]
    ranked: Callable[[Classified, int], Ranked]
    integrate: Callable[[Ranked], Terms]
    mean: Callable[[list[Value], Classified], Value]
    report: Callable[[Numbers], Numbers]
