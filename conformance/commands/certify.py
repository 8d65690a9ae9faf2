"""refmap certify"""

import time
from typing import Any

import click
from msgspec.structs import replace

from ..adapters import open_evaluator
from ..certification.baseline import Baseline, check_applies, read_baseline, write_baseline
from ..certification.changes import changes_since
from ..certification.measuring import Diagnose, check_max_gap, explained
from ..certification.running import run_suite
from ..certification.smallest_cases import save_smallest_cases
from ..reports.junit import Timing
from ..reports.printing import progress_line
from ..state.driving import state_cases
from ..suite.replay import replay_selection
from ..suite.scope import Scope
from ..suite.selection import suite_selection
from .data_options import data_input, data_options
from .evaluator_options import evaluator_options, evaluator_spec
from .locate_options import locate_options, located, wants_locations
from .output import FILE, FOLDER, check_outputs, deliver, output_options, reproducing_command
from .scope_options import scope_of, strict_option, target_options, tolerance_option, without_option


@click.command()
@click.argument("evaluator", required=False)
@target_options
@strict_option
@without_option
@tolerance_option
@click.option("--no-diagnosis", is_flag=True, help="Give the verdict without causes or gap.")
@click.option(
    "--diagnose-all",
    is_flag=True,
    help="After a passing verdict too, name the causes of the differences that are listed.",
)
@locate_options
@click.option(
    "--case",
    "cases",
    multiple=True,
    metavar="FILE|NAME",
    help="Replay a saved case, a worked TOML file or one of the suite, in place of the suite.",
)
@click.option(
    "--save-cases",
    type=FOLDER,
    help="Save the smallest case of each cause here.",
)
@click.option("--baseline", type=FILE, help="Fail only on a change from this record.")
@click.option("--update-baseline", is_flag=True, help="Write the baseline from this run.")
@output_options
@evaluator_options
@click.option(
    "--max-gap",
    type=float,
    metavar="POINTS",
    help="With --data: exit with 0 if the AP there is within this many points out of 100.",
)
@data_options
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Test an evaluator, and name the cause of each difference.

    EVALUATOR is a known name such as pycocotools, file.py:function or module:function. The
    function, or class, is an adapter or the evaluator itself. For another language, or an existing
    script, give --command in its place.

    The verdict is conforms (exit status 0), or partial or deviates (1).
    """
    started = time.monotonic()
    spec = evaluator_spec(**options)
    scope = scope_of(options, spec.default_protocol)
    check_usage(options, adapter=spec.name.rpartition(":")[0])
    baseline = baseline_of(options, scope)
    is_locating = wants_locations(options, spec)
    diagnose: Diagnose = "all" if options["diagnose_all"] else not options["no_diagnosis"]
    notes: list[str] = []

    cases = options["cases"]
    replay = replay_selection(scope, cases, state_cases) if cases else None
    with open_evaluator(spec, replay.scope if replay else scope) as evaluator:
        selection = replay or suite_selection(scope)
        case_input = data_input(options, selection.scope)
        with progress_line() as progress:
            suite_run = run_suite(evaluator, selection, progress)
            certificate = explained(suite_run, progress, diagnose, case_input, options["max_gap"])
            if is_locating:
                patch = options["patch"]
                certificate, notes = located(evaluator, suite_run, certificate, patch, progress)

    certificate = replace(certificate, command=reproducing_command(context))
    if options["update_baseline"]:
        write_baseline(options["baseline"], suite_run)
        notes.append(f"wrote the baseline {options['baseline']}")
        certificate = replace(certificate, baseline=[])
    elif baseline and not certificate.stopped:
        certificate = replace(certificate, baseline=changes_since(baseline, suite_run))
    if options["save_cases"]:
        paths = save_smallest_cases(certificate, suite_run, options["save_cases"])
        notes += [f"saved {path}; replay it with --case" for path in paths]
    timing = Timing(time.monotonic() - started, suite_run.seconds)
    deliver(certificate, options, timing, notes)


def check_usage(options: dict[str, Any], adapter: str) -> None:
    if options["max_gap"] is not None and not options["data"]:
        raise click.UsageError("--max-gap needs --data GT DT")
    check_max_gap(options["max_gap"])
    if options["diagnose_all"] and options["no_diagnosis"]:
        raise click.UsageError("give --diagnose-all or --no-diagnosis, not both")
    if options["update_baseline"] and not options["baseline"]:
        raise click.UsageError("--update-baseline needs --baseline FILE")
    if options["cases"] and options["baseline"]:
        raise click.UsageError("a baseline is of the whole suite, so it cannot go with --case")
    check_outputs(options, [adapter, *options["cases"], *(options["data"] or ())])


def baseline_of(options: dict[str, Any], scope: Scope) -> Baseline | None:
    """Read before an update too, so that no other file, or other protocol's record, is lost."""
    path = options["baseline"]
    if not path or (options["update_baseline"] and not (path.is_file() and path.stat().st_size)):
        return None
    baseline = read_baseline(path)
    check_applies(baseline, scope)
    return baseline
