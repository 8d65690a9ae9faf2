"""The table that opens every report: what is wrong, what it costs, where it is, and the fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten

from refmap.plain_text import counted

from ..certification.certificate import Certificate
from ..diagnosis.record import Cause, Crash, DataGap, Example, Location, Remainder
from . import sentences
from .sentences import LEAST_POINTS, points

LEAST_WIDENING = 0.05  # points
MOST_PLACES = 3
LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class Finding:
    name: str
    what: str
    examples: Sequence[Example]
    fix: str = ""
    notes: Sequence[str] = ()  # that bear on what to do
    standing: str = ""
    rules: Sequence[str] = ()
    failures: int = 0
    effect: float | None = None  # in points; None where it was not measured
    gap_if_mended: float | None = None
    places: Sequence[Location] = field(default_factory=list)
    counts: bool = True  # against the verdict

    @property
    def size(self) -> float:
        """0 if it is too small to print."""
        return abs(self.effect) if self.effect and abs(self.effect) >= LEAST_POINTS else 0.0


def findings_of(certificate: Certificate) -> list[Finding]:
    """The largest effect first; then what could not be measured; then what costs nothing here."""
    diagnosis, gap = certificate.diagnosis, certificate.gap
    findings = [
        *(of_cause(each, gap, diagnosis.locations) for each in diagnosis.every_cause),
        *map(of_crash, diagnosis.crashes),
        *unexplained(certificate),
    ]
    if len(deciding := [each for each in findings if each.counts]) == 1:
        whole = [each for each in diagnosis.locations if each.cause is None]
        findings[findings.index(deciding[0])] = replace(deciding[0], places=best_of(whole))
    return sorted(
        findings, key=lambda e: (-e.size, not e.counts, e.effect is not None, -e.failures)
    )


def of_cause(cause: Cause, gap: DataGap | None, locations: Sequence[Location]) -> Finding:
    effect = next((each for each in gap.effects if each.name == cause.name), None) if gap else None
    doubts: list[str] = [cause.status] * (cause.status != "confirmed")
    doubts += ["outside the verdict"] * (not cause.failures)
    return Finding(
        cause.name,
        f"{cause.mistake} [{'; '.join([cause.name, *doubts])}]",
        [cause.example],
        cause.fix,
        [f"Or: {each}" for each in cause.alternatives],
        sentences.cause_standing(cause),
        cause.rules,
        cause.failures,
        effect.points if effect else None,
        effect.gap_if_mended if effect else None,
        best_of([each for each in locations if each.cause == cause.name]),
        counts=bool(cause.failures),
    )


def of_crash(crash: Crash) -> Finding:
    place = f" at {crash.file}:{crash.line}" if crash.file else ""
    return Finding(
        "crash",
        sentences.crash_heading(crash),
        [crash.example],
        notes=[f"Message{place}: {shorten(crash.message, LONGEST_MESSAGE)}"],
        failures=len(crash.cases),
    )


def unexplained(certificate: Certificate) -> Iterator[Finding]:
    diagnosis, gap = certificate.diagnosis, certificate.gap
    remainders = diagnosis.remainders + ([gap.remainder] if gap and gap.remainder else [])
    left = gap.remaining if gap else None
    is_left = abs(left or 0) >= LEAST_POINTS and (certificate.is_diagnosed or remainders)
    has_failures = certificate.is_diagnosed and diagnosis.unexplained and not diagnosis.crashes
    if not (remainders or is_left or has_failures):
        return
    count = diagnosis.unexplained if certificate.is_diagnosed else 0
    notes = [needs_text(each, len(remainders) > 1) for each in remainders if each.needs]
    yield Finding(
        "unexplained",
        f"Unexplained: {counted(count, 'failure') if count else 'a difference beyond the suite'}.",
        [each.example for each in remainders] or certificate.examples[: bool(count)],
        notes=list(dict.fromkeys(notes)),
        failures=count,
        effect=left,
        counts=bool(count or (diagnosis.failing and diagnosis.remainders)),
    )


def needs_text(remainder: Remainder, is_one_of_several: bool) -> str:
    is_counted = is_one_of_several and remainder.failures
    which = f"In {remainder.failures:,} of them, it" if is_counted else "It"
    return f"{which} goes wrong {', and '.join(remainder.needs)}."


def best_of(locations: Sequence[Location]) -> list[Location]:
    """An edit that mends is enough. Short of one, a few lines to look at."""
    verified = [each for each in locations if each.evidence == "verified"]
    mending = [each for each in locations if each.evidence == "mends"]
    return verified or mending[:1] or list(locations[:MOST_PLACES])


def other_places(certificate: Certificate, findings: Sequence[Finding]) -> list[Location]:
    """Those that belong to no one row, unless the rows already hold a verified mend."""
    shown = [place for each in findings for place in each.places]
    rest = [each for each in certificate.diagnosis.locations if each.cause is None]
    if any(each.evidence == "verified" for each in shown):
        rest = [each for each in rest if each.evidence == "verified"]
    return [each for each in best_of(rest) if each not in shown]


def hiding(findings: Sequence[Finding], gap: DataGap | None) -> str | None:
    """Faults that pull opposite ways: whoever mends one alone sees the number get worse."""
    if not gap or gap.gap is None:
        return None
    numbered = list(enumerate(findings, start=1))
    number, worst = max(numbered, key=lambda e: abs(e[1].gap_if_mended or 0), default=(0, None))
    mended = worst.gap_if_mended if worst else None
    if mended is None or abs(mended) < abs(gap.gap) + LEAST_WIDENING:
        return None
    others = [each for each in numbered if each[0] != number]
    hidden, _ = max(others, key=lambda each: (each[1].effect or 0) * mended)
    return (
        f"{min(number, hidden)} and {max(number, hidden)} hide each other, so mend both: mending "
        f"only {number} widens the gap to {points(mended)} points."
    )
