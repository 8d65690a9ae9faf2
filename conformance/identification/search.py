"""Tries the hypotheses against the reported numbers, the commonest first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from refmap.protocols import PROTOCOLS
from refmap.settings import Settings

from . import hypotheses
from .hypotheses import Hypothesis, Rarity
from .names import USUAL_METRICS
from .reported import Naming, Reported, namings
from .trials import Trials
from .tuning import Target, tuned_caps, tuned_cut_off

# What makes a fit less likely, on the scale of Rarity.
OTHER_FAMILY, CUT_SHORT, OTHER_TIE_ORDER, UNNAMED_AP75 = 3, 3, 3, 5
MOST_FROM_TIES = 0.005


class Trial(NamedTuple):
    hypothesis: Hypothesis
    naming: Naming
    values: tuple[float, ...]  # for each reported number
    fits: bool
    is_cut: bool
    distance: float  # of the worst number
    doubt: int  # its rarity, and whatever else speaks against it
    needs_tie_order: bool = False


@dataclass(eq=False)
class Search:
    trials: Trials
    protocols: list[Settings]  # the one that the data were made for comes first
    numbers: Sequence[Reported]
    done: dict[tuple[Hypothesis, Naming], Trial] = field(default_factory=dict)

    def run(self, is_thorough: bool) -> bool:
        """Whether everything was tried. Unless thorough, it ends at the first good fit."""
        for rarity, stage in self.stages():
            doubts = (each.doubt - self.family_doubt(each.hypothesis) for each in self.fits())
            if not is_thorough and any(doubt <= rarity for doubt in doubts):
                return False
            self.attempt(stage)
        return True

    def stages(self) -> Iterator[tuple[int, Iterable[Hypothesis]]]:
        """Each with the most doubt that a fit may have, if the search is to end before it."""
        protocols = self.protocols
        frameworks = hypotheses.frameworks(protocols)
        yield Rarity.OFFICIAL, map(Hypothesis, protocols)
        yield Rarity.OFFICIAL, (each for each in frameworks if not self.family_doubt(each))
        yield Rarity.FRAMEWORK, frameworks
        yield Rarity.FRAMEWORK, self.tuned(tuned_cut_off)
        yield Rarity.USUAL_CHOICE, hypotheses.usual_choices(protocols)
        yield Rarity.USUAL_CHOICE, hypotheses.frameworks_with_cut_offs(protocols)
        yield Rarity.USUAL_CHOICE, hypotheses.packages(protocols)
        yield Rarity.PACKAGE, hypotheses.other_settings(protocols)
        yield Rarity.SETTING, hypotheses.single_mistakes(protocols)
        yield Rarity.TUNED, self.tuned(tuned_caps)

    def tuned(self, tune: Callable[[Settings, Target], list[Hypothesis]]) -> Iterator[Hypothesis]:
        for settings in self.protocols:
            if not self.is_fit(Hypothesis(settings)):
                for naming in namings(self.numbers):
                    yield from tune(settings, Target(self.trials, self.numbers, naming))

    def attempt(self, stage: Iterable[Hypothesis]) -> None:
        for hypothesis, values in self.trials.values_of(stage).items():
            for naming in namings(self.numbers):
                if values.keys() >= set(naming):
                    trial = self.trial(hypothesis, naming, tuple(values[name] for name in naming))
                    self.done.setdefault((hypothesis, naming), self.allowing_for_ties(trial))

    def allowing_for_ties(self, trial: Trial) -> Trial:
        """An unstable sort can give any value between those of the best and the worst order."""
        way = trial.hypothesis
        is_unstable = way.framework and way.framework.sorts_unstably and not way.model
        if trial.fits or not is_unstable or trial.distance > MOST_FROM_TIES:
            return trial
        orders = self.trials.values_of(replace(way, true_first=each) for each in (False, True))
        for number, name in zip(self.numbers, trial.naming, strict=True):
            lowest, highest = sorted(values[name] for values in orders.values())
            if not number.is_rounded_from(min(max(number.value, lowest), highest)):
                return trial
        doubt = trial.doubt + OTHER_TIE_ORDER * (not trial.is_cut)
        return trial._replace(fits=True, is_cut=False, needs_tie_order=True, doubt=doubt)

    def trial(self, hypothesis: Hypothesis, naming: Naming, values: tuple[float, ...]) -> Trial:
        pairs = list(zip(self.numbers, values, strict=True))
        is_cut = any(each.is_cut_from(value) for each, value in pairs)
        unnamed = [
            name for each, name in zip(self.numbers, naming, strict=True) if len(each.metrics) > 1
        ]
        return Trial(
            hypothesis,
            naming,
            values,
            fits=all(each.admits(value) for each, value in pairs),
            is_cut=is_cut,
            distance=max(abs(each.value - value) for each, value in pairs),
            doubt=hypothesis.rarity
            + self.family_doubt(hypothesis)
            + CUT_SHORT * is_cut
            + UNNAMED_AP75 * (USUAL_METRICS[-1] in unnamed and len(unnamed) < len(USUAL_METRICS)),
        )

    def family_doubt(self, hypothesis: Hypothesis) -> int:
        own, its = (PROTOCOLS[each.protocol] for each in (self.protocols[0], hypothesis.settings))
        return OTHER_FAMILY * (its.family != own.family and hypothesis.rarity != Rarity.OFFICIAL)

    def is_fit(self, hypothesis: Hypothesis) -> bool:
        trials = (self.done.get((hypothesis, naming)) for naming in namings(self.numbers))
        return any(each and each.fits and not each.is_cut for each in trials)

    def fits(self) -> list[Trial]:
        """The likeliest first."""
        fits = (each for each in self.done.values() if each.fits and not self.adds_nothing(each))
        return sorted(fits, key=lambda each: each.doubt)

    def adds_nothing(self, trial: Trial) -> bool:
        """It changes a protocol or a framework that fits as well without the change."""
        way = trial.hypothesis
        if way.framework:
            plain = replace(way, model=frozenset())
        else:
            plain = Hypothesis(
                next(s for s in self.protocols if s.protocol == way.settings.protocol)
            )
        same = self.done.get((plain, trial.naming))
        return plain != way and (self.is_fit(plain) or bool(same and same.values == trial.values))
