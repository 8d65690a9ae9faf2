"""docs/evaluators.md, from the certificates and the words in evaluators.md.jinja."""

from collections import defaultdict
from collections.abc import Iterator

from certifying import AUDIT, TIMEOUT, WORKLOAD_SCALE
from findings import FINDINGS, Certificates, shown_as, subject_of
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from subjects import BEYOND, SLOW, SUBJECTS

from refmap_conformance.certification.certificate import Certificate
from refmap_conformance.deviations import CATALOGUE
from refmap_conformance.diagnosis.record import Cause

LEAST_POINTS = 0.005


def strict_verdict(certificate: Certificate) -> str:
    """What --strict would say: differences on conventions count, and so does declining one."""
    if certificate.conventions:
        return "deviates"
    on_own_settings = (each for each in certificate.untested.optional if each.tag is None)
    is_declined = any(each.reason for each in on_own_settings)
    return "partial" if is_declined and certificate.verdict == "conforms" else certificate.verdict


def signed(points: float) -> str:
    return f"{points:+.2f}".replace("-", "−") if abs(points) >= LEAST_POINTS else "0.00"


def effects(certificate: Certificate) -> dict[str, float]:
    return {each.name: each.points for each in certificate.data.effects} if certificate.data else {}


def gap(certificate: Certificate) -> str:
    """A package that reports percentages is read as such."""
    data = certificate.data
    if not data or data.gap is None:
        return "n/a"
    scale = 1 if "percentages" in effects(certificate) else 100
    return signed(scale * data.actual - 100 * data.expected)


def tier_of(cause: Cause, certificate: Certificate) -> str:
    """A convention under one protocol, or at one size, can be a fault under another."""
    required = {each.case for each in certificate.failures if each.tier == "required"}
    if cause.failures and cause.example.case.removesuffix(", shrunk") in required:
        return "required"
    return CATALOGUE[cause.name].tier if cause.name in CATALOGUE else "convention"


def causes(certificate: Certificate, tier: str) -> Iterator[str]:
    for cause in certificate.diagnosis.every_cause:
        if tier_of(cause, certificate) == tier:
            label = cause.name + ("" if cause.parameter is None else f"={cause.parameter:g}")
            names = [label, *(each.partition(":")[0] for each in cause.alternatives)]
            points = effects(certificate).get(cause.name, 0) * (cause.name != "percentages")
            effect = f" ({signed(points)})" if abs(points) >= LEAST_POINTS else ""
            yield " or ".join(f"`{name}`" for name in dict.fromkeys(names)) + effect


def shortfalls(certificate: Certificate) -> Iterator[str]:
    if certificate.stopped:
        error = certificate.failures[0].message.partition(":")[0]
        yield f"raises `{error}`: {certificate.stopped}"
        return
    yield from causes(certificate, "required")
    errors = (crash.message.partition(":")[0] for crash in certificate.diagnosis.crashes)
    yield from (f"raises `{error}`" for error in dict.fromkeys(errors))
    yield from (f"declines `{each.tag}`" for each in certificate.untested.declined)
    if count := certificate.diagnosis.unexplained:
        yield f"{count} unexplained"


def findings_table(certificates: Certificates) -> dict[tuple[str, str], list[str]]:
    """The packages of each finding's cause, and of each way in which certificates show it."""
    rows = defaultdict(list)
    for finding in FINDINGS:
        shown = shown_as(finding, certificates) or "**not shown**"
        rows[finding["cause"], shown].append(subject_of(finding).evaluator)
    return {key: sorted(set(rows[key])) for key in sorted(rows)}


def page(certificates: Certificates) -> str:
    template = Environment(
        loader=FileSystemLoader(AUDIT),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    ).get_template("evaluators.md.jinja")
    runs = [(subject, certificates[subject]) for subject in SUBJECTS]
    return template.render(
        main=[run for run in runs if run[0].is_main],
        others=[run for run in runs if not run[0].is_main and run[0] not in BEYOND],
        beyond=sorted((run for run in runs if run[0] in BEYOND), key=lambda run: run[0].protocol),
        strict_verdict=strict_verdict,
        gap=gap,
        shortfalls=shortfalls,
        causes=causes,
        findings=findings_table(certificates),
        finding_count=len(FINDINGS),
        shown_count=sum(bool(shown_as(each, certificates)) for each in FINDINGS),
        scale=WORKLOAD_SCALE,
        timeout=TIMEOUT,
        slow=sorted(SLOW),
    )
