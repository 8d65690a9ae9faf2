"""A case and its failure, as lines of plain text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from textwrap import shorten
from typing import Any

from refmap.definition.masks import runs_of_string
from refmap.plain_text import aligned, counted
from refmap.protocols import default_settings
from refmap.settings import changed_settings

from ..cases.case import Case, CaseInput, Row, settings_of
from ..cases.edits import ids_of, part_of
from ..cases.features import features_of
from ..cases.labels import LABEL_KEYS
from ..cases.rules import RULES
from ..certification.certificate import Failure
from ..diagnosis.record import Example
from ..wording import mismatch, some_of, spelt
from .layout import fitted, paragraph, styled
from .working import SIDES, Table, heading_of, note_of, tables_of

MOST_ROWS = 12  # of objects, and of detections
MOST_LISTED = 8
SHAPE_KEYS, LONGEST_SHAPE = ("segmentation", "keypoints", "poly"), 50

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
    images, classes = (
        some_of(list(map(str, ids_of(case_input, part))), 8) for part in ("images", "categories")
    )
    heading = f"Input (images {images}; classes {classes}; boxes as x, y, width, height):"
    return [heading, *indented(row_lines(case_input, most_rows))]


def row_lines(case_input: CaseInput, most_rows: int | None) -> Iterator[str]:
    """Rows are numbered as a case's working numbers them: o1, o2... and d1, d2..."""
    yield from setting_lines(case_input)
    for image in part_of(case_input, "images")[:most_rows]:
        if labels := [f"{key} {image[key]}" for key in LABEL_KEYS if image.get(key)]:
            yield f"image {image['id']}: {'  '.join(labels)}"
    for kind, part in (("object", "annotations"), ("detection", "detections")):
        rows = part_of(case_input, part)
        listed = list(enumerate(rows[:most_rows], start=1))
        yield from (f"{kind[0]}{number:<3} {row_text(row)}" for number, row in listed)
        if not rows:
            yield f"no {kind}s"
        elif len(rows) > len(listed):
            yield f"and {counted(len(rows) - len(listed), f'more {kind}')}"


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
    flags = {"iscrowd": "crowd", "difficult": "difficult", "ignore": "ignore"}
    parts += [word for key, word in flags.items() if row.get(key)]
    parts += [shape_text(key, row[key]) for key in SHAPE_KEYS if key in row]
    return "  ".join(parts)


def shape_text(key: str, shape: Any) -> str:
    """Nobody can read run lengths."""
    if isinstance(shape, dict):
        runs = shape["counts"]
        pixels = sum((runs_of_string(runs) if isinstance(runs, str) else runs)[1::2])
        return f"a mask of {counted(pixels, 'pixel')}, as run lengths"
    return f"{key} {shorten(str(shape), LONGEST_SHAPE, placeholder=' ...')}"


def working_lines(working: str, case_input: CaseInput, metric: str = "AP") -> list[str]:
    """The working of a sequence of calls is those calls."""
    if "calls" in case_input:
        lines = working.splitlines()
    else:
        note = note_of(working, case_input)
        lines = [note] * bool(note) + table_lines(case_input, tables_of(case_input, metric))
    return ["Working:", *indented(lines)] if lines else []


def table_lines(case_input: CaseInput, tables: Sequence[Table]) -> list[str]:
    """The columns are named once, under the first caption that has rows."""
    rows = [heading_of(case_input), *(row for table in tables for row in table.rows)]
    heading, *texts = indented(aligned(rows, SIDES))
    headings, rest = [heading], iter(texts)
    lines = []
    for table in tables:
        lines.append(table.caption)
        if table.rows:
            lines += [*headings, *islice(rest, len(table.rows))]
            headings = []
    return lines


def example_lines(example: Example) -> list[str]:
    return [
        *input_lines(example.question),
        mismatch(example.metric, example.expected, example.actual),
        *working_lines(example.working, example.question, example.metric),
    ]


def short_example_lines(label: str, example: Example, room: int) -> list[str]:
    """As much as fits: rows of the input go first, then its words, then the later tables."""
    case_input = example.question
    numbers = mismatch(example.metric, example.expected, example.actual)
    heading = styled(paragraph(f"{label} ({example.case}): {numbers}"), bold=True)
    if "calls" in case_input:
        return [*heading, *fitted(indented(example.working.splitlines()))]
    note, tables = note_of(example.working, case_input), tables_of(case_input, example.metric)
    words = [note] * bool(note)
    captions = [table._replace(rows=[]) for table in tables]
    choices = [(4, words, tables), (4, [], tables), (2, words, tables[:1] + captions[1:])]
    choices += [(2, [], tables[:1] + captions[1:]), (0, words, captions), (0, [], captions[:2])]
    for most_rows, said, shown in choices:
        rows = input_lines(case_input, most_rows) if most_rows else []
        if is_all_in_use(case_input):
            rows = [line.strip() for line in rows[1:]]
        lines = [*heading, *fitted(indented([*rows, *said, *table_lines(case_input, shown)]))]
        if len(lines) <= room:
            break
    return lines


def is_all_in_use(case_input: CaseInput) -> bool:
    """Then the rows themselves name every image and class."""
    features = features_of(case_input)
    return features.isdisjoint({"image-without-objects", "class-without-objects"})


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
        *working_lines(working, case_input, failure.metric),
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
