"""What a verdict is about: the protocol, the cases, and how closely answers must agree."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches

from msgspec import Struct

from refmap.errors import InputError
from refmap.protocols import build_protocol, default_settings
from refmap.settings import checked_settings

from ..cases.case import Case, reference_answer
from ..cases.features import FEATURES
from ..grading.differences import DEFAULT_TOLERANCE, WIDEST_TOLERANCE
from . import DEFAULT_SEED, suite_cases
from .conventions import conventions_in

OMISSIBLE = (*FEATURES, "AP")


class Scope(Struct, frozen=True):
    protocol: str = "coco"
    iou_type: str = "bbox"
    variant: dict[str, str] = {}  # declared settings that differ from the protocol's own
    without: tuple[str, ...] = ()
    strict: bool = False
    tolerance: float = DEFAULT_TOLERANCE
    seed: int = DEFAULT_SEED
    is_replay: bool = False  # chosen cases, and not the suite

    @property
    def target(self) -> str:
        """Such as "voc2010 bbox with coordinates=continuous"."""
        changes = ", ".join(f"{name}={value}" for name, value in self.variant.items())
        return f"{self.protocol} {self.iou_type}" + (f" with {changes}" if changes else "")

    def includes(self, case: Case) -> bool:
        return not self.without or case.features.isdisjoint(self.without)


def checked_scope(
    protocol: str,
    iou_type: str = "bbox",
    *,
    coordinates: str | None = None,
    interpolation: str | None = None,
    without: Iterable[str] = (),
    strict: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = DEFAULT_SEED,
) -> Scope:
    chosen = checked_settings(
        protocol, iou_type, coordinates=coordinates, interpolation=interpolation
    )
    build_protocol(chosen)  # refuses settings that do not go together
    own = default_settings(chosen.protocol, chosen.iou_type)
    variant = {
        name: getattr(chosen, name)
        for name in ("coordinates", "interpolation")
        if getattr(chosen, name) not in (None, getattr(own, name))
    }
    if not 0 <= tolerance <= WIDEST_TOLERANCE:
        raise InputError(
            f"the tolerance must be from 0 to {WIDEST_TOLERANCE}, on AP's scale of 0 to 1, "
            f"not {tolerance:g}"
        )
    if seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}")
    tags = checked_tags([without] if isinstance(without, str) else without)
    return Scope(chosen.protocol, chosen.iou_type, variant, tags, strict, tolerance, seed)


def checked_tags(given: Iterable[str]) -> tuple[str, ...]:
    known = {tag.lower(): tag for tag in OMISSIBLE}
    typed = {part.strip().lower() for text in given for part in text.split(",")} - {""}
    for tag in sorted(typed - known.keys()):
        close = get_close_matches(tag, known, n=1, cutoff=0.5)
        remedy = f"did you mean {known[close[0]]}?" if close else f"use {', '.join(OMISSIBLE)}"
        raise InputError(f"{tag!r} is not a feature tag: {remedy}")
    return tuple(sorted(known[tag] for tag in typed))


def target_cases(scope: Scope) -> Iterator[Case]:
    """The suite for the scope's protocol and variant, before any tag is left out."""
    for case in suite_cases(scope.protocol, scope.iou_type, scope.seed):
        yield under_variant(case, scope.variant)


def under_variant(case: Case, variant: dict[str, str]) -> Case:
    if not variant:
        return case
    question = case.question | {"settings": case.question["settings"] | variant}
    if case.expected is None:
        return replace(case, question=question)
    is_exposed = case.tier == "required" and conventions_in(question)
    # The words were written for the protocol itself, and may be false of the variant.
    return Case(
        case.name,
        "convention" if is_exposed else case.tier,
        question,
        reference_answer(question),
        rules=case.rules,
    )
