"""From a finished search to the answer: the gap, the ways that fit, and what makes the gap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from refmap.protocols import PROTOCOLS

from ..deviations import in_order
from .hypotheses import Hypothesis, Rarity, single_mistakes
from .names import USUAL_METRICS
from .record import Conclusion, Gap, Identification, Step, Way
from .reported import Naming, namings
from .search import Search, Trial

SAME = 1e-9
NEAREST = 3
NEAR_MISS = 0.002  # saved detections are rounded, so a framework's own log may be this far off


def findings(search: Search, is_exhaustive: bool, warnings: list[str]) -> Identification:
    fits = search.fits()
    best = fits[0] if fits else None
    official = Hypothesis(search.protocols[0])
    moves = dict(moves_under(search, best)) if best and is_exhaustive else {}
    return Identification(
        reported=", ".join(each.text for each in search.numbers),
        conclusion=conclusion_of(fits),
        protocol=official.settings.protocol,
        gaps=gaps(search, official, best.naming if best else next(namings(search.numbers))),
        fits=list(map(way_of, fits)),
        steps=steps_to(search, official, best) if best else [],
        nearest=list(map(way_of, nearest(search, best))),
        not_exposed=[name for name, (move, _) in moves.items() if move <= SAME],
        within_the_digits=[name for name, (move, fit) in moves.items() if move > SAME and fit],
        tried=len(search.done),
        is_exhaustive=is_exhaustive,
        not_tried=[each.describe("AP") for each in search.trials.too_slow],
        warnings=warnings,
    )


def conclusion_of(fits: Sequence[Trial]) -> Conclusion:
    if not fits:
        return "nothing-fits"
    is_one = all(distance(each.values, fits[0].values) <= SAME for each in fits)
    return "consistent" if is_one else "too-few-digits"


def distance(values: Sequence[float], others: Sequence[float]) -> float:
    return max(abs(one - other) for one, other in zip(values, others, strict=True))


def way_of(trial: Trial) -> Way:
    hypothesis, framework = trial.hypothesis, trial.hypothesis.framework
    return Way(
        description=hypothesis.describe(
            " and ".join(trial.naming) if len(trial.naming) < 3 else ""
        ),
        kind=hypothesis.rarity.name.lower().replace("_", "-"),
        protocol=hypothesis.settings.protocol,
        evaluator=framework.evaluator if framework else None,
        title=framework.title if framework else None,
        deviations=[each.label for each in in_order(hypothesis.whole_model)],
        values=dict(zip(trial.naming, trial.values, strict=True)),
        metric=trial.naming[0],
        value=trial.values[0],
        is_cut=trial.is_cut,
        needs_tie_order=trial.needs_tie_order,
    )


def gaps(search: Search, official: Hypothesis, naming: Naming) -> list[Gap]:
    """For each reported number, and for the two metrics that everybody quotes."""
    values, numbers = search.trials.values(official), dict(zip(naming, search.numbers, strict=True))
    rows = []
    for name in dict.fromkeys([*filter(values.__contains__, USUAL_METRICS[:2]), *naming]):
        number, value = numbers.get(name), values.get(name)
        points = 100 * (number.value - value) if number and value is not None else None
        rows.append(Gap(name, number.text if number else None, value, points))
    return rows


def nearest(search: Search, best: Trial | None) -> list[Trial]:
    """Of ways with the same values, only the commonest."""
    misses = [each for each in search.done.values() if not each.fits]
    if best:
        is_doubtful = best.doubt >= Rarity.SETTING
        misses = [e for e in misses if is_doubtful and e.doubt <= Rarity.FRAMEWORK]
        misses = [each for each in misses if each.distance <= NEAR_MISS]

    def closeness(trial: Trial) -> tuple[bool, float, int]:
        is_likely = trial.doubt <= Rarity.FRAMEWORK and trial.distance <= NEAR_MISS
        return not is_likely, round(trial.distance, 6), trial.doubt

    distinct: dict[float, Trial] = {}
    for each in sorted(misses, key=closeness):
        distinct.setdefault(round(each.distance, 6), each)
    return list(distinct.values())[:NEAREST]


def steps_to(search: Search, official: Hypothesis, best: Trial) -> list[Step]:
    """One change after another, so that their effects on the first number sum to its gap."""
    path = list(path_to(official, best.hypothesis))
    values = search.trials.values_of([official, *(each for _, each in path)])
    metric, steps = best.naming[0], []
    before = values[official].get(metric)
    for what, each in path:
        after = values[each].get(metric)
        if before is not None and after is not None and abs(after - before) > SAME:
            steps.append(Step(what, 100 * (after - before)))
        before = before if after is None else after
    return sorted(steps, key=lambda step: -abs(step.points))


def path_to(official: Hypothesis, goal: Hypothesis) -> Iterator[tuple[str, Hypothesis]]:
    now = Hypothesis(goal.settings)
    if now != official:
        own = PROTOCOLS[goal.settings.protocol]
        yield f"It is scored under {', '.join([own.name, *now.changes])}.", now
    if goal.is_class_agnostic:
        yield "Classes are left out of account, as with useCats=0 in pycocotools.", goal
        return
    for each in in_order(goal.whole_model):
        if each in goal.model or each.deviation.tier == "required":
            now = replace(now, model=now.model | {each})
            yield each.mistake, now
    own_step = goal.framework.own_step if goal.framework else None
    yield own_step.what if own_step else "Ties and rounding go another way.", goal


def moves_under(search: Search, best: Trial) -> Iterator[tuple[str, tuple[float, bool]]]:
    """For each single mistake under these settings: how far it moves, and whether it still fits."""
    plain = Hypothesis(best.hypothesis.settings)
    found = search.trials.values_of([plain, *single_mistakes([plain.settings])])
    values = {
        each: tuple(numbers[name] for name in best.naming)
        for each, numbers in found.items()
        if numbers.keys() >= set(best.naming)
    }
    for each, moved in values.items():
        for instance in each.model if plain in values else ():
            fits = search.trial(each, best.naming, moved).fits
            yield instance.label, (distance(moved, values[plain]), fits)
