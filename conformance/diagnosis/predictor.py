"""How well a model of the evaluator's mistakes reproduces its answers."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from refmap.dataset import Dataset
from refmap.engine.protocol import Protocol
from refmap.settings import Settings

from ..cases.case import Answer, Case, box_count, dataset_of, settings_of
from ..cases.values import CLASSES, Shown, distance, family, values_of
from ..deviations import CATALOGUE, Model, answer_under, deviated, reaching
from ..deviations.families.means import PART
from .evidence import Observation, Values

EXACT = 1e-11  # what doubles summed in another order leave
FLOAT32_NOISE = 2e-7
NO_MISTAKES: Model = frozenset()
ROUNDING, CONSTANT = CATALOGUE["values-rounded"], CATALOGUE["constant-output"]


@lru_cache(maxsize=4096)
def reporting_only(settings: Settings, model: Model, names: frozenset[str]) -> Protocol:
    """Metrics that the evaluator never reports need not be computed."""
    protocol = deviated(settings, model)
    wanted = names | {"AP"}
    kept = tuple(each for each in protocol.metrics if each.name.partition(PART)[0] in wanted)
    return replace(protocol, metrics=kept)


@dataclass
class Work:
    """In evaluations of a small case. Unlike seconds, it is the same on every machine."""

    done: float = 0


@dataclass(eq=False)
class Predictor:
    """Runs the reference under models, each once a case, and counts the work."""

    reported: frozenset[str]  # metrics
    tolerance: float
    work: Work = field(default_factory=Work)
    inputs: dict[Case, tuple[Settings, Dataset]] = field(default_factory=dict)
    predictions: dict[tuple[Model, Case], Values] = field(default_factory=dict)
    costs: dict[tuple[Model, Observation], float] = field(default_factory=dict)
    narrower: dict[frozenset[str], "Predictor"] = field(default_factory=dict)

    def only(self, metrics: Collection[str]) -> "Predictor":
        """One that looks at fewer metrics, and so is quicker."""
        names = frozenset(metrics)
        if names != self.reported and names not in self.narrower:
            self.narrower[names] = Predictor(names, self.tolerance, self.work, self.inputs)
        return self.narrower.get(names, self)

    def predict(self, model: Model, case: Case) -> Values:
        if (model, case) not in self.predictions:
            self.predictions[model, case] = self.computed(model, case)
        return self.predictions[model, case]

    def computed(self, model: Model, case: Case) -> Values:
        if not model and case.expected:
            return values_of(case.expected)
        if any(each.reach for each in model):
            names = self.predict(reaching(model, CLASSES), case)
            return {at: self.predict(reaching(model, family(at)), case).get(at) for at in names}
        if case not in self.inputs:
            self.inputs[case] = settings_of(case.question), dataset_of(case.question)
        settings, dataset = self.inputs[case]
        protocol = reporting_only(settings, model, self.reported)
        try:
            answer = answer_under(protocol, dataset)
        except (IndexError, ValueError):  # mistakes can combine into a crash, as in real code
            answer = Answer({"AP": math.inf})
        share = 1 if len(protocol.metrics) > 2 else 0.5
        self.work.done += share * (1 + len(answer.classes) / 8) + box_count(case.question) / 400
        return values_of(answer)

    def errors(self, model: Model, observation: Observation) -> dict[str, float]:
        """How far each reported value lies from the model's, relative to its scale."""
        # A value on a half may round either way, so rounding is allowed for and not redone.
        rounding = next((each for each in model if each.deviation is ROUNDING), None)
        half_unit = 0.5 * 10 ** -(rounding.value or 0) if rounding else 0.0
        predicted = self.predict(model - {rounding}, observation.case)
        is_constant = any(each.deviation is CONSTANT for each in model)
        errors = {}
        for name, value in predicted.items():
            actual, is_class = observation.values.get(name), family(name) == CLASSES
            if family(name) not in self.reported or (is_class and name not in observation.values):
                continue
            if actual is None and observation.expected[name] is None and (is_class or is_constant):
                continue  # a mistake in the mean need not show in the list of classes
            errors[name] = max(distance(value, actual) - half_unit, 0) / scale_of(value)
        return errors

    def cost(self, model: Model, observation: Observation) -> float:
        """Below 1 if the model fits. Steps, not a slope, so that noise cannot be fitted."""
        if (model, observation) not in self.costs:
            errors = self.errors(model, observation).values()
            worst = max(errors, default=0.0)
            if worst <= self.tolerance:
                cost = 0.0 if worst <= EXACT else 0.1 if worst <= FLOAT32_NOISE else 0.2
            else:  # nearness leads the search where several mistakes hide one another
                cost = 1 + sum(map(self.wrongness, errors)) / len(errors)
            self.costs[model, observation] = cost
        return self.costs[model, observation]

    def wrongness(self, error: float) -> float:
        return 0.0 if error <= self.tolerance else min(max(1 + math.log10(error) / 10, 0.3), 1.2)

    def fits(self, model: Model, observation: Observation) -> bool:
        return self.cost(model, observation) < 1

    def misfits(self, model: Model, observations: Iterable[Observation]) -> list[Observation]:
        """The smallest first."""
        wrong = (each for each in observations if not self.fits(model, each))
        return sorted(wrong, key=lambda each: each.size)

    def noise(self, model: Model, observations: Iterable[Observation]) -> float:
        """The evaluator's own noise: a smaller difference between models tells nothing."""
        costs = [cost for each in observations if (cost := self.cost(model, each)) < 1]
        return 10 * EXACT if costs.count(0) > 0.95 * len(costs) else self.tolerance

    def telling(self, one: Model, other: Model, case: Case, noise: float) -> list[str]:
        """The reported values on which two models disagree."""
        first, second = self.predict(one, case), self.predict(other, case)
        return [
            name
            for name in first
            if name in second
            and family(name) in self.reported
            and distance(first[name], second[name]) > noise * scale_of(first[name])
        ]


def scale_of(value: Shown) -> float:
    return max(abs(value), 1.0) if isinstance(value, float) else 1.0
