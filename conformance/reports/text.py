"""A case and its failure, as lines of plain text."""

from collections.abc import Iterable, Iterator, Sequence

from refmap.plain_text import counted
from refmap.protocols import PROTOCOLS, default_settings
from refmap.settings import changed_settings

from ..cases.case import Case, CaseInput, Row, protocol_of, settings_of
from ..cases.rules import RULES
from ..certification.certificate import Failure
from ..diagnosis.record import Example
from ..wording import mismatch, some_of, spelt

MOST_ROWS = 12  # of objects, and of detections
MOST_LISTED = 8

STDERR_LINES = 6


def indented(lines: Iterable[str], depth: int = 2) -> Iterator[str]:
    return (" " * depth + line if line else "" for line in lines)


def first_of(lines: Sequence[str]) -> Iterator[str]:
    yield from indented(lines[:MOST_LISTED])
    if len(lines) > MOST_LISTED:
        yield f"  and {len(lines) - MOST_LISTED:,} more; --json lists them all."


def rule_lines(rules: Iterable[str]) -> list[str]:
    return [f"Rule {rule}: {RULES[rule]}" for rule in rules if rule in RULES]


def input_lines(case_input: CaseInput, most_rows: int | None = MOST_ROWS) -> list[str]:
    """Rows are numbered as a case's working numbers them: o1, o2... and d1, d2..."""
    truth = case_input["ground_truth"]
    images = some_of([str(image["id"]) for image in truth["images"]], 8)
    classes = some_of([str(category["id"]) for category in truth["categories"]], 8)
    lines = [f"Input (images {images}; classes {classes}; boxes as x, y, width, height):"]
    lines += indented(setting_lines(case_input))
    for kind, rows in (("object", truth["annotations"]), ("detection", case_input["detections"])):
        listed = list(enumerate(rows[:most_rows], start=1))
        lines += [f"  {kind[0]}{number:<3} {row_text(row)}" for number, row in listed]
        if not rows:
            lines.append(f"  no {kind}s")
        elif len(rows) > len(listed):
            lines.append(f"  and {counted(len(rows) - len(listed), f'more {kind}')}")
    return lines


def setting_lines(case_input: CaseInput) -> list[str]:
    try:
        settings = settings_of(case_input)
    except ValueError:  # the case is about settings that have no meaning
        return [f"{name}={value}" for name, value in case_input["settings"].items()]
    return changed_settings(settings, default_settings(settings.protocol, settings.iou_type))


def row_text(row: Row) -> str:
    parts = [f"image {row['image_id']}", f"class {row['category_id']}"]
    if "bbox" in row:
        parts.append(f"box {row['bbox']}")
    if "score" in row:
        parts.append(f"score {row['score']}")
    if "area" in row and "bbox" in row and row["area"] != row["bbox"][2] * row["bbox"][3]:
        parts.append(f"area {row['area']}")
    flags = {"iscrowd": "crowd", "difficult": "difficult"}
    parts += [word for key, word in flags.items() if row.get(key)]
    for key in ("segmentation", "keypoints"):
        if key in row:
            text = str(row[key])
            parts.append(f"{key} {text if len(text) <= 60 else text[:57] + '...'}")
    return "  ".join(parts)


def working_lines(working: str, case_input: CaseInput) -> list[str]:
    """A worked case has a paragraph for each protocol, of which one applies."""
    families = {record.family for record in PROTOCOLS.values()} - {protocol_of(case_input).family}
    other = tuple(f"{family} overlaps" for family in families)
    kept = "\n".join(each for each in working.split("\n\n") if not each.startswith(other))
    return ["Working:", *indented(kept.splitlines())] if kept else []


def example_lines(example: Example) -> list[str]:
    return [
        *input_lines(example.question),
        mismatch(example.metric, example.expected, example.actual),
        *working_lines(example.working, example.question),
    ]


def failure_lines(failure: Failure) -> list[str]:
    """What went wrong, without the input."""
    lines = [mismatch(failure.metric, failure.expected, failure.actual)]
    if failure.others:
        lines.append(f"Also wrong: {some_of([each.metric for each in failure.others], 6)}")
    return lines + crash_lines(failure)


def crash_lines(failure: Failure) -> list[str]:
    lines = [f"Message: {failure.message}"] if failure.message else []
    if stderr := failure.stderr.strip().splitlines():
        lines += ["The end of its stderr:", *indented(stderr[-STDERR_LINES:])]
    return lines


def failed_case_lines(
    failure: Failure, rules: Sequence[str], case_input: CaseInput, working: str
) -> list[str]:
    return [
        *rule_lines(rules),
        *input_lines(case_input),
        *failure_lines(failure),
        *working_lines(working, case_input),
    ]


def titled(name: str, title: str) -> str:
    return f"{name}: {title}" if title else name


def case_lines(case: Case) -> list[str]:
    """All of a case, with its answer."""
    lines = [titled(case.name, case.title), f"Tier: {case.tier}", *rule_lines(case.rules)]
    if case.catches:
        lines.append(f"Catches: {case.catches}")
    lines.append(f"Tags: {', '.join(sorted(case.features)) or 'none'}")
    lines += input_lines(case.question, None if case.working else MOST_ROWS)
    lines += working_lines(case.working, case.question)
    if case.expected is None:
        return [*lines, "Answer: the input is invalid, and the right reply is a refusal."]
    lines.append("Answer:")
    for metric, value in case.expected.metrics.items():
        exact = case.exact.get(metric, "")
        lines.append(f"  {metric:<6} {spelt(value)}" + (f" = {exact}" if "/" in exact else ""))
    return lines
