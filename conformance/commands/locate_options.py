"""The options of certify that look for the faulty line, and what they do."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from refmap.commands.options import together
from refmap.writing import write_whole

from ..adapters.interface import Evaluator
from ..adapters.spec import EvaluatorSpec
from ..certification.certificate import Certificate
from ..certification.running import SuiteRun
from ..progress import Progress
from .output import FILE

locate_options = together(
    click.option("--locate", is_flag=True, help="Name the faulty line of a Python evaluator."),
    click.option("--patch", type=FILE, help="Locate, and write a verified fix as a unified diff."),
)


def wants_locations(options: dict[str, Any], spec: EvaluatorSpec) -> bool:
    is_wanted = bool(options["locate"] or options["patch"])
    if is_wanted and (spec.command or spec.known):
        raise click.UsageError("--locate needs Python code, named as file.py:NAME or module:NAME")
    if is_wanted and options["cases"]:
        raise click.UsageError("--locate needs the whole suite, so it cannot go with --case")
    if options["patch"] and options["patch"].suffix == ".py":
        raise click.UsageError("--patch writes a diff, not Python code: name it as in fix.patch")
    return is_wanted


def located(
    evaluator: Evaluator,
    suite_run: SuiteRun,
    certificate: Certificate,
    patch: Path | None,
    progress: Progress,
) -> tuple[Certificate, list[str]]:
    """The certificate with its locations, and notes for the user."""
    from ..locating.finding import locate
    from ..locating.patch import patch_of

    found = locate(evaluator, suite_run.graded, certificate, progress)
    notes = [f"no line was located: {found.obstacle}"] if found.obstacle else []
    if patch and not found.mend:
        notes.append(f"{patch} was not written: no edit was verified")
    elif patch and (content := patch_of(found.mend)):
        write_whole(patch, content)
        certificate = replace(certificate, patch=str(patch))
    elif patch:
        notes.append(f"{patch} was not written: run refmap in a folder that holds the faulty file")
    diagnosis = replace(certificate.diagnosis, locations=found.locations)
    return replace(certificate, diagnosis=diagnosis), notes
