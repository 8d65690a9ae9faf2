"""Puts further questions to the evaluator."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..adapters.interface import Declined, Evaluator, Reply
from ..cases.case import Answer, Case, Question, Tier, reference_answer
from ..cases.values import family, values_of
from ..progress import Progress
from .bench import Bench
from .evidence import Sighting

PATIENCE = 120  # seconds of the evaluator's time, in all


@dataclass(eq=False)
class Inquiry:
    evaluator: Evaluator
    bench: Bench
    progress: Progress
    sightings: list[Sighting] = field(default_factory=list)
    restarts: bool = False  # before each question, for an evaluator that keeps state
    seconds: float = 0

    def reply(self, question: Question) -> Reply:
        if self.seconds > PATIENCE:
            return Declined("it has been asked enough")
        started = time.monotonic()
        if self.restarts:
            self.evaluator.restart()
        [reply] = self.evaluator.ask([question])
        self.seconds += time.monotonic() - started
        return reply

    def look(self, case: Case) -> Sighting | None:
        reply = self.reply(case.question)
        return Sighting(case, reply, is_fresh=True) if isinstance(reply, Answer) else None

    def record(self, case: Case) -> Sighting | None:
        """Looks, and keeps what was seen as evidence."""
        if sighting := self.look(case):
            self.sightings.append(sighting)
        return sighting

    def of_tiers(self, *tiers: Tier) -> list[Sighting]:
        return [each for each in self.sightings if each.case.tier in tiers]


def inquiry_from(
    evaluator: Evaluator,
    observations: Sequence[tuple[Case, Reply]],
    tolerance: float,
    progress: Progress,
) -> Inquiry:
    sightings = [
        Sighting(case, reply)
        for case, reply in observations
        if case.expected and isinstance(reply, Answer)
    ]
    reported = frozenset(family(name) for each in sightings for name in values_of(each.answer))
    bench = Bench(reported, tolerance)
    return Inquiry(evaluator, bench, progress, sightings)


def case_of(name: str, question: Question, tier: Tier = "required") -> Case:
    return Case(name, tier, question, reference_answer(question))
