"""The best and worst outcomes of tied detections that compete for an object, or for a cap.

There are too many orders to try, so this keeps only what holds in all of them: which objects are
surely taken, and which may be. AP falls as the k-th true positive moves down the ranking, so it
is enough to know how early and how late each can come.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE


class TiedDetection(NamedTuple):
    """A detection."""

    wanted: list[int]  # the objects that it would take, in order of preference
    is_excused: bool  # of another size, so ignored if it takes none


class Tie(NamedTuple):
    """Detections of one image, class and score."""

    detections: list[TiedDetection]
    room: int  # how many of them fit within the cap


class PossibleMatches(NamedTuple):
    objects: list[int]  # that the detection may end up with, in order of preference
    may_be_false: bool


@dataclass(frozen=True)
class TieOutcomes:
    is_ignored: list[bool]  # of each object
    is_reusable: list[bool]

    def extremes(self, ties: Sequence[Tie]) -> Iterator[tuple[list[int], list[int]]]:
        """For each tie of one image and class, from the top: its best and its worst outcomes."""
        surely_taken: set[int] = set()
        maybe_taken: set[int] = set()
        still_to_find = 0  # counted objects within reach so far, less the best case's TPs
        for tie in ties:
            possible_matches = self.possible_matches(tie, surely_taken, maybe_taken)
            counted = [self.counted(possible.objects) for possible in possible_matches]
            worst = self.worst(tie, possible_matches, maybe_taken)
            still_to_find += len({each for objects in counted for each in objects} - maybe_taken)
            maybe_taken.update(each for possible in possible_matches for each in possible.objects)
            true_count = min(self.most_matched(counted), still_to_find, tie.room)
            still_to_find -= true_count
            best = [TRUE_POSITIVE] * true_count + [FALSE_POSITIVE] * self.fewest_false(
                tie, possible_matches
            )
            yield padded(best, tie), padded(worst, tie)
            # A first choice is taken once its detection has had its turn, if not before.
            surely_taken.update(each.objects[0] for each in possible_matches if each.objects)

    def counted(self, objects: list[int]) -> list[int]:
        return [each for each in objects if not self.is_ignored[each]]

    def possible_matches(
        self, tie: Tie, surely_taken: set[int], maybe_taken: set[int]
    ) -> list[PossibleMatches]:
        """A detection goes down its list only as far as an object that no rival can reach."""
        unreached = [
            [
                each
                for each in detection.wanted
                if each not in surely_taken or self.is_reusable[each]
            ]
            for detection in tie.detections
        ]
        reached: list[list[int]] = [[] for _ in unreached]
        claims: Counter[int] = Counter()

        def may_lose(objects: list[int]) -> bool:
            if not objects:
                return True
            last = objects[-1]
            return not self.is_reusable[last] and (last in maybe_taken or claims[last] > 1)

        while moving := [i for i, rest in enumerate(unreached) if rest and may_lose(reached[i])]:
            for index in moving:
                reached[index].append(unreached[index].pop(0))
                claims[reached[index][-1]] += 1
        return [
            PossibleMatches(objects, may_lose(objects) and not detection.is_excused)
            for objects, detection in zip(reached, tie.detections, strict=True)
        ]

    def most_matched(self, choices: list[list[int]]) -> int:
        """No more than there are detections with a choice, or objects to take."""
        absorbed = sum(any(self.is_reusable[each] for each in objects) for objects in choices)
        distinct = {each for objects in choices for each in objects if not self.is_reusable[each]}
        return min(sum(map(bool, choices)), absorbed + len(distinct))

    def fewest_false(self, tie: Tie, possible_matches: list[PossibleMatches]) -> int:
        at_risk = [possible.objects for possible in possible_matches if possible.may_be_false]
        past_cap = len(possible_matches) - tie.room
        return max(len(at_risk) - self.most_matched(at_risk) - past_cap, 0)

    def worst(
        self, tie: Tie, possible_matches: list[PossibleMatches], maybe_taken: set[int]
    ) -> list[int]:
        """False positives come first. Then each first choice is found, with its repeats."""
        misses, rivals = [], dict[int, list[bool]]()
        for objects, may_be_false in possible_matches:
            if objects and self.is_reusable[objects[0]] and objects[0] in maybe_taken:
                misses.append(False)  # O6: a group that was found before gives no true positive
            elif self.counted(objects[:1]):
                may_add_rank = may_be_false or bool(self.counted(objects[1:]))
                rivals.setdefault(objects[0], []).append(may_add_rank)
            else:
                misses.append(may_be_false or bool(self.counted(objects)))
        outcomes = [FALSE_POSITIVE] * sum(misses)

        # The fewest objects are found if those, and then the largest groups, use up the cap.
        room, surely_found = tie.room - len(misses), 0
        for size in sorted(map(len, rivals.values()), reverse=True):
            surely_found += room > 0
            room -= size
        repeats = [min(sum(group), len(group) - 1) for group in rivals.values()]
        for found, count in enumerate(sorted(repeats, reverse=True)):
            outcomes += [TRUE_POSITIVE if found < surely_found else FALSE_POSITIVE] + [
                FALSE_POSITIVE
            ] * count
        return outcomes[: tie.room]


def padded(outcomes: list[int], tie: Tie) -> list[int]:
    return outcomes + [IGNORED] * (len(tie.detections) - len(outcomes))
