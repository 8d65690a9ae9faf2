"""An evaluator with another way of being asked."""

from collections.abc import Callable, Iterable, Iterator

from ..cases.case import CaseInput
from .interface import Evaluator, Identity, Reply


class Wrapped:
    def __init__(
        self, evaluator: Evaluator, asking: Callable[[Iterable[CaseInput]], Iterator[Reply]]
    ) -> None:
        self.evaluator, self.asking, self.resolution = evaluator, asking, evaluator.resolution

    @property
    def identity(self) -> Identity:
        return self.evaluator.identity

    def ask(self, case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        return self.asking(case_inputs)

    def restart(self) -> None:
        self.evaluator.restart()
