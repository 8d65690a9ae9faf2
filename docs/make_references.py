"""Writes the pages that are generated from the code. A test fails when they are stale."""

import textwrap
from pathlib import Path

import click

from refmap.protocols import PROTOCOLS
from refmap_conformance.cases.rules import RULES
from refmap_conformance.cli import main
from refmap_conformance.deviations import CATALOGUE
from refmap_conformance.deviations.record import EVERY_IOU_TYPE
from refmap_conformance.suite.worked import written_cases

GENERATED = "<!-- Written by docs/make_references.py. -->\n\n"
ABOUT_DEVIATIONS = """\
# Deviations

The {count} mistakes and conventions that [diagnosis](diagnosis.md) and `refmap identify` can name.
*N* is a parameter, which diagnosis fits. An entry applies to every protocol and IoU type, and fails
a required case, unless its second column says otherwise. Rules are those of the
[specification](specification.md). Where the fix depends on the protocol, each sentence follows its
rule. A rare entry is named only by diagnosis, and only where it gives the numbers exactly.

Two more causes are found by asking the evaluator again, as no model can hold them: `state-kept`
(reporting) and `ties-in-unknown-order` (ranking).
"""
ABOUT_FAMILIES = """\
## Families

No list holds every slip, so diagnosis also searches these small grammars. A member's name says what
it does. Those that are not listed above are rare.
"""


def where(deviation):
    limits = [] if deviation.tier == "required" else [deviation.tier]
    if deviation.may_be_required:
        limits = ["convention or required"]
    limits += ["rare"] * deviation.is_rare
    if deviation.protocols != PROTOCOLS.keys():
        limits += sorted(deviation.protocols) or ["only beside another"]
    if deviation.iou_types != EVERY_IOU_TYPE:
        limits += sorted(deviation.iou_types)
    return ", ".join(limits)


def fix_of(deviation):
    if isinstance(deviation.fix, str):
        return deviation.fix
    return " ".join(f"{rule}: {sentence}" for rule, sentence in deviation.fix.items())


def grouped(deviations, field):
    groups = {}
    for each in deviations:
        groups.setdefault(getattr(each, field), []).append(each)
    return groups.items()


def deviations_page():
    listed = [each for each in CATALOGUE.values() if not (each.family and each.is_rare)]
    lines = [ABOUT_DEVIATIONS.format(count=len(listed))]
    for kind, group in grouped(listed, "kind"):
        lines += [
            f"## {kind}\n",
            "| Name | Where | Mistake | Fix | Rules |",
            "|---|---|---|---|---|",
        ]
        lines += [
            f"| `{each.name}` | {where(each)} | {each.mistake.format('*N*')} | {fix_of(each)} "
            f"| {each.rules} |"
            for each in group
        ]
        lines.append("")
    lines += [ABOUT_FAMILIES, "| Family | Members | For example |", "|---|--:|---|"]
    lines += [
        f"| {family} | {len(members)} | `{members[len(members) // 2].name}` |"
        for family, members in grouped(CATALOGUE.values(), "family")
        if family
    ]
    return "\n".join([*lines, ""])


def help_sections(command, parent=None, name="refmap"):
    context = click.Context(
        command, parent, info_name=name, terminal_width=100, **command.context_settings
    )
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from help_sections(command.get_command(context, child), context, child)


def command_line_page():
    about = (
        "# The command line\n\n`--json` prints one JSON document and nothing else on stdout. "
        "Progress goes to stderr, on a\nterminal only. An interrupted command exits with 130.\n"
    )
    return "\n".join([about, *help_sections(main)])


def cases_page():
    lines = [
        "# Test cases by rule\n",
        "The worked cases that test each rule of the [specification](specification.md). A case\n"
        "`topic/name` is the file `fixtures/cases/topic/name.toml`, which shows its working.\n",
    ]
    for rule, title in RULES.items():
        names = sorted(name for name, case in written_cases().items() if rule in case.rules)
        listed = textwrap.fill(
            ", ".join(f"`{name}`" for name in names), 100, break_on_hyphens=False
        )
        lines += [f"## {rule}. {title}\n", f"{listed}\n"]
    return "\n".join(lines)


PAGES = {
    "cases-by-rule.md": cases_page,
    "command-line.md": command_line_page,
    "deviations.md": deviations_page,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(GENERATED + page(), encoding="utf-8")
