"""Chance that is the same on every Python: only random() is promised to stay as it is."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class RandomSource:
    def __init__(self, *seed: object) -> None:
        self.fraction = random.Random(" ".join(map(str, seed))).random

    def whole(self, lowest: int, highest: int) -> int:
        """Both ends included."""
        return lowest + int(self.fraction() * (highest - lowest + 1))

    def between(self, lowest: float, highest: float) -> float:
        return lowest + self.fraction() * (highest - lowest)

    def near(self, centre: float, reach: float) -> float:
        return self.between(centre - reach, centre + reach)

    def chance(self, probability: float) -> bool:
        return self.fraction() < probability

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.fraction() * len(items))]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self.fraction())
