"""Fits a model, puts it to the test on fresh cases, and keeps only what survives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from ..cases.case import TIERS, Case, Tier
from ..deviations import CATALOGUE, Model, adding, in_order
from ..deviations.record import Deviation, Instance
from .bisection import pinned
from .evidence import SMALL, Observation, small
from .fresh import FreshCases
from .partial import LEAST_SHARE_LEFT, View, has_a_number, is_finite, narrower_views
from .predictor import CONSTANT, ROUNDING
from .prober import Prober
from .search import Search
from .starts import starting_models
from .ties import has_long_ties, may_hang_on_an_unstable_sort

# The work that the search may do on each tier, in evaluations of a small case.
WORK: dict[Tier, int] = {"required": 12_000, "convention": 8_000, "robustness": 500}
WORK_ON_A_PART = 2_500
REFITS = 3
MOST_FOR_RARE_RIVALS = 2  # causes
LEAST_SHARE_IF_RARE = 0.9
NEAR_THE_THRESHOLD = ("epsilon-in-union", "strict-threshold")  # each can pass for a small shift
FRESH_AT_RANDOM = 90
FRESH_FOR_A_CAUSE = 10
LEAST_SHARE_BORNE_OUT = 0.75
MANY_ANSWERS = 10  # distinct ones, each met exactly: that does not happen by chance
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
    view: View
    model: Model = frozenset()
    base: Model = frozenset()  # what is settled already
    fullest: Model = frozenset()  # the search's last model, before anything was refuted
    refuted: set[Deviation] = field(default_factory=set)
    spoilt: set[Observation] = field(default_factory=set)  # by a fault like a refuted deviation
    rivals: dict[Instance, list[Instance]] = field(default_factory=dict)

    def run(self) -> list[Finding]:
        """Tier by tier, so that a convention is never asked to explain a required case's fault."""
        scope, whole = self.fresh.scope, self.view
        starts = starting_models(scope.protocol, scope.iou_type, self.prober.observations)
        self.base = starts[0]
        required = self.evidence("required")
        if len(required) > sum(map(has_a_number, required)) >= LEAST_SHARE_LEFT * len(required):
            self.view = View(whole.predictor, is_finite)
        self.settle("required", starts, WORK["required"])
        if self.is_wrong_on("required"):
            self.fit_a_part(starts)
        if self.view is not whole:
            self.complete(whole)
        if self.view is whole and not self.is_wrong_on("required"):
            for tier in TIERS[1:]:
                if whole.predictor.misfits(self.model, self.prober.of_tiers(tier)):
                    self.base = self.model
                    self.settle(tier, [self.model], WORK[tier])
        return [self.finding(each) for each in in_order(self.model)]

    def is_wrong_on(self, tier: Tier) -> bool:
        return bool(self.view.predictor.misfits(self.model, small(self.evidence(tier))))

    def fit_a_part(self, starts: list[Model]) -> None:
        """Takes a narrower view, if it is explained in full there, and by more than the model."""
        for view in narrower_views(self.view, self.fullest, small(self.evidence("required"))):
            part = Fit(self.prober, self.fresh, view, self.model, self.base)
            if part.is_wrong_on("required"):
                part.settle("required", [*starts, self.fullest], WORK_ON_A_PART)
            if part.model - self.model and not part.is_wrong_on("required"):
                self.view, self.model, self.rivals = view, part.model, part.rivals
                return

    def complete(self, whole: View) -> None:
        """What fits a part may, with one more deviation or a narrower reach, fit everything."""
        every = Fit(self.prober, self.fresh, whole, self.model, self.model)
        every.model = every.search("required", WORK_ON_A_PART).fit([self.model])
        if not every.is_wrong_on("required"):
            every.rivals = {} if self.view.predictor is not whole.predictor else self.rivals
            every.settle("required", [every.model], 0)
        if not every.is_wrong_on("required"):
            self.view, self.model, self.rivals = whole, every.model, every.rivals

    def settle(self, tier: Tier, starts: list[Model], work: float) -> None:
        predictor = self.view.predictor
        limit = predictor.work.done + work
        for refits in range(REFITS + 1):
            self.prober.progress(f"fitting the {tier} cases")
            search = self.search(tier, max(limit - predictor.work.done, work / 8))
            before, self.model = self.model, search.fit(starts, self.cases_near_the_threshold())
            self.fullest = self.model
            if any(each.deviation.tier == "required" for each in before ^ self.model):
                # A better model fits more cases, which may tell a cause from its rivals.
                self.rivals = {cause: [] for cause, rivals in self.rivals.items() if not rivals}
            starts = [self.model]
            seen, is_stuck = len(self.prober.observations), self.is_wrong_on(tier)
            self.drop_the_refuted(tier, LEAST_SHARE_BORNE_OUT / 2)  # not worth testing
            for each in in_order(self.model):
                if each not in self.rivals:
                    self.prober.progress(f"testing {each.deviation.name} on fresh cases")
                    self.put_to_the_test(each, tier)
            if not refits and tier == "required":
                self.look_for_what_is_hidden()
            news = filter(self.view.admits, self.prober.observations[seen:])
            has_news = predictor.misfits(self.model, news)
            if not has_news or predictor.work.done > limit + (0 if is_stuck else work):
                break
            starts += others_near_the_threshold(starts[0], search)
        self.drop_the_refuted(tier, LEAST_SHARE_BORNE_OUT)

    def cases_near_the_threshold(self) -> list[Observation]:
        cases = small(self.evidence("required"))
        near = in_order(near_the_threshold(self.model))
        return [case for each in near for case in self.relevant(each, cases)[:FRESH_FOR_A_CAUSE]]

    def evidence(self, tier: Tier) -> list[Observation]:
        so_far = self.prober.of_tiers(*TIERS[: TIERS.index(tier) + 1])
        return list(filter(self.view.admits, so_far))

    def pool(self, tier: Tier) -> list[Deviation]:
        target = self.fresh.scope.protocol, self.fresh.scope.iou_type
        return [
            each
            for each in CATALOGUE.values()
            if (each.applies_to(*target) or each.is_latent_in(*target))
            and (each.tier == tier or (tier, each.tier) == ("required", "convention"))
            and each not in {ROUNDING, CONSTANT, *self.refuted}
        ]

    def search(self, tier: Tier, work: float) -> Search:
        predictor, pin = self.view.predictor, partial(pinned, self.prober)
        # What an earlier tier left unexplained is not for this one's deviations to explain.
        evidence = [
            each
            for each in self.evidence(tier)
            if each.case.tier == tier or (each.size <= SMALL and predictor.fits(self.model, each))
            if each.case.tier != "convention" or not has_long_ties(each)
        ]
        return Search(
            predictor, evidence, self.pool(tier), pin, predictor.work.done + work, self.base
        )

    def noise(self) -> float:
        return self.view.predictor.noise(self.model, small(self.evidence("required")))

    def relevant(self, cause: Instance, observations: Iterable[Observation]) -> list[Observation]:
        predictor, without, noise = self.view.predictor, self.model - {cause}, self.noise()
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
        if cause.deviation.name in NEAR_THE_THRESHOLD:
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
        # Trying every rare deviation for each common cause would take too long.
        kind = cause.deviation.kind if len(self.model) <= MOST_FOR_RARE_RIVALS else None
        pool = [
            e for e in search.pool if cause.deviation.is_rare or not e.is_rare or e.kind == kind
        ]
        stand_ins = {adding(without, each): each for each in stand_ins_for(cause, pool)}
        rivals = search.as_good(stand_ins, self.model, without)
        cases = chain(self.fresh.at_every_scale(), self.fresh.like(originals, tier, 2 * tries))
        rivals = self.ask_where_they_differ(rivals, cases, 1)
        # A rare deviation that no input tells from a common one is the same in other words.
        alike = (stand_ins[each] for each in rivals)
        self.rivals[cause] = [
            e for e in alike if cause.deviation.is_rare or not e.deviation.is_rare
        ]

    def ask_where_they_differ(
        self, others: list[Model], cases: Iterable[Case], times: int
    ) -> list[Model]:
        """Until each has been told from the model so many times. Returns those that were not."""
        predictor, noise = self.view.predictor, self.noise()
        still_wanted = dict.fromkeys(others, times)
        if not others:
            return []
        for case in cases:
            told = [
                each
                for each in islice(still_wanted, 8)
                if predictor.telling(self.model, each, case, noise)
            ]
            if told and self.prober.record(case):
                still_wanted |= {each: still_wanted[each] - 1 for each in told}
                still_wanted = {each: count for each, count in still_wanted.items() if count}
            if not still_wanted:
                break
        return list(still_wanted)

    def finding(self, cause: Instance) -> Finding:
        relevant = self.relevant(cause, self.evidence(TIERS[-1]))
        borne_out = [each for each in relevant if self.view.predictor.fits(self.model, each)]
        others = {each.deviation: each for each in reversed(self.rivals.get(cause, []))}
        rivals = [
            each
            for each in others.values()
            if cause.deviation.name != each.deviation.includes
            and (each.deviation is not cause.deviation or cause.deviation.is_rare)
        ]
        return Finding(cause, relevant, borne_out, in_order(rivals))

    def drop_the_refuted(self, tier: Tier, least: float) -> None:
        """A deviation that only happens to help must go: a wrong cause is worse than none."""
        while in_question := self.model if tier == "required" else self.model - self.base:
            support = {each: self.support(each) for each in in_order(in_question)}
            weakest = min(support, key=support.__getitem__)
            if support[weakest] >= least:
                return
            # The true fault may be one like it, and the others must not fall with it.
            self.spoilt.update(self.relevant(weakest, small(self.evidence("required"))))
            self.model -= {weakest}
            self.refuted.add(weakest.deviation)

    def support(self, cause: Instance) -> float:
        """About the share of its cases that bear it out; none if some are right only without it."""
        predictor = self.view.predictor
        relevant = self.most_telling(cause, self.evidence("required"))
        relevant = relevant or self.most_telling(cause, self.evidence(cause.deviation.tier))
        relevant = relevant or self.most_telling(cause, self.evidence(TIERS[-1]))
        excused = [each for each in relevant if may_hang_on_an_unstable_sort(cause, each)]
        relevant = [
            each for each in relevant if each not in excused or predictor.fits(self.model, each)
        ]
        wrong = predictor.misfits(self.model, relevant)
        against = sum(predictor.fits(self.model - {cause}, each) for each in wrong)
        if not relevant or against > MOST_SHARE_AGAINST * len(relevant):
            return 0.0
        unspoilt = [each for each in relevant if each not in self.spoilt]
        if len(unspoilt) >= max(LEAST_SHARE_LEFT * len(relevant), FRESH_FOR_A_CAUSE):
            relevant, wrong = unspoilt, predictor.misfits(self.model, unspoilt)
        share = 1 - len(wrong) / len(relevant)
        if cause.deviation.is_rare:
            return share if share >= LEAST_SHARE_IF_RARE else share / 2
        # Beside other causes, an unknown fault may spoil most of the cases of a true one.
        answers = {tuple(each.values.values()) for each in relevant if each not in wrong}
        return 2 * share if len(self.model) > 1 and len(answers) >= MANY_ANSWERS else share


def near_the_threshold(model: Model) -> Model:
    return frozenset(each for each in model if each.deviation.name in NEAR_THE_THRESHOLD)


def others_near_the_threshold(model: Model, search: Search) -> Iterator[Model]:
    """Few required cases tell these apart, so the probes that do may overturn the first fit."""
    near = near_the_threshold(model)
    for other in search.instances() if near else ():
        if other.deviation.name in NEAR_THE_THRESHOLD:
            yield from search.with_hidden(model - near, other)


def stand_ins_for(cause: Instance, pool: Sequence[Deviation]) -> list[Instance]:
    """Every other deviation, and its own other values unless bisection has settled those."""
    own, parameter = cause.deviation, cause.deviation.parameter
    stand_ins = [each for other in pool if other is not own for each in other.instances()]
    if parameter and not parameter.separate and own in pool:
        stand_ins += [Instance(own, value) for value in parameter.every]
    return [each._replace(reach=cause.reach) for each in stand_ins]
