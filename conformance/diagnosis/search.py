"""Finds a small set of deviations under which the reference gives the evaluator's numbers.

Each step takes a case that the model gets wrong, tries every change to the model on that case
alone, and then tries the few that help on a working set. Cases that the best model still gets
wrong join the working set, until there are none or no change helps.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations, islice

from ..deviations import CATALOGUE, Model, adding, in_order, instance_of
from ..deviations.record import Deviation, Instance
from .evidence import Observation, by_topic_in_turn, sample_of, small
from .partial import metrics_spoilt
from .predictor import ROUNDING, Predictor
from .sweep import (
    all_fit,
    every_instance,
    exact_on,
    in_cheap_order,
    most_telling_first,
    wrong_metrics,
)

MOST_DEVIATIONS = 12  # eight causes, and the conventions that go with them
PRICE = 0.35  # of a deviation: it must put about half a case right
FINALISTS = 3
FEW = 12
MOST_LARGE_CASES = 3

Moves = Callable[[Model, Observation], Iterable[Model]]


@dataclass(eq=False)
class Search:
    predictor: Predictor
    observations: Sequence[Observation]
    pool: Sequence[Deviation]
    pin: Callable[[Model], Model]  # bisects any new parameter, by asking the evaluator
    work_limit: float
    base: Model  # what is settled already
    working: list[Observation] = field(default_factory=list)
    exhausted: set[tuple[Moves, Observation, float]] = field(default_factory=set)

    def fit(self, starts: Sequence[Model], telling: Sequence[Observation] = ()) -> Model:
        """`telling` are cases that tell the starts apart, and that a sample could miss."""
        wrong, right = self.split(starts[0], small(self.observations))
        self.working = [*wrong[:20], *sample_of(wrong[20:], 25), *sample_of(right, 25)]
        self.working += [each for each in telling if each not in self.working]
        start = min(starts, key=self.score)
        model = self.descended(self.leap(start), thoroughly=False)
        if self.is_wrong(model) and any(each.deviation.is_rare for each in model - start):
            # A rare deviation can pass for a few common ones together.
            model = min(self.descended(start, thoroughly=False), model, key=self.score)
        return self.polished(self.descended(model, thoroughly=True))

    def is_wrong(self, model: Model) -> bool:
        return not all(self.predictor.fits(model, each) for each in self.working)

    def descended(self, model: Model, *, thoroughly: bool) -> Model:
        """Step by step, until no change helps."""
        while True:
            model = self.simplified(model)
            better = self.improved(model, thoroughly=False)
            if better is None and not self.widen(model):
                better = self.improved(model, thoroughly=True) if thoroughly else None
                if better is None:
                    return model
            if better is not None:
                model = better

    def leap(self, start: Model) -> Model:
        """The base and one deviation, if that explains everything, or at least half."""
        base, misfits = self.base, self.predictor.misfits
        half = len(misfits(base, self.working)) / 2
        is_well_on = len(start - base) > 1 and len(misfits(start, self.working)) <= half
        if is_well_on or not misfits(start, self.observations):
            return start
        wrong = most_telling_first(misfits(base, self.observations))
        if not wrong:
            return base
        cases, exact = in_cheap_order(self.predictor, base, self.observations), []
        for candidate in self.exact_additions(base, wrong[0]):
            if all_fit(self.predictor, candidate, cases):
                self.working += [each for each in wrong[:3] if each not in self.working]
                return candidate
            exact.append(candidate)
        best = self.best_of(exact, base, wrong[0])
        if len(misfits(best, self.working)) > half:
            return start
        return min(best, start, key=self.score)

    @property
    def may_go_on(self) -> bool:
        return self.predictor.work.done < self.work_limit

    def split(self, model: Model, observations: Sequence[Observation]) -> list[list[Observation]]:
        """Those that the model gets wrong, and those that it gets right."""
        right = sorted(
            (s for s in observations if self.predictor.fits(model, s)), key=lambda s: s.size
        )
        return [
            by_topic_in_turn(self.predictor.misfits(model, observations)),
            by_topic_in_turn(right),
        ]

    def widen(self, model: Model) -> bool:
        """Brings in cases that the model gets wrong: large ones last, as they slow every step."""
        if len(self.predictor.misfits(model, self.working)) > FEW:
            return False
        others = [each for each in self.observations if each not in self.working]
        wrong = self.split(model, small(others))[0][:20]
        if not wrong and len(self.working) - len(small(self.working)) < MOST_LARGE_CASES:
            in_turn = sorted(others, key=lambda each: each.size)
            wrong = list(
                islice((each for each in in_turn if not self.predictor.fits(model, each)), 1)
            )
        self.working += wrong
        return bool(wrong) and self.may_go_on

    def total(self, model: Model, observations: Iterable[Observation]) -> float:
        return price(model) + sum(self.predictor.cost(model, each) for each in observations)

    def score(self, model: Model) -> float:
        return self.total(model, self.working)

    def improved(self, model: Model, *, thoroughly: bool) -> Model | None:
        """A better model, if one can be found: by the cheapest kind of move that finds one."""
        targets = self.split(model, self.working)[0]
        if len(targets) > 30 and not thoroughly:
            # What goes wrong this often shows in any case, and matters most.
            targets = [*reversed(sample_of(targets, 3)), *targets]
        plan: list[tuple[Moves, int]] = [
            (self.additions, 3),
            (self.rarer_values, 1),
            (self.swaps, 1),
        ]
        if thoroughly:
            plan = [(self.additions, 12), (self.narrowed, 3), (self.sound_additions, 2)]
            plan += [(self.pairs, 2), (self.rarer_values, 4), (self.swaps, 4)]
            plan += [(self.additions, 30), (self.pairs, 5)]
        for moves, count in plan:
            for target in targets[:count]:
                attempt = moves, target, self.predictor.cost(model, target)
                if self.may_go_on and attempt not in self.exhausted:
                    best = self.best_of(moves(model, target), model, target)
                    if best is not model:
                        return self.challenged(best, model, target)
                    self.exhausted.add(attempt)
        return None

    def challenged(self, new: Model, old: Model, target: Observation) -> Model:
        """A change may help one case by chance, and win on others that call for another change."""
        fits, cases = self.predictor.fits, small(self.working)
        has_harmed = any(fits(old, each) and not fits(new, each) for each in cases)
        mended = [each for each in self.predictor.misfits(old, cases) if fits(new, each)]
        if not mended or (fits(new, target) and not has_harmed):
            return new
        return min(
            new, self.best_of(self.additions(old, mended[0]), old, mended[0]), key=self.score
        )

    def best_of(self, candidates: Iterable[Model], model: Model, target: Observation) -> Model:
        """The model itself, unless a candidate that helps on the target beats it overall."""
        cost = self.predictor.cost(model, target)
        helpful = [
            each
            for each in dict.fromkeys(candidates)
            if len(each) <= MOST_DEVIATIONS
            and self.may_go_on
            and self.predictor.cost(each, target) < cost - 1e-3
        ]
        wrong, right = self.split(model, small(self.working))
        for count, kept in ((2, 4 * FINALISTS), (8, FINALISTS)):
            if len(helpful) > kept:
                sample = [
                    target,
                    *wrong[:count],
                    *sample_of(wrong, count),
                    *sample_of(right, count),
                ]
                helpful = sorted(helpful, key=lambda each: self.total(each, sample))[:kept]
        # The newcomer may be the true form of a deviation that is already there.
        fewer = [each - {old} for each in helpful for old in self.removable(model)]
        best = model
        for candidate in [*helpful, *(each for each in fewer if self.predictor.fits(each, target))]:
            if self.beats(candidate, best):
                best = candidate
        return model if best is model else min(self.pin(best), best, key=self.score)

    def beats(self, candidate: Model, model: Model) -> bool:
        """Stops as soon as the cases still to come could not make up the difference."""
        bound = self.score(model) - price(candidate) - 1e-3
        for each in sorted(self.working, key=lambda s: (-self.predictor.cost(model, s), s.size)):
            bound -= self.predictor.cost(candidate, each)
            if bound < 0:
                return False
        return True

    def removable(self, model: Model) -> list[Instance]:
        """Those that can be put back, if a case outside the working set turns out to need them."""
        return [each for each in in_order(model) if each.deviation in self.pool]

    def instances(self) -> Iterator[Instance]:
        common = (deviation for deviation in self.pool if not deviation.is_rare)
        return (each for deviation in common for each in deviation.instances())

    def exact_additions(self, model: Model, target: Observation) -> Iterator[Model]:
        """Each reaching every metric, and after those each reaching only the wrong ones."""
        is_exact = exact_on(self.predictor, model, target, self.observations)
        exact = []
        for each in every_instance(self.pool):
            if self.may_go_on and is_exact(adding(model, each)):
                exact.append(each)
                yield adding(model, each)
        reach = wrong_metrics(self.predictor, model, [target, *small(self.observations)])
        if reach != self.predictor.reported:
            yield from (adding(model, each._replace(reach=reach)) for each in exact)

    def sound_additions(self, model: Model, target: Observation) -> Iterator[Model]:
        """Among so many, some put a case right by chance. Those get most others wrong."""
        cases = most_telling_first(small(self.working))
        for candidate in self.exact_additions(model, target):
            changed = (each for each in cases if self.changes(model, candidate, each))
            misses = (not self.predictor.fits(candidate, each) for each in islice(changed, 8))
            if (
                self.predictor.fits(candidate, target)
                and len([*islice(filter(None, misses), 3)]) < 3
            ):
                yield candidate

    def narrowed(self, model: Model, target: Observation) -> Iterator[Model]:
        """Deviations, old or new, kept from the metrics that they make worse."""
        predictor = self.predictor
        wrong = wrong_metrics(predictor, model, [target])
        sample = [target, *sample_of(small(self.working), 12)]
        helpful = (
            each
            for each in self.instances()
            if wrong - wrong_metrics(predictor, adding(model, each), [target])
        )
        for each in [*in_order(model), *islice(helpful, 30)] if len(predictor.reported) > 1 else ():
            whole = each._replace(reach=frozenset())
            cases = small(self.working) if each in model else sample
            spoilt = metrics_spoilt(predictor, adding(model, whole), model - {each}, cases)
            if spoilt < predictor.reported:
                reach = predictor.reported - spoilt if spoilt else frozenset()
                yield adding(model, each._replace(reach=reach))

    def additions(self, model: Model, target: Observation) -> Iterator[Model]:
        for each in self.instances():
            yield from self.with_hidden(model, each)

    def with_hidden(self, model: Model, new: Instance) -> Iterator[Model]:
        """The model with this deviation, and then with more and more of those that it hides."""
        hidden = [name for name in new.deviation.hides.split() if CATALOGUE[name] in self.pool]
        return accumulate(map(instance_of, hidden), adding, initial=adding(model, new))

    def rarer_values(self, model: Model, target: Observation) -> Iterator[Model]:
        for deviation in self.pool:
            if not deviation.is_rare and (parameter := deviation.parameter):
                step = len(parameter.every) // 12 if parameter.separate else 1
                yield from (adding(model, Instance(deviation, v)) for v in parameter.every[::step])

    def swaps(self, model: Model, target: Observation) -> Iterator[Model]:
        for old in self.removable(model):
            if self.changes(model, model - {old}, target):
                yield from self.additions(model - {old}, target)

    def pairs(self, model: Model, target: Observation) -> Iterator[Model]:
        """For mistakes that put a case right only together.

        One of them changes it alone, and tends to change the wrong cases and not the right ones.
        """
        wrong, right = (sample_of(each, 8) for each in self.split(model, small(self.working)))

        def aim(halfway: Model) -> float:
            hits = sum(self.changes(model, halfway, each) for each in wrong)
            return hits / (len(wrong) + 1) - sum(self.changes(model, halfway, s) for s in right) / 8

        active = [
            each for each in self.additions(model, target) if self.changes(model, each, target)
        ]
        nearest = min(active, key=lambda each: self.predictor.cost(each, target), default=model)
        for halfway in [nearest, *sorted(active, key=aim, reverse=True)[:5]]:
            yield from self.additions(halfway, target)

    def changes(self, model: Model, other: Model, target: Observation) -> bool:
        return bool(self.predictor.telling(model, other, target.case, self.predictor.tolerance))

    def simplified(self, model: Model) -> Model:
        for each in reversed(in_order(model)):
            is_needless = each.deviation is not ROUNDING and self.beats(model - {each}, model)
            if is_needless and self.can_do_without(each, model):
                model -= {each}
        return model

    def can_do_without(self, member: Instance, model: Model) -> bool:
        """The working set may lack the few cases that need it; those then join it."""
        others = small(each for each in self.observations if each not in self.working)
        self.working += [
            each
            for each in others
            if not self.predictor.fits(model - {member}, each) and self.predictor.fits(model, each)
        ]
        return self.beats(model - {member}, model)

    def polished(self, model: Model) -> Model:
        """Fits epsilons below the tolerance, and lets one deviation stand for two of its kind."""
        inexact = [each for each in self.working if 0 < self.predictor.cost(model, each) < 1]
        epsilons = [
            Instance(each, value)
            for each in self.pool
            if "epsilon" in each.replaces and each.parameter
            for value in each.parameter.every
        ]
        self.work_limit = max(self.work_limit, self.predictor.work.done + 1000)
        for target in sample_of(inexact, 3):
            model = self.best_of([adding(model, each) for each in epsilons], model, target)
        for first, second in combinations(in_order(model), 2):
            if first.deviation.kind == second.deviation.kind and {first, second} <= model:
                rest = model - {first, second}
                kindred = (e for e in self.instances() if e.deviation.kind == first.deviation.kind)
                if simpler := self.as_good((adding(rest, e) for e in kindred), model, rest):
                    model = simpler[0]
        return model

    def as_good(self, candidates: Iterable[Model], model: Model, without: Model) -> list[Model]:
        """Those that fit every case as well as the model does. `without` shows where to look."""
        predictor = self.predictor
        cases = dict.fromkeys([*self.working, *small(self.observations)])
        fitted = [each for each in cases if predictor.fits(model, each)]
        fitted = in_cheap_order(predictor, without, fitted)
        needing_it = predictor.misfits(without, fitted)
        if needing_it:
            target = most_telling_first(needing_it)[0]
            candidates = filter(exact_on(predictor, without, target, fitted), candidates)
            fitted.insert(0, target)
        return [
            candidate
            for candidate in dict.fromkeys(candidates)
            if candidate != model
            and all_fit(predictor, candidate, fitted)
            and all(predictor.cost(candidate, s) <= predictor.cost(model, s) for s in fitted)
        ]


def price(model: Model) -> float:
    """Of two that do as well, prefer the common one, the one with less to choose, the narrower."""
    return sum(
        PRICE * (1 + each.deviation.is_rare)
        + 0.01 * bool(each.deviation.parameter or each.deviation.includes)
        + 0.02 * bool(each.reach)
        for each in model
    )
