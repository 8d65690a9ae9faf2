"""Fits a model, puts it to the test on fresh cases, and keeps only what survives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from ..cases.case import TIERS, Case, Tier
from ..deviations import CATALOGUE, Model, adding, in_order
from ..deviations.record import Deviation, Instance
from .bisection import pinned
from .evidence import SMALL, Observation, small
from .fresh import FreshCases
from .predictor import CONSTANT, ROUNDING
from .prober import Prober
from .search import Search
from .starts import starting_models
from .ties import has_long_ties, may_hang_on_an_unstable_sort

# The work that the search may do on each tier, in evaluations of a small case.
WORK: dict[Tier, int] = {"required": 12_000, "convention": 3_000, "robustness": 500}
REFITS = 3
FRESH_AT_RANDOM = 90
FRESH_FOR_A_CAUSE = 10
LEAST_SHARE_BORNE_OUT = 0.75
MOST_SHARE_AGAINST = 0.05  # beside an unknown fault, a case can be right without it by chance


@dataclass(frozen=True)
class Finding:
    """A deviation, and what speaks for it."""

    instance: Instance
    relevant: list[Observation]  # where it changes the model's numbers
    borne_out: list[Observation]  # those of them where the model is right
    rivals: list[Instance]  # others that do as well in its place


@dataclass(eq=False)
class Fit:
    prober: Prober
    fresh: FreshCases
    model: Model = frozenset()
    refuted: set[Deviation] = field(default_factory=set)
    rivals: dict[Instance, list[Instance]] = field(default_factory=dict)

    def run(self) -> list[Finding]:
        """Tier by tier, so that a convention is never asked to explain a required case's fault."""
        scope = self.fresh.scope
        starts = starting_models(scope.protocol, scope.iou_type, self.prober.observations)
        self.settle("required", starts)
        required = small(self.evidence("required"))
        misfits = partial(self.prober.predictor.misfits, self.model)
        if len(misfits(required)) < len(required) / 4:  # else an unknown fault drowns the rest
            for tier in TIERS[1:]:
                if misfits(self.prober.of_tiers(tier)):
                    self.settle(tier, [self.model])
        return [self.finding(each) for each in in_order(self.model)]

    def settle(self, tier: Tier, starts: list[Model]) -> None:
        predictor = self.prober.predictor
        limit = predictor.work + WORK[tier]
        for refits in range(REFITS + 1):
            self.prober.progress(f"fitting the {tier} cases")
            self.model = self.search(tier, max(limit - predictor.work, WORK[tier] / 8)).fit(starts)
            starts = [self.model]
            seen = len(self.prober.observations)
            self.drop_the_refuted(least=LEAST_SHARE_BORNE_OUT / 2)  # not worth testing
            for each in in_order(self.model):
                if each not in self.rivals:
                    self.prober.progress(f"testing {each.deviation.name} on fresh cases")
                    self.put_to_the_test(each, tier)
            if not refits and tier == "required":
                self.look_for_what_is_hidden()
            has_news = predictor.misfits(self.model, self.prober.observations[seen:])
            if not has_news or predictor.work > limit + WORK[tier] / 4:
                break
            if tier == "required":
                self.rivals = {}  # the next model may have others
        self.drop_the_refuted(LEAST_SHARE_BORNE_OUT)

    def evidence(self, tier: Tier) -> list[Observation]:
        return self.prober.of_tiers(*TIERS[: TIERS.index(tier) + 1])

    def pool(self, tier: Tier) -> list[Deviation]:
        target = self.fresh.scope.protocol, self.fresh.scope.iou_type
        return [
            each
            for each in CATALOGUE.values()
            if (each.applies_to(*target) or each.is_latent_in(*target))
            and (each.tier == tier or (tier, each.tier) == ("required", "convention"))
            and not each.is_rare
            and each not in {ROUNDING, CONSTANT, *self.refuted}
        ]

    def search(self, tier: Tier, work: float) -> Search:
        predictor, pin = self.prober.predictor, partial(pinned, self.prober)
        # What an earlier tier left unexplained is not for this one's deviations to explain.
        evidence = [
            each
            for each in self.evidence(tier)
            if each.case.tier == tier or (each.size <= SMALL and predictor.fits(self.model, each))
            if each.case.tier != "convention" or not has_long_ties(each)
        ]
        return Search(predictor, evidence, self.pool(tier), pin, predictor.work + work)

    def noise(self) -> float:
        return self.prober.predictor.noise(self.model, small(self.evidence("required")))

    def relevant(self, cause: Instance, observations: Iterable[Observation]) -> list[Observation]:
        predictor, without, noise = self.prober.predictor, self.model - {cause}, self.noise()
        return [
            each
            for each in observations
            if predictor.telling(self.model, without, each.case, noise)
        ]

    def most_telling(
        self, cause: Instance, observations: Sequence[Observation]
    ) -> list[Observation]:
        """The relevant small cases or, if it shows in none, the large ones."""
        return self.relevant(cause, small(observations)) or self.relevant(cause, observations)

    def look_for_what_is_hidden(self) -> None:
        """One mistake can hide another on every case of the suite, and not on their variations."""
        originals = [each.case for each in self.evidence("required") if each.size <= 30]
        for case in self.fresh.like(originals, "required", FRESH_AT_RANDOM if self.model else 0):
            self.prober.record(case)

    def put_to_the_test(self, cause: Instance, tier: Tier) -> None:
        """Asks where the cause matters, and then wherever a rival would answer otherwise."""
        if cause.deviation.name == "epsilon-in-union":  # it can pass for `>` and more besides
            for case in self.fresh.against_an_epsilon():
                self.prober.record(case)
        without = self.model - {cause}
        relevant = self.most_telling(cause, self.evidence(tier))
        originals = [each.case for each in sorted(relevant, key=lambda each: each.size)[:12]]
        tries = 60 if any(each.size <= SMALL for each in relevant) else 9
        self.ask_where_they_differ(
            [without], self.fresh.like(originals, tier, tries), FRESH_FOR_A_CAUSE
        )

        search = self.search(tier, 0)
        search.working = sorted(relevant, key=lambda each: each.size)[:3]
        stand_ins = {adding(without, each): each for each in stand_ins_for(cause, search.pool)}
        rivals = search.as_good(stand_ins, self.model, without)
        cases = chain(self.fresh.at_every_scale(), self.fresh.like(originals, tier, 2 * tries))
        rivals = self.ask_where_they_differ(rivals, cases, 1)
        self.rivals[cause] = [stand_ins[each] for each in rivals]

    def ask_where_they_differ(
        self, others: list[Model], cases: Iterable[Case], times: int
    ) -> list[Model]:
        """Until each has been told from the model so many times. Returns those that were not."""
        predictor, noise = self.prober.predictor, self.noise()
        owed = dict.fromkeys(others, times)
        if not others:
            return []
        for case in cases:
            told = [
                each for each in islice(owed, 8) if predictor.telling(self.model, each, case, noise)
            ]
            if told and self.prober.record(case):
                owed |= {each: owed[each] - 1 for each in told}
                owed = {each: count for each, count in owed.items() if count}
            if not owed:
                break
        return list(owed)

    def finding(self, cause: Instance) -> Finding:
        relevant = self.relevant(cause, self.prober.observations)
        borne_out = [each for each in relevant if self.prober.predictor.fits(self.model, each)]
        others = {each.deviation: each for each in reversed(self.rivals.get(cause, []))}
        rivals = [
            each
            for each in others.values()
            if cause.deviation.name not in (each.deviation.name, each.deviation.includes)
        ]
        return Finding(cause, relevant, borne_out, in_order(rivals))

    def drop_the_refuted(self, least: float) -> None:
        """A deviation that only happens to help must go: a wrong cause is worse than none."""
        while self.model:
            support = {each: self.support(each) for each in in_order(self.model)}
            weakest = min(support, key=support.__getitem__)
            if support[weakest] >= least:
                return
            self.model -= {weakest}
            self.refuted.add(weakest.deviation)

    def support(self, cause: Instance) -> float:
        """The share of its cases that bear it out; none if some are right only without it."""
        predictor = self.prober.predictor
        relevant = self.most_telling(cause, self.evidence(cause.deviation.tier))
        relevant = relevant or self.most_telling(cause, self.prober.observations)
        excused = [each for each in relevant if may_hang_on_an_unstable_sort(cause, each)]
        relevant = [
            each for each in relevant if each not in excused or predictor.fits(self.model, each)
        ]
        wrong = predictor.misfits(self.model, relevant)
        against = sum(predictor.fits(self.model - {cause}, each) for each in wrong)
        if not relevant or against > MOST_SHARE_AGAINST * len(relevant):
            return 0.0
        return 1 - len(wrong) / len(relevant)


def stand_ins_for(cause: Instance, pool: Sequence[Deviation]) -> list[Instance]:
    """Every other deviation, and its own other values unless bisection has settled those."""
    own, parameter = cause.deviation, cause.deviation.parameter
    stand_ins = [each for other in pool if other is not own for each in other.instances()]
    if parameter and not parameter.separate and own in pool:
        stand_ins += [Instance(own, value) for value in parameter.every]
    return stand_ins
