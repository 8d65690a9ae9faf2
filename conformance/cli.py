"""The console script: the reference's commands, and those that test an evaluator."""

import click

from refmap.cli import COMMANDS, Commands, Entry
from refmap.version import VERSION

SUMMARIES = {
    "identify": "Find which conventions or mistakes give a reported number.",
    "certify": "Test an evaluator, and name the cause of each difference.",
    "fuzz": "Search for a disagreement with an evaluator, and shrink it.",
    "compare": "Show which answers differ between two evaluators.",
    "suite": "List, show, export or grade the cases.",
    "init": "Write an adapter and a test file to fill in.",
}
ENTRIES = COMMANDS | {
    name: Entry(f"{__package__}.commands.{name}", summary) for name, summary in SUMMARIES.items()
}


@click.group(cls=Commands, entries=ENTRIES)
@click.version_option(VERSION, message="refmap %(version)s")
def main() -> None:
    """The right mAP, and whether an evaluator gives it.

    Exit status: 0 fine, 1 the evaluator fell short, 2 could not run.
    """
