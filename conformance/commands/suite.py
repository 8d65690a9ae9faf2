"""refmap suite"""

import shlex
from collections import Counter
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from refmap.commands.options import choice
from refmap.plain_text import counted

from .. import suite
from ..adapters import export as exports
from ..cases.case import TIERS, Case
from ..cases.features import FEATURES
from ..certification.certificate import SuiteIdentity
from ..certification.running import run_suite
from ..reports.junit import Timing
from ..reports.layout import fitted
from ..reports.printing import print_json, print_lines
from ..reports.text import case_lines
from ..suite.hashes import suite_hash
from ..suite.replay import find_case
from ..suite.selection import Selection, target_cases
from .output import FOLDER, check_outputs, deliver, json_option, output_options, reproducing_command
from .scope_options import scope_of, strict_option, target_options, tolerance_option, without_option


@click.group()
def command() -> None:
    """List, show, export or grade the cases."""


@command.command("list")
@target_options
@without_option
@choice("--tier", TIERS, "Only the cases of this tier.")
@click.option("--rule", metavar="ID", help="Only the cases of this rule, such as C8.")
@click.option("--tags", is_flag=True, help="List the feature tags, and how many cases have each.")
@json_option
def list_cases(tier: str | None, rule: str | None, tags: bool, **options: Any) -> None:
    """List the cases, in the order in which they are asked."""
    scope = scope_of(options)
    cases = [
        case
        for case in target_cases(scope)
        if scope.includes(case)
        and tier in (None, case.tier)
        and (rule is None or rule.upper() in case.rules)
    ]
    if options["as_json"]:
        digest = suite_hash(scope.protocol, scope.iou_type)
        identity = {"format_version": 1, "version": suite.VERSION, "hash": digest}
        print_json(identity | {"cases": list(map(summary_of, cases))})
        return
    if tags:
        counts = Counter(tag for case in cases for tag in case.features)
        print_lines(f"{tag:<26}{counts[tag]:>4}  {words}" for tag, words in FEATURES.items())
    else:
        width = max((len(case.name) for case in cases), default=0)
        print_lines(f"{c.name:<{width}}  {c.tier:<10}  {c.title}".rstrip() for c in cases)
    click.echo(f"{counted(len(cases), 'case')} of {scope.target}, in suite {suite.VERSION}.")


def summary_of(case: Case) -> dict[str, object]:
    described = {name: getattr(case, name) for name in ("name", "tier", "title", "rules")}
    return described | {"tags": sorted(case.features)}


@command.command()
@click.argument("name")
@target_options
def show(name: str, **options: Any) -> None:
    """Show a case with its working and its answer. NAME may be a saved case's file."""
    print_lines(fitted(case_lines(find_case(name, scope_of(options)))))


@command.command()
@click.argument("folder", type=FOLDER)
@target_options
@without_option
def export(folder: Path, **options: Any) -> None:
    """Write the cases without their answers, for an evaluator that runs elsewhere."""
    scope = scope_of(options)
    cases = list(Selection(scope, target_cases(scope)))
    exports.export(cases, scope, folder)
    print_lines(
        [
            f"Wrote {counted(len(cases), 'case')} of {scope.target} to {folder / exports.CASES}.",
            f"Answer each in a file of the same name in {folder / exports.ANSWERS}, "
            'such as {"AP": 0.5}.',
            f"Then run: refmap suite grade {shlex.quote(str(folder))}",
        ]
    )


@command.command()
@click.argument("folder", type=FOLDER)
@click.option("--answers", type=FOLDER, help="By default, the folder answers inside FOLDER.")
@strict_option
@without_option
@tolerance_option
@output_options
@click.pass_context
def grade(context: click.Context, /, folder: Path, answers: Path | None, **options: Any) -> None:
    """Give a verdict on the answers to an export."""
    check_outputs(options, [folder / exports.MANIFEST])
    manifest = exports.read_manifest(folder)
    exported = {name: getattr(manifest, name) for name in ("protocol", "iou_type", "seed")}
    exported.update(manifest.variant.items(), without=manifest.without)
    cases, left_out = exports.exported_cases(folder, manifest, scope_of(exported))

    recorded = exports.RecordedAnswers(answers or folder / exports.ANSWERS, cases)
    scope = scope_of(options | exported | {"without": manifest.without + options["without"]})
    suite_run = run_suite(recorded, Selection(scope, [*cases, *left_out]))
    certificate = suite_run.certificate
    if (version := manifest.suite_version) != suite.VERSION:
        note = f"These are the cases of suite {version}: export again for the current suite."
        certificate = replace(
            certificate,
            headline=f"{certificate.headline} {note}",
            suite=SuiteIdentity(version, manifest.cases_hash, certificate.suite.cases_hash),
        )
    timing = Timing(sum(suite_run.seconds.values()), suite_run.seconds)
    deliver(replace(certificate, command=reproducing_command(context)), options, timing)
