"""A convention is made by a series of small choices, each among options that have a cost."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

Option = TypeVar("Option")


class Unfit(Exception):
    """These choices do not go together."""


class Choices:
    """Takes the cheapest option wherever `departures` names no other, and notes what was on offer.

    A cost says how surprising an option is, given the evaluator's names and docs: 0 is expected,
    1 is common and 3 is rare. Costs order the search. They never decide what fits.
    """

    def __init__(self, departures: Mapping[str, Any]) -> None:
        self.departures = departures
        self.offered: dict[str, Mapping[Any, float]] = {}
        self.taken: dict[str, Any] = {}
        self.models: set[str] = set()  # the choices that another has copied
        self.copies: dict[str, Any] = {}

    def pick(self, name: str, costs: Mapping[Option, float]) -> Option:
        if name not in self.taken:
            if not costs:
                raise Unfit(name)
            cheapest = min(costs, key=costs.__getitem__)
            wanted = self.departures.get(name, cheapest)
            self.offered[name] = {key: cost - costs[cheapest] for key, cost in costs.items()}
            self.taken[name] = wanted if wanted in costs else cheapest
        taken: Option = self.taken[name]
        return taken

    def pick_alike(
        self,
        name: str,
        costs: Mapping[Option, float],
        model: str,
        hints: Mapping[Option, float] | None = None,
    ) -> Option:
        """The two sides are usually alike, so that one departure moves both. `hints` are added."""
        if model != name and self.taken.get(model) in costs:
            costs = {**{key: 1 + cost / 2 for key, cost in costs.items()}, self.taken[model]: 0}
        taken = self.pick(
            name, {key: cost + (hints or {}).get(key, 0) for key, cost in costs.items()}
        )
        if model != name and self.taken.get(model) == taken:
            self.copies[name] = taken
            self.models.add(model)
        return taken

    def neighbours(self, may_part: bool = True) -> Iterator[tuple[float, str, dict[str, Any]]]:
        """The cost, the choice and the departures of each way to change one choice."""
        kept = {name: key for name, key in self.departures.items() if self.taken.get(name) == key}
        spent = sum(self.offered[name][key] for name, key in kept.items())
        for name, costs in self.offered.items():
            others = spent - costs[self.taken[name]]
            for option, cost in costs.items():
                if option != self.taken[name]:
                    yield others + cost, name, {**kept, name: option}
                    if may_part and name in self.models:  # or the one side alone
                        yield others + cost + 1, name, {**self.copies, **kept, name: option}
