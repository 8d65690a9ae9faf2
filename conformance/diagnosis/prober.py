"""Puts further inputs to the evaluator."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..adapters.asking import CaseReply
from ..adapters.interface import Declined, Evaluator, Reply
from ..cases.case import Answer, Case, CaseInput, Tier
from ..cases.values import families_in
from ..progress import Progress
from .evidence import Observation
from .predictor import Predictor

PATIENCE = 120  # seconds of the evaluator's time, in all


@dataclass(eq=False)
class Prober:
    evaluator: Evaluator
    predictor: Predictor
    progress: Progress
    observations: list[Observation] = field(default_factory=list)
    restarts: bool = False  # before each input, for an evaluator that keeps state
    seconds: float = 0

    def reply(self, case_input: CaseInput) -> Reply:
        if self.seconds > PATIENCE:
            return Declined("it has been asked enough")
        started = time.monotonic()
        if self.restarts:
            self.evaluator.restart()
        [reply] = self.evaluator.ask([case_input])
        self.seconds += time.monotonic() - started
        return reply

    def look(self, case: Case) -> Observation | None:
        reply = self.reply(case.question)
        return Observation(case, reply, is_fresh=True) if isinstance(reply, Answer) else None

    def record(self, case: Case) -> Observation | None:
        """Looks, and keeps what was seen as evidence."""
        if observation := self.look(case):
            self.observations.append(observation)
        return observation

    def of_tiers(self, *tiers: Tier) -> list[Observation]:
        return [each for each in self.observations if each.case.tier in tiers]


def prober_from(
    evaluator: Evaluator,
    case_replies: Sequence[CaseReply],
    tolerance: float,
    progress: Progress,
) -> Prober:
    observations = [
        Observation(case, reply)
        for case, reply in case_replies
        if case.expected and isinstance(reply, Answer)
    ]
    predictor = Predictor(families_in(each.answer for each in observations), tolerance)
    return Prober(evaluator, predictor, progress, observations)
