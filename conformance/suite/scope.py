"""What a verdict is about: the protocol, the cases, and how closely answers must agree."""

from collections.abc import Iterable
from difflib import get_close_matches

from msgspec import Struct

from refmap.errors import InputError
from refmap.protocols import build_protocol, checked_settings, default_settings

from ..cases.case import Case
from ..cases.features import FEATURES
from . import DEFAULT_SEED

DEFAULT_TOLERANCE = 1e-6
WIDEST_TOLERANCE = 0.05  # any wider, and whole kinds of mistake pass

OMISSIBLE = (*FEATURES, "AP")
VARIANTS = ("coordinates", "interpolation")  # the settings that may be declared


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
    iou_type: str | None = None,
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
        for name in VARIANTS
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
