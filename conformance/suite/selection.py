"""The cases that a scope asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from threading import Thread

from refmap.errors import InputError

from ..cases.case import Case, reference_answer
from . import suite_cases
from .conventions import conventions_in
from .scope import Scope


@dataclass(eq=False)
class Selection:
    """The cases within a scope, to be read once. Those left out are noted on the way."""

    scope: Scope
    source: Iterable[Case]
    left_out: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Case]:
        has_required = False
        for case in self.source:
            if self.scope.includes(case):
                has_required |= case.tier == "required"
                yield case
            else:
                self.left_out.append(case.name)
        if not has_required and not self.scope.is_replay:
            raise InputError(
                f"no required case of {self.scope.target} is left to test with: "
                "leave out fewer features"
            )


def suite_selection(scope: Scope) -> Selection:
    return Selection(scope, built_ahead(target_cases(scope)))


def target_cases(scope: Scope) -> Iterator[Case]:
    """The suite for the scope's protocol and variant, before any tag is left out."""
    for case in suite_cases(scope.protocol, scope.iou_type, scope.seed):
        yield under_variant(case, scope.variant)


def under_variant(case: Case, variant: dict[str, str]) -> Case:
    if not variant:
        return case
    case_input = case.question | {"settings": case.question["settings"] | variant}
    if case.expected is None:
        return replace(case, question=case_input)
    is_exposed = case.tier == "required" and conventions_in(case_input)
    # The words were written for the protocol itself, and may be false of the variant.
    return Case(
        case.name,
        "convention" if is_exposed else case.tier,
        case_input,
        reference_answer(case_input),
        rules=case.rules,
    )


def built_ahead(cases: Iterable[Case]) -> Iterator[Case]:
    """Starts building at once, so that the work overlaps the evaluator's start and its own."""
    built: SimpleQueue[Case | Exception | None] = SimpleQueue()

    def build() -> None:
        try:
            for case in cases:
                built.put(case)
        except Exception as error:
            built.put(error)
        built.put(None)

    def received() -> Iterator[Case]:
        for item in iter(built.get, None):
            if isinstance(item, Exception):
                raise item
            assert item is not None
            yield item

    Thread(target=build, daemon=True).start()
    return received()
