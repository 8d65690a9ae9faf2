"""What certifying needs of an evaluator, however it is run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ..cases.case import Answer, CaseInput


@dataclass(frozen=True)
class Declined:
    """The evaluator says that it does not support the input."""

    reason: str = ""


@dataclass(frozen=True)
class Failed:
    """No answer came. Only `raised` can be a deliberate refusal of the input."""

    cause: Literal["raised", "died", "timed-out", "garbage"]
    message: str
    stderr: str = ""  # its end
    in_adapter: bool = field(default=False, compare=False)  # raised in the adapter's own lines


Reply = Answer | Declined | Failed


@dataclass(frozen=True)
class Identity:
    name: str  # as the user gave it
    version: str | None = None
    source_hash: str | None = None  # SHA-256 of the adapter's source
    methods: tuple[str, ...] = ()  # of a stateful adapter: update, compute, reset, merge
    files: dict[str, str] = field(default_factory=dict)  # SHA-256 of each of theirs that has run
    missing_modules: tuple[str, ...] = ()  # imported by those files, and not used
    convention: str | None = None  # how it was called, if it has no adapter


class Evaluator(Protocol):
    @property
    def identity(self) -> Identity: ...

    @property
    def resolution(self) -> float:
        """The error that the evaluator's declared digits allow; 0 if it gives them all."""

    def ask(self, case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        """One reply an input, in order."""

    def restart(self) -> None:
        """Discards whatever state the evaluator keeps, where it has a process of its own."""


class StatefulEvaluator(Evaluator, Protocol):
    """One whose identity has methods. Its inputs may hold calls: see standalone/stateful.py."""

    is_isolated: bool  # whether what its instances share is put back before each input
