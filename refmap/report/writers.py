"""The tables as text, Markdown, LaTeX or CSV. In each, users' names stay text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from ..explain.export import as_text
from ..explain.layout import prose
from ..plain_text import aligned
from ..terminal import printable
from .record import FORMAT_VERSION, Findings
from .sentences import citation, conclusions, points, warnings
from .tables import Table, detail_tables, entries, headline_tables

LATEX_ROWS = 36  # fit on a page
# The table in box 0, scaled down if it is too wide and the document has graphicx.
LATEX_FITTED = (
    r"\ifdefined\resizebox\ifdim\wd0>\linewidth"
    r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"
)
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[*`"},  # these have a meaning after \\ or !
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",  # two would join into a dash
    "−": "$-$",
}


def notes(findings: Findings, digits: int) -> list[str]:
    cautions = (f"warning: {each}" for each in warnings(findings))
    return list(map(printable, [*conclusions(findings, digits), *cautions]))


def cite(findings: Findings, digits: int) -> str:
    return printable(f"Cite as: {citation(findings, digits)}")


def paragraphs(blocks: Iterable[Iterable[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def sides(table: Table, left: str, right: str) -> list[str]:
    return [left if at < table.name_columns else right for at in range(len(table.header))]


def as_plain_text(findings: Findings, digits: int) -> str:
    """The details come first, so that the headline is still on the screen after many classes."""
    tables = [*detail_tables(findings, digits), *headline_tables(findings, digits)]
    return paragraphs(
        [
            *(
                [t.title, *aligned([t.header, *t.rows], "".join(sides(t, "<", ">")))]
                for t in tables
            ),
            *map(prose, notes(findings, digits)),
            [cite(findings, digits), printable(findings.signature)],
        ]
    )


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]|^[-+]|(?<=^\d)[.)]", r"\\\g<0>", text)


def markdown_table(table: Table) -> Iterator[str]:
    yield f"**{markdown(table.title)}**\n"
    names = table.name_columns
    rows = ([*map(markdown, row[:names]), *row[names:]] for row in table.rows)
    for row in map(markdown, table.header), sides(table, ":--", "--:"), *rows:
        yield f"| {' | '.join(row)} |"


def as_markdown(findings: Findings, digits: int) -> str:
    return paragraphs(
        [
            *map(markdown_table, headline_tables(findings, digits)),
            *([markdown(note)] for note in notes(findings, digits)),
            *map(markdown_table, detail_tables(findings, digits)),
            [markdown(cite(findings, digits))],
            [markdown(printable(findings.signature))],
        ]
    )


def latex(text: str) -> str:
    """A hyphen that starts a number, or stands alone, is a minus sign."""
    return re.sub(r"(?<![^ \[])-(?=[\d ])", "−", text).translate(str.maketrans(LATEX_ESCAPES))


def latex_table(table: Table, signature: str) -> Iterator[str]:
    """It needs no package. A long table is cut into pages, and a wide one is set small."""
    size = r"\scriptsize" if len(table.header) > 8 else r"\small"
    for start in range(0, len(table.rows), LATEX_ROWS):
        yield r"\begin{table}[htbp]"
        yield rf"\centering{size}\setlength{{\tabcolsep}}{{3pt}}"
        yield rf"\caption{{{latex(table.title)}{' (continued)' if start else ''}.}}"
        yield rf"\sbox0{{\begin{{tabular}}{{{''.join(sides(table, 'l', 'r'))}}}"
        yield r"\hline"
        yield " & ".join(map(latex, table.header)) + r" \\ \hline"
        for row in table.rows[start : start + LATEX_ROWS]:
            yield " & ".join(map(latex, row)) + r" \\"
        yield r"\hline"
        yield r"\end{tabular}}%"
        yield LATEX_FITTED
        yield rf"\par\smallskip{{\scriptsize {latex(printable(signature))}}}"
        yield r"\end{table}"
        if len(table.rows) > LATEX_ROWS:
            yield r"\clearpage"  # LaTeX can hold back only a few tables


def as_latex(findings: Findings, digits: int) -> str:
    signature = findings.signature
    return paragraphs(
        [
            *(latex_table(table, signature) for table in headline_tables(findings, digits)),
            *([latex(note)] for note in [*notes(findings, digits), cite(findings, digits)]),
            *(latex_table(table, signature) for table in detail_tables(findings, digits)),
        ]
    )


def as_csv(findings: Findings, digits: int) -> str:
    """One table: the models and differences over all classes, and then for each class."""
    metrics, bounded = list(findings.models[0].metrics), list(findings.models[0].intervals)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    ends = [f"{name}_{end}" for name in bounded for end in ("low", "high")]
    writer.writerow(["model", "class", *metrics, *ends, "signature", "citation", "format_version"])
    line_to_cite = printable(citation(findings, digits))
    for class_name in None, *findings.object_counts:
        for name, numbers, _ in entries(findings):
            is_whole = class_name is None
            own = numbers.metrics if class_name is None else numbers.classes.get(class_name, {})
            intervals = [numbers.intervals[each] if is_whole else None for each in bounded]
            values = [*map(own.get, metrics), *(x for i in intervals for x in i or (None, None))]
            writer.writerow(
                [
                    as_text(name),
                    as_text(printable(class_name or "")),
                    *("" if value is None else points(value, digits) for value in values),
                    printable(findings.signature),
                    line_to_cite if is_whole else "",
                    FORMAT_VERSION,
                ]
            )
    return text.getvalue()


WRITERS = {"text": as_plain_text, "markdown": as_markdown, "latex": as_latex, "csv": as_csv}
