"""For `refmap fuzz`: the state cases, and then random sequences of calls on drawn inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

from ..cases.case import Case
from ..cases.edits import ids_of, with_each
from ..grading.grades import Graded
from .calls import Call, completed, compute, merge, reset, update, update_with_other, with_calls
from .causes import shortest_failures
from .driving import Driver
from .own_answers import reordered
from .shortest import shortest


@dataclass(eq=False)
class SequenceSearch:
    driver: Driver
    has_found: bool = False  # one fault would show again on nearly every input
    random: Random = field(init=False)

    def __post_init__(self) -> None:
        self.random = Random(self.driver.scope.seed)

    def fixed_failures(self) -> Iterator[Graded]:
        self.driver.run()
        for failure in shortest_failures(self.driver.own, self.driver.graded):
            self.has_found = True
            yield failure

    def failures_on(self, case: Case) -> Iterator[Graded]:
        images = sorted(ids_of(case.question, "images"))
        has_ties = case.tier != "required" or "tied-scores" in case.features
        if self.has_found or has_ties or not (self.driver.is_steady and images):
            return
        data, own = reordered(case.question, images), self.driver.own
        other = with_each(data, detections=lambda row: row | {"score": 1 - row["score"] / 2})
        calls = random_calls(self.random, images, own.methods)
        own.known.clear()
        graded = own.graded("state/drawn", with_calls(data, calls, other))
        if graded.outcome == "failed":
            self.has_found = True
            yield shortest(own, graded, lambda _: True)


def random_calls(random: Random, images: list[int], methods: tuple[str, ...]) -> list[Call]:
    workers = "abc"[: random.randint(1, 3)] if "merge" in methods else "a"
    calls = []
    for worker in workers:
        if "reset" in methods and random.random() < 0.3:
            calls += [update_with_other(worker, images), reset(worker)]
    cuts = [at for at in range(1, len(images)) if random.random() < 0.6]
    for start, end in pairwise([0, *cuts, len(images)]):
        worker = random.choice(workers)
        calls += [update(worker, images[start:end]), *[compute(worker)] * (random.random() < 0.2)]
    return completed(calls + [merge("a", worker) for worker in workers[1:]])
