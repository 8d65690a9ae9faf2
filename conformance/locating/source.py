"""One of their files, and edits of it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

# Brackets that an edit adds to be safe. Those that change nothing are left out of a patch.
OPEN, CLOSE = "\ue000", "\ue001"
AS_BRACKETS = str.maketrans(OPEN + CLOSE, "()")

Line = tuple[str, int]  # a file's path, and a line's number


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    content: bytes
    tree: ast.Module

    @cached_property
    def text(self) -> str:
        """One character a byte, since ast counts bytes and a patch must keep every one."""
        return self.content.decode("latin-1")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.content.splitlines(keepends=True)))]

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        first, last = self.line_starts[node.lineno - 1], self.line_starts[node.end_lineno - 1]
        return first + node.col_offset, last + node.end_col_offset

    def of(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        return self.text[slice(*self.span(node))]

    def line(self, number: int) -> str:
        return readable(self.text[slice(*self.line_starts[number - 1 : number + 1])])


def read_source(path: str) -> Source:
    content = Path(path).read_bytes()
    return Source(path, content, ast.parse(content))


class Edit(NamedTuple):
    """The text from `start` to `end` becomes `new`."""

    source: Source
    line: int
    start: int
    end: int
    new: str
    cost: float  # low for the slips that people make most

    @property
    def place(self) -> Line:
        return self.source.path, self.line

    def overlaps(self, other: "Edit") -> bool:
        return self.source is other.source and self.start < other.end and other.start < self.end

    def tidied(self) -> "Edit":
        """Without the brackets that it does not need."""
        edit, meaning = self, meaning_of(self)
        while inner := re.search(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}", edit.new):
            before, after = edit.new[: inner.start()], edit.new[inner.end() :]
            bare = edit._replace(new=before + inner[1] + after)
            is_same = meaning_of(bare) == meaning
            edit = bare if is_same else edit._replace(new=f"{before}({inner[1]}){after}")
        return edit

    def lines(self) -> str:
        """The lines that it touches, as they become."""
        text = self.source.text
        before = text[self.source.line_starts[self.line - 1] : self.start]
        after = text[self.end :].partition("\n")[0]
        return readable(before + self.new.translate(AS_BRACKETS) + after)


def edited(edits: Iterable[Edit]) -> dict[Source, str]:
    """The text of each file that the edits change. They must not overlap."""
    texts: dict[Source, str] = {}
    for edit in sorted(edits, key=lambda each: -each.start):
        text = texts.get(edit.source, edit.source.text)
        texts[edit.source] = text[: edit.start] + edit.new.translate(AS_BRACKETS) + text[edit.end :]
    return texts


def meaning_of(edit: Edit) -> str | None:
    try:
        return ast.dump(ast.parse(edited([edit])[edit.source].encode("latin-1")))
    except SyntaxError:
        return None


def bracketed(text: str) -> str:
    return OPEN + text + CLOSE


def readable(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace").strip()
