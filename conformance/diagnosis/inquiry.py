"""Puts further questions to the evaluator."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..adapters.asking import Observation
from ..adapters.interface import Declined, Evaluator, Reply
from ..cases.case import Answer, Case, Question, Tier
from ..cases.values import families_in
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
    observations: Sequence[Observation],
    tolerance: float,
    progress: Progress,
) -> Inquiry:
    sightings = [
        Sighting(case, reply)
        for case, reply in observations
        if case.expected and isinstance(reply, Answer)
    ]
    bench = Bench(families_in(each.answer for each in sightings), tolerance)
    return Inquiry(evaluator, bench, progress, sightings)
